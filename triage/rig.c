#include "triage/rig.h"

#include "base/clock.h"
#include "base/memory.h"
#include "triage/wording.h"

#include <stdlib.h>
#include <string.h>

/* Comparing everything after every step can take hours on a long program, and the failure that is
 * waiting to be reported matters more. A generated program takes milliseconds. */
#define ISOLATION_SECONDS 10.0

Trial *trial_new(Program *program) {
    Trial *trial = memory_zeroed(1, sizeof *trial);
    trial->program = *program;
    program_init(program);
    plan_build(&trial->plan, &trial->program, trial->program.check);
    return trial;
}

void trial_free(Trial *trial) {
    plan_free(&trial->plan);
    program_free(&trial->program);
    free(trial);
}

size_t trial_steps_checked(const Trial *trial) {
    return trial->plan.checked_count +
           (trial->program.check == CHECK_SYNC ? trial->plan.writes_count : 0);
}

bool rig_open(Rig *rig, Beacon *beacon, const Selection *selection, unsigned wanted,
              BridgeSet shared, Problem *problem) {
    *rig = (Rig){.door = {.beacon = beacon}};
    if (!device_open(&rig->device, &rig->door, selection, wanted, shared, problem))
        return false;
    rig->executor = executor_new(&rig->device);
    return true;
}

static bool is_failure(Outcome outcome) {
    return outcome == OUTCOME_MISMATCH || outcome == OUTCOME_ERROR;
}

static void execute(Rig *rig, Run *runs, size_t count) {
    executor_run(rig->executor, runs, count);
    /* Most CUDA errors stick to their context. */
    for (size_t i = 0; i < count; i++)
        rig->poisoned |= runs[i].verdict.outcome == OUTCOME_ERROR &&
                         strncmp(runs[i].verdict.failure.call, "cu", 2) == 0;
}

static Outcome run_alone(Rig *rig, const Trial *trial, uint32_t lane, double deadline,
                         Finding *finding) {
    Beacon *beacon = rig->door.beacon;
    Run run = {&trial->plan, trial->program.salt, .serial = true, .deadline = deadline};
    beacon->lone_lane = lane;
    beacon->alone = rig->door.strict = true;
    execute(rig, &run, 1);
    beacon->alone = rig->door.strict = false;
    if (is_failure(run.verdict.outcome)) {
        finding_from_run(finding, &run);
        finding->lane = lane;
    }
    return run.verdict.outcome;
}

Outcome rig_isolate(Rig *rig, const Trial *trial, uint32_t lane, Finding *finding) {
    return run_alone(rig, trial, lane, clock_now() + ISOLATION_SECONDS, finding);
}

void rig_run(Rig *rig, Trial *const *trials, size_t count, FindingHandler *handle, void *context) {
    Finding finding;
    if (trials[0]->program.check == CHECK_SYNC) {
        if (is_failure(run_alone(rig, trials[0], 0, 0, &finding)))
            handle(context, &finding);
        return;
    }
    Run *runs = memory_zeroed(count, sizeof *runs);
    for (size_t i = 0; i < count; i++)
        runs[i] = (Run){&trials[i]->plan, trials[i]->program.salt};
    execute(rig, runs, count);
    /* Lanes share GL contexts, so the one that met an error need not be the one that caused it. */
    bool error_located = false;
    bool cured[MAX_LANES] = {0};
    for (uint32_t i = 0; i < count && !rig->poisoned; i++) {
        if (runs[i].verdict.outcome == OUTCOME_PASS)
            continue;
        Outcome again = rig_isolate(rig, trials[i], i, &finding);
        cured[i] = again == OUTCOME_PASS;
        if (is_failure(again)) {
            error_located |= finding.kind == FINDING_ERROR;
            /* The second run reads far more, and a read that it trips over explains nothing else.
             */
            if (strcmp(finding.cause, MISREAD) != 0 || runs[i].verdict.faulty_read)
                runs[i].verdict.outcome = OUTCOME_UNJUDGED;
            handle(context, &finding);
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        if (is_failure(runs[i].verdict.outcome) &&
            !(error_located && runs[i].verdict.outcome == OUTCOME_ERROR)) {
            finding_from_run(&finding, &runs[i]);
            finding.lane = i;
            if (finding.kind == FINDING_MISMATCH)
                wording_add_line(
                    &finding, cured[i]
                                  ? "It did not happen again with a wait after every step."
                                  : "It could not be run to its end with a wait after every step.");
            handle(context, &finding);
        }
    }
    free(runs);
}

bool rig_probe(Rig *rig, Bridge bridge, Problem *problem) {
    Program program;
    Object buffer = object_blank(KIND_BUFFER);
    program_init(&program);
    buffer.width = 256;
    buffer.bridges = 1U << bridge;
    for (Api api = API_GL; api < API_COUNT; api++)
        if (bridge_set_apis(buffer.bridges) >> api & 1U)
            buffer.home[api] = program_add_timeline(&program, (Timeline){api});
    program_add_object(&program, &buffer);
    Trial *trial = trial_new(&program);
    Finding finding;
    bool refused = rig_isolate(rig, trial, 0, &finding) == OUTCOME_ERROR;
    trial_free(trial);
    return !refused ||
           refuse(problem, 0, "sharing a buffer failed: %s gave %s", finding.call, finding.cause);
}
