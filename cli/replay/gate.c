#include "cli/replay/gate.h"

#include "base/json_field.h"
#include "finding/json.h"
#include "finding/untested.h"
#include "triage/trigger/recognize.h"

#include <stdlib.h>
#include <string.h>

/* Half with the program's own salt. Behind a stall, a lost wait shows in nearly every run. */
enum { USUAL_RUNS = 8 };

/* A known hang need not be sat out. Any other gets the whole time-out before it counts. */
#define HASTY_TIMEOUT_SECONDS 2.0

/* For the further runs that show a known bug to be fixed. */
#define CLEARING_SECONDS 5.0

static bool shows_only_known(const ReplayResult *result) {
    for (size_t i = 0; i < result->kind_count; i++)
        if (!*result->kinds[i].finding.known_as)
            return false;
    return true;
}

static bool run_and_recognize(Gate *gate, const Job *job, ReplayResult *result, Error *error) {
    Recognizer recognizer = {gate->known, &gate->preflight->discovery->description,
                             session_job_runner(&gate->session)};
    bool sound = session_run(&gate->session, job, result, error);
    recognize_all(&recognizer, job->program, result);
    return sound;
}

void gate_begin(Gate *gate, const Input *inputs, size_t count) {
    const Capabilities *capabilities = &gate->preflight->discovery->description.capabilities;
    gate->failed_checks = json_array();
    gate->not_tested = json_array();
    for (size_t i = 0; i < count; i++)
        if (capabilities_suffice(capabilities, &inputs[i].program, NULL, NULL))
            session_expect(&gate->session, &inputs[i].program);
}

/* Takes `why` over. */
static void leave_open(Gate *gate, const Input *input, const char *what, char *why) {
    char *subject = string_format("%s in %s", what, input->path);
    json_array_append_new(gate->not_tested,
                          json_pack("{so ss s[o]}", "what", json_from_foreign(subject), "why", why,
                                    "inputs", json_from_foreign(input->path)));
    free(subject);
    free(why);
}

static void qualify_pass(Gate *gate, const Input *input, uint64_t runs, bool seemed_to_hang) {
    uint64_t needed = rate_runs_to_show(rate_of_program(&input->program));
    if (runs < needed)
        leave_open(
            gate, input, "the rare failure",
            string_format("the rate in its notes takes %lu runs, and it had %lu", needed, runs));
    if (seemed_to_hang)
        leave_open(
            gate, input, "a possible hang",
            string_format("a run was ended after %g s, and none hung with the whole time-out",
                          HASTY_TIMEOUT_SECONDS));
}

static bool run_hastily(Gate *gate, Job job, ReplayResult *result, bool *seemed_to_hang,
                        Error *error) {
    double timeout = gate->preflight->options->timeout;
    job.timeout = MIN(HASTY_TIMEOUT_SECONDS, timeout);
    bool sound = run_and_recognize(gate, &job, result, error);
    if (!sound || !result->failures || result->kinds[0].finding.kind != FINDING_HANG ||
        shows_only_known(result) || job.timeout >= timeout)
        return sound;
    replay_result_free(result);
    *result = (ReplayResult){0};
    *seemed_to_hang = true;
    job.timeout = 0;
    return run_and_recognize(gate, &job, result, error);
}

static Regression regression_in(const Gate *gate, const Input *input) {
    return regression_of(gate->known, &gate->preflight->discovery->description, input);
}

bool gate_run(Gate *gate, const Input *input, Reproduction *reproduction, Error *error) {
    const Options *options = gate->preflight->options;
    ReplayResult *result = &reproduction->result;
    Regression regression = regression_in(gate, input);
    bool is_limited = options->runs || options->seconds > 0;
    bool seems_to_hang = false;
    Job job = {&input->program, .runs = is_limited ? options->runs : USUAL_RUNS, .failures = 1,
               .seconds = options->seconds};
    bool sound = run_hastily(gate, job, result, &seems_to_hang, error);
    uint64_t needed =
        regression.bug && !is_limited ? regression_runs_to_clear(regression, &input->program) : 0;
    if (sound && !result->failures && result->runs < needed && !session_is_over(&gate->session)) {
        job.runs = needed - result->runs;
        job.seconds = CLEARING_SECONDS;
        job.fresh = true;
        sound = run_hastily(gate, job, result, &seems_to_hang, error);
    }
    reproduction->rate = reproduction->attempts[WAY_ALONE] = (Rate){result->failures, result->runs};
    reproduction->lanes = 1;
    if (result->failures)
        return sound;
    reproduction->shortfall = reproduce_why_over(&gate->session);
    if (!reproduction->shortfall && !result->runs)
        reproduction->shortfall = SHORTFALL_TOO_FEW_RUNS;
    if (!reproduction->shortfall)
        qualify_pass(gate, input, result->runs, seems_to_hang);
    return sound;
}

