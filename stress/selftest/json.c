/* The self-test's results as JSON. */
#include "finding/json.h"
#include "stress/selftest/selftest.h"

const char *fault_run_status_name(const FaultRun *fault_run) {
    static const char *const names[] = {"missed", "caught", "unobservable", "broken"};
    if (fault_run->fault || fault_run->status == FAULT_RUN_BROKEN)
        return names[fault_run->status];
    return fault_run_found_new(fault_run) ? "found" : "clean";
}

static json_t *list_other_findings(const FaultRun *fault_run) {
    json_t *list = json_array();
    for (const OtherFinding *other = fault_run->other_findings;
         other < fault_run->other_findings + fault_run->other_findings_count; other++)
        json_array_append_new(list,
                              json_pack("{ss ss? ss sI ss?}", "signature", other->signature,
                                        "known", *other->known ? other->known : NULL, "fit",
                                        match_names[other->match], "hits", (json_int_t)other->hits,
                                        "file", *other->file ? other->file : NULL));
    return list;
}

static json_t *describe_fault(const Fault *fault) {
    return json_pack("{ss ss ss ss si}", "name", fault->name, "bridge", bridges[fault->bridge].name,
                     "kind", harm_names[fault->harm], "title", fault->title, "one_in",
                     fault->one_in ? (int)fault->one_in : 1);
}

static json_t *describe_control(const FaultRun *fault_run) {
    Text names = {0};
    bridge_set_print(fault_run->bridges, &names);
    json_t *value = json_pack("{ss}", "bridge", text_string(&names));
    text_free(&names);
    return value;
}

static json_t *describe_fault_run(const FaultRun *fault_run) {
    static const char *const directed_names[] = {"not-run", "shows", "unfired", "no-effect"};
    bool caught = fault_run->status == FAULT_RUN_CAUGHT;
    json_t *value =
        fault_run->fault ? describe_fault(fault_run->fault) : describe_control(fault_run);
    json_object_update_new(
        value, json_pack("{ss sf sI}", "status", fault_run_status_name(fault_run), "seconds",
                         fault_run->seconds, "runs", (json_int_t)fault_run->runs));
    if (fault_run->fault)
        json_object_update_new(value,
                               json_pack("{sI ss ss? ss?}", "fired", (json_int_t)fault_run->fired,
                                         "directed", directed_names[fault_run->directed],
                                         "signature", caught ? fault_run->signature : NULL, "fit",
                                         caught ? match_names[fault_run->match] : NULL));
    json_object_set_new(value, "other_findings", list_other_findings(fault_run));
    return value;
}

static json_t *list_fault_runs(const Selftest *selftest, bool controls) {
    json_t *list = json_array();
    for (size_t i = 0; i < selftest->fault_run_count; i++)
        if (!selftest->fault_runs[i].fault == controls)
            json_array_append_new(list, describe_fault_run(&selftest->fault_runs[i]));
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
    const FaultRunOptions *options = &selftest->options->search;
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
        "faults", list_fault_runs(selftest, false),
        "controls", list_fault_runs(selftest, true),
        "skipped", list_skips(selftest),
        "drivers", json_from_drivers(&options->discovery->description));
    // clang-format on
}
