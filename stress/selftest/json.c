/* The self-test's results as JSON. */
#include "finding/json.h"
#include "stress/selftest/selftest.h"

const char *hunt_status_name(const Hunt *hunt) {
    static const char *const names[] = {"missed", "caught", "unobservable", "broken"};
    if (hunt->fault || hunt->status == HUNT_BROKEN)
        return names[hunt->status];
    return hunt_found_new(hunt) ? "found" : "clean";
}

static json_t *list_bycatch(const Hunt *hunt) {
    json_t *list = json_array();
    for (const Bycatch *other = hunt->bycatch; other < hunt->bycatch + hunt->bycatch_count; other++)
        json_array_append_new(list,
                              json_pack("{ss ss? ss sI ss?}", "signature", other->signature,
                                        "known", *other->known ? other->known : NULL, "fit",
                                        fit_names[other->fit], "hits", (json_int_t)other->hits,
                                        "file", *other->file ? other->file : NULL));
    return list;
}

static json_t *describe_fault(const Fault *fault) {
    return json_pack("{ss ss ss ss si}", "name", fault->name, "bridge", bridges[fault->bridge].name,
                     "kind", harm_names[fault->harm], "title", fault->title, "one_in",
                     fault->one_in ? (int)fault->one_in : 1);
}

static json_t *describe_control(const Hunt *hunt) {
    Text names = {0};
    bridge_set_print(hunt->bridges, &names);
    json_t *value = json_pack("{ss}", "bridge", text_string(&names));
    text_free(&names);
    return value;
}

static json_t *describe_hunt(const Hunt *hunt) {
    static const char *const directed_names[] = {"not-run", "shows", "unfired", "no-effect"};
    bool caught = hunt->status == HUNT_CAUGHT;
    json_t *value = hunt->fault ? describe_fault(hunt->fault) : describe_control(hunt);
    json_object_update_new(value,
                           json_pack("{ss sf sI}", "status", hunt_status_name(hunt), "seconds",
                                     hunt->seconds, "runs", (json_int_t)hunt->runs));
    if (hunt->fault)
        json_object_update_new(value, json_pack("{sI ss ss? ss?}", "fired", (json_int_t)hunt->fired,
                                                "directed", directed_names[hunt->directed],
                                                "signature", caught ? hunt->signature : NULL, "fit",
                                                caught ? fit_names[hunt->fit] : NULL));
    json_object_set_new(value, "other_findings", list_bycatch(hunt));
    return value;
}

static json_t *list_hunts(const Selftest *selftest, bool controls) {
    json_t *list = json_array();
    for (size_t i = 0; i < selftest->hunt_count; i++)
        if (!selftest->hunts[i].fault == controls)
            json_array_append_new(list, describe_hunt(&selftest->hunts[i]));
    return list;
}

static json_t *list_skips(const Selftest *selftest) {
    json_t *list = json_array();
    for (size_t i = 0; i < selftest->skip_count; i++) {
        json_t *value = describe_fault(selftest->skips[i].fault);
        json_object_set_new(value, "reason", json_from_foreign(selftest->skips[i].reason.message));
        json_array_append_new(list, value);
    }
    return list;
}

json_t *selftest_json(const Selftest *selftest) {
    const HuntOptions *options = &selftest->options->hunting;
    Score score = selftest_score(selftest);
    // clang-format off
    return json_pack("{si ss sI sf sI sI sI sI sI sf sf so so so so}",
        "format", JSON_FORMAT,
        "technique", technique_names[options->technique],
        "seed", (json_int_t)options->seed,
        "time_limit", options->seconds,
        "run_limit", (json_int_t)options->runs,
        "caught", (json_int_t)score.caught,
        "observable", (json_int_t)score.observable,
        "unobservable", (json_int_t)score.unobservable,
        "unfinished", (json_int_t)selftest->unfinished,
        "median_seconds", score.median_seconds,
        "median_runs", score.median_runs,
        "faults", list_hunts(selftest, false),
        "controls", list_hunts(selftest, true),
        "skipped", list_skips(selftest),
        "drivers", json_from_drivers(&options->survey->description));
    // clang-format on
}