bool gate_count(Gate *gate, const Input *input, const Reproduction *reproduction) {
    const ReplayResult *result = &reproduction->result;
    bool has_failed = !shows_only_known(result);
    ++*(has_failed                ? &gate->failed
        : result->failures        ? &gate->excused
        : reproduction->shortfall ? &gate->cut_short
        : result->runs            ? &gate->passed
                                  : &gate->skipped);
    gate->ran |= result->runs ? program_bridges(&input->program) : 0;
    gate->unfinished |= reproduction->shortfall ? program_bridges(&input->program) : 0;
    return has_failed;
}

json_t *gate_judge_regression(Gate *gate, const Input *input, const Reproduction *reproduction) {
    Regression regression = regression_in(gate, input);
    json_t *judged = regression.bug
                         ? regression_judge(regression, &input->program, &reproduction->result)
                         : NULL;
    for (BugState state = 0; state < BUG_STATE_COUNT; state++)
        gate->states[state] += strcmp(field_text(judged, "status"), bug_state_names[state]) == 0;
    if (reproduction->result.runs &&
        strcmp(field_text(judged, "status"), bug_state_names[BUG_UNTESTED]) == 0)
        leave_open(gate, input, "whether the known bug is fixed",
                   memory_copy_string(field_text(judged, "why")));
    return judged;
}

void gate_fail(Gate *gate, const char *name, const char *message, const char *detail) {
    json_array_append_new(gate->failed_checks,
                          json_pack("{so so so}", "name", json_from_foreign(name), "message",
                                    json_from_foreign(message), "detail",
                                    json_from_foreign(detail)));
}

/* A bridge whose inputs were cut short has no verdict either. */
void gate_check_bridges(Gate *gate) {
    const Preflight *preflight = gate->preflight;
    BridgeSet missing = preflight->options->expected_bridges & ~(gate->ran | gate->unfinished);
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++) {
        if (!bridge_set_has(missing, bridge))
            continue;
        const char *reason = preflight->discovery->reasons[bridge].message;
        char *message =
            string_format("--expect-bridges names it, and %s%s",
                          !bridge_set_has(preflight->bridges, bridge) ? "no input uses it"
                          : *reason                                   ? "it does not work: "
                                    : "all of its inputs were skipped",
                          reason);
        gate_fail(gate, bridges[bridge].name, message, "");
        free(message);
    }
}

Status gate_conclude(const Gate *gate, const json_t *not_tested, FILE *stream) {
    const Options *options = gate->preflight->options;
    size_t failed = gate->failed + json_array_size(gate->failed_checks);
    Text text = {0};
    for (size_t i = 0; i < json_array_size(gate->failed_checks); i++) {
        const json_t *check = json_array_get(gate->failed_checks, i);
        text_add_plain(&text, field_text(check, "name"));
        text_add(&text, ": failed: ");
        text_add_plain(&text, field_text(check, "message"));
        text_add(&text, "\n");
    }
    untested_print_brief(not_tested, options->junit ? options->junit : "--json", &text);
    bug_state_print_counts(gate->states, &text);
    text_format(&text, "%zu passed, %zu failed, %zu known, %zu skipped", gate->passed, failed,
                gate->excused, gate->skipped);
    if (gate->cut_short)
        text_format(&text, ", %zu cut short", gate->cut_short);
    fprintf(stream, "%s\n", text.bytes);
    text_free(&text);
    if (failed || gate->cut_short)
        return failed ? STATUS_FINDING : STATUS_CUT_SHORT;
    return gate->passed + gate->excused ? STATUS_CLEAN : STATUS_CANNOT_RUN;
}

void gate_end(Gate *gate) {
    session_end(&gate->session);
    json_decref(gate->failed_checks);
    json_decref(gate->not_tested);
}
