#include "program/bridge.h"

#include "base/memory.h"
#include "base/suggest.h"

#include <string.h>
#include <strings.h>

#define RULES(held, in, out)                                                                       \
    { RULE_##held, RULE_##in, RULE_##out }

const BridgeInfo bridges[BRIDGE_COUNT] = {
#define BRIDGE(NAME, name, exporter, importer, traits, scope, rules, ...)                          \
    {name, API_##exporter, API_##importer, SCOPE_##scope, rules, __VA_ARGS__},
#include "program/bridges.def"
};

static Bridge find_bridge(const char *name, size_t length) {
    Bridge bridge = 0;
    while (bridge < BRIDGE_COUNT && (strlen(bridges[bridge].name) != length ||
                                     strncasecmp(bridges[bridge].name, name, length) != 0))
        bridge++;
    return bridge;
}

bool bridge_set_parse(const char *list, BridgeSet *set, uint32_t line, Error *error) {
    do {
        list += strspn(list, " ");
        size_t length = strcspn(list, ",");
        Bridge bridge = find_bridge(list, length);
        if (bridge == BRIDGE_COUNT) {
            Text names = {0};
            bridge_set_print(ALL_BRIDGES, &names);
            Suggestion nearest = {list, length};
            for (bridge = 0; bridge < BRIDGE_COUNT; bridge++)
                suggestion_offer(&nearest, bridges[bridge].name);
            error_set(error, line, "unknown bridge '%.*s': the bridges are %s; the nearest is '%s'",
                      (int)MIN(length, 40), list, text_string(&names), nearest.word);
            text_free(&names);
            return false;
        }
        *set |= 1U << bridge;
        list += length;
    } while (*list++);
    return true;
}

void bridge_set_print(BridgeSet set, Text *text) {
    const char *separator = "";
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++) {
        if (!bridge_set_has(set, bridge))
            continue;
        text_add(text, separator);
        text_add(text, bridges[bridge].name);
        separator = ",";
    }
}

ApiSet bridge_set_apis(BridgeSet set) {
    ApiSet needed = 0;
    for (; set; set &= set - 1) {
        const BridgeInfo *info = bridge_set_first(set);
        /* EGL's display belongs to GL's back end. */
        needed |= 1U << info->exporter | 1U << info->importer | (ApiSet)info->egl << API_GL;
    }
    return needed & ~(1U << API_HOST);
}

ApiSet bridge_set_optional_importers(BridgeSet set) {
    ApiSet importers = 0;
    for (; set; set &= set - 1)
        importers |= bridge_set_first(set)->optional_importers;
    return importers;
}

AbilitySet bridge_abilities(Bridge bridge) {
    AbilitySet set = 0;
    for (Ability ability = 0; ability < ABILITY_COUNT; ability++)
        set |= (AbilitySet)bridge_set_has(ability_info[ability].bridges, bridge) << ability;
    return set;
}
