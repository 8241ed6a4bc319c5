#include "triage/report/reachability.h"

#include <stdio.h>
#include <string.h>

/* The names of a JSON array that are in a table, as a bit for each. */
static uint64_t set_of(const json_t *list, const char *const *names, size_t count) {
    uint64_t set = 0;
    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *name = json_string_value(json_array_get(list, i));
        for (size_t bit = 0; name && bit < count; bit++)
            set |= (uint64_t)(strcmp(name, names[bit]) == 0) << bit;
    }
    return set;
}

/* The list is that of a summary or of a history. */
static void add_bridges(Machine *machine, const json_t *list) {
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *entry = json_array_get(list, i);
        BridgeSet named = 0;
        if (!bridge_set_parse(field_text(entry, "name"), &named, 0, NULL))
            continue;
        BridgeRecord *record = &machine->bridges[__builtin_ctz(named)];
        const char *status = field_text(entry, "status");
        record->programs += field_count(entry, "programs");
        if (strcmp(status, "unusable") == 0) {
            record->asked = true;
            record->reason = field_text(entry, "reason");
        } else if (strcmp(status, "ran") == 0) {
            record->asked = record->usable = true;
        } else if (json_object_get(entry, "lacks")) {
            record->asked = record->usable = true;
            record->abilities |=
                ~set_of(json_object_get(entry, "lacks"), ability_phrases, ABILITY_COUNT);
            record->profiles |=
                set_of(json_object_get(entry, "profiles"), profile_names, PROFILE_COUNT);
            record->platforms |=
                set_of(json_object_get(entry, "platforms"), platform_names, PLATFORM_COUNT);
        }
    }
}

Machine reachability_read_machine(const CampaignDir *folder) {
    Machine machine = {0};
    for (size_t i = 0; i < json_array_size(folder->campaigns); i++)
        add_bridges(&machine, json_object_get(json_array_get(folder->campaigns, i), "bridges"));
    for (size_t i = 0; i < json_array_size(folder->histories); i++)
        add_bridges(&machine, json_object_get(json_array_get(folder->histories, i), "bridges"));
    return machine;
}

CoverageStatus reachability_of_bridge(const BridgeRecord *record) {
    return record->programs ? COVERAGE_TRIED
           : record->usable ? COVERAGE_UNTRIED
           : record->asked  ? COVERAGE_IMPOSSIBLE
                            : COVERAGE_LEFT_OUT;
}

static Reachability reachability(CoverageStatus status, const char *reason, const char *more) {
    Reachability result = {status};
    snprintf(result.reason, sizeof result.reason, "%s%s", reason, more);
    return result;
}

static Reachability reachability_on(const BridgeRecord *record, Bridge bridge, CallNeeds needs) {
    if (!record->asked)
        return reachability(COVERAGE_LEFT_OUT, "no campaign ran a bridge that needs it", "");
    if (!record->usable)
        return needs.bridges == 1U << bridge
                   ? reachability(COVERAGE_IMPOSSIBLE, bridges[bridge].name, " is unusable")
                   : reachability(COVERAGE_IMPOSSIBLE, "no bridge that needs it is usable", "");
    AbilitySet lacking = needs.abilities & ~record->abilities;
    if (lacking)
        return reachability(COVERAGE_IMPOSSIBLE, "it needs ",
                            ability_phrases[__builtin_ctzll(lacking)]);
    if (needs.profiles && !(needs.profiles & record->profiles))
        return reachability(COVERAGE_LEFT_OUT, "no campaign ran with the GL profile ",
                            profile_names[__builtin_ctz(needs.profiles)]);
    if (needs.platforms && !(needs.platforms & record->platforms))
        return reachability(COVERAGE_LEFT_OUT, "no campaign ran on the GL platform ",
                            platform_names[__builtin_ctz(needs.platforms)]);
    return (Reachability){COVERAGE_UNTRIED};
}

/* The best over the bridges. `import` is what opaque-fd needs besides, to reach the API. A bridge
 * that works speaks for the driver, so it counts before one that was left out. */
