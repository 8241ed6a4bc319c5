#include "runner/runner.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "driver/exec/open_device.h"
#include "finding/describe.h"
#include "oracle/rerunnable.h"
#include "runner/leak_check.h"
#include "runner/live_trace.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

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
    if (trial->keeper)
        executor_free(trial->keeper);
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
    return rig_survey(rig, beacon, selection, wanted, shared, NULL, problem);
}

bool rig_survey(Rig *rig, Beacon *beacon, const Selection *selection, unsigned wanted,
                BridgeSet shared, StartupLog *log, Problem *problem) {
    *rig = (Rig){.door = {.beacon = beacon}};
    if (!device_open(&rig->device, &rig->door, selection, wanted, shared, log, problem))
        return false;
    rig->executor = executor_new(&rig->device);
    return true;
}

bool rig_keep_objects(Rig *rig, Trial *trial) {
    if (plan_can_recur(&trial->plan)) {
        trial->keeper = executor_new(&rig->device);
        trial->program.keeps_objects = true;
    }
    return trial->keeper;
}

bool trial_awaits_objects(const Trial *trial) {
    return trial->keeper && !executor_has_kept(trial->keeper);
}

static bool is_failure(Outcome outcome) {
    return outcome == OUTCOME_MISMATCH || outcome == OUTCOME_ERROR;
}

static void execute(Rig *rig, Executor *keeper, Run *runs, size_t count) {
    FILE *stream = rig->trace_stream ? rig->trace_stream : stdout;
    if (rig->tracing && runs[0].deadline > 0)
        fputs("It failed, and runs again with a wait after every step:\n", stream);
    Watch *watch = rig->tracing ? watch_begin(&rig->door, runs, stream) : NULL;
    if (keeper)
        executor_run_and_keep(keeper, runs);
    else
        executor_run(rig->executor, runs, count);
    if (watch)
        watch_end(watch);
    rig->poisoned |= rig->has_gpu_fault && rig->has_gpu_fault();
    /* Most CUDA errors stick to their context, and an invalid call may have written anywhere. */
    for (size_t i = 0; i < count; i++)
        rig->poisoned |= runs[i].verdict.outcome == OUTCOME_ERROR &&
                         (strncmp(runs[i].verdict.failure.call, "cu", 2) == 0 ||
                          runs[i].verdict.failure.was_let_in);
    for (size_t i = 0; i < count && rig->still_works && !rig->poisoned; i++)
        if (runs[i].verdict.outcome == OUTCOME_ERROR && !rig->still_works(rig))
            rig->poisoned = true;
}

static void make_finding(const Rig *rig, const Run *run, uint32_t lane, Finding *finding) {
    finding_from_run(finding, run);
    finding_add_flavour(finding, &rig->device.description.capabilities, run->plan->program);
    finding->lane = lane;
}

static Outcome run_alone(Rig *rig, const Trial *trial, uint32_t lane, double deadline,
                         Finding *finding) {
    Beacon *beacon = rig->door.beacon;
    Run run = {&trial->plan,
               trial->program.salt,
               .serial = true,
               .deadline = deadline,
               .times = deadline > 0 ? NULL : rig->times,
               .stops = deadline > 0 ? NULL : rig->stops};
    beacon->lone_lane = lane;
    beacon->alone = rig->door.strict = true;
    execute(rig, NULL, &run, 1);
    beacon->alone = rig->door.strict = false;
    if (is_failure(run.verdict.outcome))
        make_finding(rig, &run, lane, finding);
    return run.verdict.outcome;
}

Outcome rig_isolate(Rig *rig, const Trial *trial, uint32_t lane, Finding *finding) {
    return run_alone(rig, trial, lane, clock_now() + ISOLATION_SECONDS, finding);
}

/* An error ends the whole batch before anything is judged. If it is its own lane's, the others run
 * together again, since a serial run of each would show no race. */
static bool withdraw_error(Rig *rig, Trial *const *trials, Run *runs, size_t count,
                           FindingHandler *handle, void *context) {
    Finding finding;
    uint32_t lane = 0;
    while (lane < count && runs[lane].verdict.outcome != OUTCOME_ERROR)
        lane++;
    /* An error that a drain meets may be any lane's. */
    if (count == 1 || lane == count || rig->poisoned ||
        runs[lane].verdict.failure.place.phase > PHASE_STEPS ||
        rig_isolate(rig, trials[lane], lane, &finding) != OUTCOME_ERROR)
        return false;
    handle(context, &finding);
    runs[lane] = (Run){.withdrawn = true};
    return true;
}

