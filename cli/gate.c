#include "cli/gate.h"

#include "base/interrupt.h"

/* Half with the program's own salt. Behind a stall, a lost wait shows in nearly every run. */
enum { USUAL_RUNS = 8 };

/* A known hang need not be sat out. Any other gets the whole time-out before it counts. */
#define HASTY_TIMEOUT_SECONDS 2.0

static bool shows_only_known(const Gate *gate, const ReplayResult *result) {
    for (size_t i = 0; i < result->kind_count; i++)
        if (!known_match(gate->known, &result->kinds[i].finding,
                         &gate->admission->survey->description))
            return false;
    return true;
}

void gate_expect(Gate *gate, const Input *inputs, size_t count) {
    const Capabilities *capabilities = &gate->admission->survey->description.capabilities;
    for (size_t i = 0; i < count; i++)
        if (capabilities_suffice(capabilities, &inputs[i].program, NULL, NULL))
            session_expect(&gate->session, &inputs[i].program);
}

bool gate_run(Gate *gate, const Input *input, Reproduction *reproduction, Problem *problem) {
    const Options *options = gate->admission->options;
    ReplayResult *result = &reproduction->result;
    Job job = {&input->program,
               1,
               .runs = options->runs || options->seconds > 0 ? options->runs : USUAL_RUNS,
               .failures = 1,
               .seconds = options->seconds,
               .timeout = MIN(HASTY_TIMEOUT_SECONDS, options->timeout)};
    bool sound = session_run(&gate->session, &job, result, problem);
    if (sound && result->failures && result->kinds[0].finding.kind == FINDING_HANG &&
        !shows_only_known(gate, result)) {
        replay_result_free(result);
        *result = (ReplayResult){0};
        job.timeout = 0;
        sound = session_run(&gate->session, &job, result, problem);
    }
    reproduction->rate = reproduction->attempts[WAY_ALONE] = (Rate){result->failures, result->runs};
    reproduction->lanes = 1;
    return sound;
}

bool gate_count(Gate *gate, const ReplayResult *result) {
    bool has_failed = !shows_only_known(gate, result);
    ++*(has_failed         ? &gate->failed
        : result->failures ? &gate->excused
        : result->runs     ? &gate->passed
                           : &gate->skipped);
    return has_failed;
}

Status gate_conclude(const Gate *gate, FILE *stream) {
    fprintf(stream, "%zu passed, %zu failed, %zu known, %zu skipped\n", gate->passed, gate->failed,
            gate->excused, gate->skipped);
    if (gate->failed)
        return STATUS_FINDING;
    return gate->passed + gate->excused && !interrupt_came() ? STATUS_CLEAN : STATUS_CANNOT_RUN;
}