static Reachability best_reachability(const Machine *machine, CallNeeds needs, AbilitySet import) {
    Reachability best = {COVERAGE_STATUS_COUNT};
    bool best_works = false;
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++) {
        const BridgeRecord *record = &machine->bridges[bridge];
        if (!bridge_set_has(needs.bridges, bridge))
            continue;
        CallNeeds own = needs;
        own.abilities |= bridges[bridge].optional_importers ? import : 0;
        Reachability one = reachability_on(record, bridge, own);
        bool works = record->usable &&
                     (!bridges[bridge].optional_importers || !(import & ~record->abilities));
        if (works != best_works ? works : one.status < best.status) {
            best = one;
            best_works = works;
        }
    }
    return best;
}

static AbilitySet import_into(Api api) {
    return apis[api].import_ability ? (AbilitySet)1 << apis[api].import_ability : 0;
}

/* The bridges whose programs can make calls of this API. Any can make the host's. */
static BridgeSet bridges_using(Api api) {
    BridgeSet set = 0;
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++)
        if (api == API_HOST ||
            (bridge_set_apis(1U << bridge) | bridges[bridge].optional_importers) >> api & 1U)
            set |= 1U << bridge;
    return set;
}

Reachability reachability_of_call(const Machine *machine, const CatalogEntry *call) {
    Api api = call_groups[call->group].api;
    CallNeeds needs = call->needs;
    if (!needs.bridges)
        needs.bridges = bridges_using(api);
    return best_reachability(machine, needs, import_into(api));
}

static void add_needs(CallNeeds *needs, AbilitySet *import, Action action) {
    const ActionInfo *info = &actions[action];
    if (info->needs)
        needs->abilities |= (AbilitySet)1 << info->needs;
    if (info->sync == SYNC_EGL_FENCE)
        needs->abilities |= ABLE(EGL_FENCES);
    if (info->sync == SYNC_NATIVE_FENCE)
        needs->abilities |= ABLE(NATIVE_FENCES);
    if (action_has(action, TRAIT_DESKTOP))
        needs->profiles = 1U << PROFILE_CORE;
    if (action == GL_SAMPLE_FRAME) {
        needs->abilities |= ABLE(GL_CONSUMER);
        needs->profiles = 1U << PROFILE_ES;
    }
    if (info->api == API_HOST && action_is_for(action, SHARING_SEMAPHORES))
        needs->abilities |= ABLE(MAPPED_IMPORT);
    *import |= import_into(info->api);
}

/* The worse of the two statuses. */
static Reachability both(Reachability a, Reachability b) {
    return a.status >= b.status ? a : b;
}

Reachability reachability_of_combination(const Machine *machine, Combination combination) {
    const Action steps[] = {combination.producer, combination.sync, combination.consumer};
    CallNeeds needs = {bridges_using(actions[combination.producer].api)};
    AbilitySet import = 0;
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        add_needs(&needs, &import, steps[i]);
    if (combination.route < BRIDGE_COUNT)
        needs.bridges = 1U << combination.route;
    if (actions[combination.sync].sync == SYNC_SEMAPHORE)
        needs.bridges = bridges_with(SHARING_SEMAPHORES);
    bool samples = steps[0] == GL_SAMPLE_FRAME || steps[2] == GL_SAMPLE_FRAME;
    Reachability stream =
        samples ? best_reachability(machine, (CallNeeds){bridges_with(SHARING_FRAMES)}, 0)
                : (Reachability){COVERAGE_UNTRIED};
    if (combination.route != ROUTE_CL_CUDA)
        return both(best_reachability(machine, needs, import), stream);
    CallNeeds in_cl = {ONLY(CL_GL) | ONLY(CL_EGL), needs.abilities};
    return both(best_reachability(machine, in_cl, 0),
                best_reachability(machine, (CallNeeds){ONLY(CUDA_GL) | ONLY(CUDA_EGL)}, 0));
}
