/* The self-test's results as JSON. */
#include "finding/json.h"
#include "stress/selftest/selftest.h"

const char *fault_run_status_name(const FaultRun *fault_run) {
    static const char *const names[] = {"missed", "caught", "unobservable", "broken"};
    if (fault_run->fault || fault_run->status == FAULT_RUN_BROKEN)
        return names[fault_run->status];
    return fault_run_found_new(fault_run) ? "found" : "clean";
}

const char *case_run_status_name(const CaseRun *case_run) {
    static const char *const names[] = {"broken", "passed", "failed", "unobservable"};
    return names[case_run->status];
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

/* `chosen` has a bit for each of the case's faults. */
static json_t *list_case_faults(const Case *which, unsigned chosen) {
    json_t *list = json_array();
    for (size_t i = 0; case_fault(which, i); i++)
        if (chosen >> i & 1U)
            json_array_append_new(list, json_string(which->faults[i]));
    return list;
}

static json_t *describe_case(const Case *which) {
    return json_pack("{ss ss ss so}", "name", which->name, "bridge",
                     bridges[case_bridge(which)].name, "kind", case_kind_names[which->kind],
                     "faults", list_case_faults(which, ~0U));
}

static json_t *describe_case_run(const CaseRun *case_run) {
    json_t *value = describe_case(case_run->which);
    json_t *mistakes = json_array();
    json_t *findings = json_array();
    for (Mistake mistake = 0; mistake < MISTAKE_COUNT; mistake++)
        if (case_run->mistakes >> mistake & 1U)
            json_array_append_new(mistakes, json_string(mistake_names[mistake]));
    for (const CaseFinding *finding = case_run->findings;
         finding < case_run->findings + case_run->finding_count; finding++)
        json_array_append_new(findings,
                              json_pack("{so sb so so}", "name", json_from_foreign(finding->name),
                                        "known", finding->is_known, "faults",
                                        list_case_faults(case_run->which, finding->faults),
                                        "triggers", json_from_foreign(finding->triggers)));
    json_object_update_new(
        value, json_pack("{ss so sf sI so so?}", "status", case_run_status_name(case_run),
                         "mistakes", mistakes, "seconds", case_run->seconds, "runs",
                         (json_int_t)case_run->runs, "findings", findings, "folder",
                         *case_run->folder ? json_from_foreign(case_run->folder) : NULL));
    return value;
}

static json_t *list_case_runs(const Selftest *selftest) {
    json_t *list = json_array();
    for (size_t i = 0; i < selftest->case_run_count; i++)
        json_array_append_new(list, describe_case_run(&selftest->case_runs[i]));
    return list;
}

static json_t *list_skips(const Selftest *selftest, bool of_cases) {
    json_t *list = json_array();
    for (size_t i = 0; i < selftest->skip_count; i++) {
        const Skip *skip = &selftest->skips[i];
        if (!skip->which == of_cases)
            continue;
        json_t *value = skip->which ? describe_case(skip->which) : describe_fault(skip->fault);
        json_object_set_new(value, "reason", json_from_foreign(skip->reason.message));
        json_array_append_new(list, value);
    }
    return list;
}

json_t *selftest_json(const Selftest *selftest) {
    const FaultRunOptions *options = &selftest->options->search;
    Score score = selftest_score(selftest);
    // clang-format off
    return json_pack("{si ss sI sf sI sI sI sI sI sf sf so so so so so so}",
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
        "skipped", list_skips(selftest, false),
        "cases", list_case_runs(selftest),
        "skipped_cases", list_skips(selftest, true),
        "drivers", json_from_drivers(&options->discovery->description));
    // clang-format on
}
