#include "cli/replay/gate.h"

#include "base/json_field.h"
#include "finding/json.h"
#include "finding/untested.h"

#include <stdlib.h>

/* Half with the program's own salt. Behind a stall, a lost wait shows in nearly every run. */
enum { USUAL_RUNS = 8 };

/* A known hang need not be sat out. Any other gets the whole time-out before it counts. */
#define HASTY_TIMEOUT_SECONDS 2.0

static bool shows_only_known(const Gate *gate, const ReplayResult *result) {
    for (size_t i = 0; i < result->kind_count; i++)
        if (!known_match(gate->known, &result->kinds[i].finding,
                         &gate->preflight->discovery->description))
            return false;
    return true;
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

bool gate_run(Gate *gate, const Input *input, Reproduction *reproduction, Error *error) {
    const Options *options = gate->preflight->options;
    ReplayResult *result = &reproduction->result;
    Job job = {&input->program,
               1,
               .runs = options->runs || options->seconds > 0 ? options->runs : USUAL_RUNS,
               .failures = 1,
               .seconds = options->seconds,
               .timeout = MIN(HASTY_TIMEOUT_SECONDS, options->timeout)};
    bool sound = session_run(&gate->session, &job, result, error);
    bool seems_to_hang = sound && result->failures &&
                         result->kinds[0].finding.kind == FINDING_HANG &&
                         !shows_only_known(gate, result) && job.timeout < options->timeout;
    if (seems_to_hang) {
        replay_result_free(result);
        *result = (ReplayResult){0};
        job.timeout = 0;
        sound = session_run(&gate->session, &job, result, error);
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
    bool has_failed = !shows_only_known(gate, result);
    ++*(has_failed                ? &gate->failed
        : result->failures        ? &gate->excused
        : reproduction->shortfall ? &gate->cut_short
        : result->runs            ? &gate->passed
                                  : &gate->skipped);
    gate->ran |= result->runs ? program_bridges(&input->program) : 0;
    gate->unfinished |= reproduction->shortfall ? program_bridges(&input->program) : 0;
    return has_failed;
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