static void hold_first_failure(const Rig *rig, const Run *runs, size_t count) {
    Finding finding;
    uint32_t lane = 0;
    while (lane < count && !is_failure(runs[lane].verdict.outcome))
        lane++;
    if (lane == count || !rig->hold)
        return;
    make_finding(rig, &runs[lane], lane, &finding);
    rig->hold(&finding);
}

static void run_batch(Rig *rig, Trial *const *trials, size_t count, FindingHandler *handle,
                      void *context) {
    Finding finding;
    if (trials[0]->program.check == CHECK_SYNC) {
        if (is_failure(run_alone(rig, trials[0], 0, 0, &finding)))
            handle(context, &finding);
        return;
    }
    Run *runs = memory_zeroed(count, sizeof *runs);
    for (size_t i = 0; i < count; i++)
        runs[i] = (Run){&trials[i]->plan, trials[i]->program.salt, .times = rig->times,
                        .stops = rig->stops};
    do {
        execute(rig, trials[0]->keeper, runs, count);
        hold_first_failure(rig, runs, count);
    } while (withdraw_error(rig, trials, runs, count, handle, context) && !rig->poisoned);
    /* Lanes share GL contexts, so the one that met an error need not be the one that caused it. */
    bool error_located = false;
    bool cured[MAX_LANES] = {0};
    Outcome alone[MAX_LANES] = {0};
    for (uint32_t i = 0; i < count && !rig->poisoned; i++) {
        if (runs[i].verdict.outcome == OUTCOME_PASS)
            continue;
        alone[i] = rig_isolate(rig, trials[i], i, &finding);
        cured[i] = alone[i] == OUTCOME_PASS;
        if (is_failure(alone[i])) {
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
            make_finding(rig, &runs[i], i, &finding);
            finding.outlasts_sync = alone[i] == OUTCOME_UNJUDGED;
            finding.awaits_sync = !cured[i] && !finding.outlasts_sync;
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

/* The runs of a program that measures its leaks. */
typedef struct {
    Rig *rig;
    const Trial *whole;
    FindingHandler *handle;
    void *context;
    bool failed, is_part, is_cut_short;
} Measuring;

/* A failure of a part of the program has no program to be saved with. */
static void pass_on(void *context, const Finding *finding) {
    Measuring *measuring = context;
    measuring->failed = true;
    if (!measuring->is_part)
        measuring->handle(measuring->context, finding);
}

static bool run_round(void *context, Trial *trial) {
    Measuring *measuring = context;
    measuring->is_part = trial != measuring->whole;
    bool (*may_measure)(bool) = measuring->rig->may_measure;
    measuring->is_cut_short |= may_measure && !may_measure(false);
    measuring->failed = measuring->rig->poisoned || measuring->is_cut_short;
    if (!measuring->failed)
        run_batch(measuring->rig, &trial, 1, pass_on, measuring);
    return !measuring->failed;
}

void rig_run(Rig *rig, Trial *const *trials, size_t count, FindingHandler *handle, void *context) {
    Measuring measuring = {rig, trials[0], handle, context};
    const Stops *stops = rig->stops;
    Finding finding;
    run_batch(rig, trials, count, pass_on, &measuring);
    if (count > 1 || measuring.failed || !trials[0]->program.measures_leaks ||
        (rig->may_measure && !rig->may_measure(true)))
        return;
    rig->tracing = false;
    rig->stops = NULL;
    /* A search for the cause that is cut short names the wrong call. */
    if (leaks_measure(&rig->device, trials[0], run_round, &measuring, &finding) &&
        !measuring.is_cut_short) {
        finding_add_flavour(&finding, &rig->device.description.capabilities, &trials[0]->program);
        rig->has_leaked = true;
        handle(context, &finding);
    }
    rig->stops = stops;
}

bool rig_is_worn_out(Rig *rig) {
    enum { BATCHES_BETWEEN_LOOKS = 16, MOST_DESCRIPTORS = 2048 };
    struct rlimit limit;
    if (rig->has_leaked)
        return true;
    if (++rig->batches_since_look < BATCHES_BETWEEN_LOOKS)
        return false;
    bool worn = getrlimit(RLIMIT_NOFILE, &limit) == 0 &&
                file_count_open() > MIN(limit.rlim_cur / 2, MOST_DESCRIPTORS);
    if (!worn)
        rig->batches_since_look = 0;
    return worn;
}
