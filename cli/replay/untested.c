#include "cli/replay/untested.h"

#include "base/json_field.h"
#include "finding/json.h"
#include "finding/untested.h"
#include "triage/report/not_tested.h"

#include <stdlib.h>
#include <string.h>

/* The gravest first. */
typedef enum { GAP_CUT_SHORT, GAP_BRIDGE, GAP_NEED, GAP_KNOWN_BUG, GAP_COUNT } GapKind;

bool replay_shows_only_known(const json_t *entry) {
    const json_t *findings = json_object_get(entry, "findings");
    FOR_EACH_ITEM (finding, findings)
        if (!json_is_true(json_object_get(finding, "known")))
            return false;
    return json_array_size(findings);
}

/* `groups` has an array of paths for each key. */
static void add_to_group(json_t *groups, const char *key, const json_t *entry) {
    json_t *path = json_object_get(entry, "input");
    if (!json_object_get(groups, key))
        json_object_set_new(groups, key, json_array());
    json_t *paths = json_object_get(groups, key);
    if (json_array_get(paths, json_array_size(paths) - 1) != path)
        json_array_append(paths, path);
}

static void group_entry(json_t **groups, const json_t *entry, bool excuses_known) {
    const json_t *unmet = json_object_get(entry, "unmet");
    const json_t *findings = json_object_get(entry, "findings");
    if (*field_text(entry, "cut_short"))
        add_to_group(groups[GAP_CUT_SHORT], field_text(entry, "cut_short"), entry);
    for (size_t i = 0; i < json_array_size(unmet); i++) {
        const char *need = field_text(json_array_get(unmet, i), "need");
        add_to_group(groups[not_tested_bridge(need) ? GAP_BRIDGE : GAP_NEED], need, entry);
    }
    if (excuses_known && replay_shows_only_known(entry))
        FOR_EACH_ITEM (finding, findings)
            add_to_group(groups[GAP_KNOWN_BUG], field_text(finding, "known_as"), entry);
}

static const char *why_unmet(const Discovery *discovery, const char *need) {
    BridgeSet named = not_tested_bridge(need);
    if (named && *discovery->reasons[__builtin_ctz(named)].message)
        return discovery->reasons[__builtin_ctz(named)].message;
    for (Api api = FIRST_DRIVER_API; api < API_COUNT; api++)
        if (strcmp(need, apis[api].title) == 0 && *discovery->api_reasons[api].message)
            return discovery->api_reasons[api].message;
    return discovery->failure_count ? "these drivers lack it, or its start-up trial has failed"
                                    : "these drivers lack it";
}

static json_t *describe(GapKind kind, const char *key, json_t *paths, const Discovery *discovery) {
    size_t count = json_array_size(paths);
    Text what = {0};
    Text why = {0};
    if (kind == GAP_CUT_SHORT) {
        text_add(&what, json_string_value(json_array_get(paths, 0)));
        if (count > 1)
            text_format(&what, " and %zu other input%s", count - 1, plural(count - 1));
        text_format(&why, "cut short: %s", key);
    } else if (kind == GAP_KNOWN_BUG) {
        text_format(&what, "what the known bug %s hides", key);
        text_format(&why, "%zu input%s ended at that bug, and so neither passed nor failed", count,
                    plural(count));
    } else {
        text_add(&what, key);
        text_format(&why, "%zu input%s skipped: %s", count, plural(count),
                    why_unmet(discovery, key));
    }
    json_t *entry = json_pack("{ss so sO}", "what", what.bytes, "why", json_from_foreign(why.bytes),
                              "inputs", paths);
    text_free(&what);
    text_free(&why);
    return entry;
}

json_t *replay_list_untested(const json_t *entries, const Discovery *discovery,
                             bool excuses_known) {
    json_t *groups[GAP_COUNT];
    json_t *list = json_array();
    for (GapKind kind = 0; kind < GAP_COUNT; kind++)
        groups[kind] = json_object();
    FOR_EACH_ITEM (entry, entries)
        group_entry(groups, entry, excuses_known);
    for (GapKind kind = 0; kind < GAP_COUNT; kind++) {
        for (void *at = json_object_iter(groups[kind]); at;
             at = json_object_iter_next(groups[kind], at))
            json_array_append_new(list, describe(kind, json_object_iter_key(at),
                                                 json_object_iter_value(at), discovery));
        json_decref(groups[kind]);
    }
    return list;
}
