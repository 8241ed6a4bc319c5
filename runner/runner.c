#include "runner/runner.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "driver/exec/call_catalog.h"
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

TestCase *test_case_new(Program *program) {
    TestCase *test = memory_zeroed(1, sizeof *test);
    test->program = *program;
    program_init(program);
    plan_build(&test->plan, &test->program, test->program.check);
    return test;
}

void test_case_free(TestCase *test) {
    if (test->persistent_executor)
        executor_free(test->persistent_executor);
    plan_free(&test->plan);
    program_free(&test->program);
    free(test);
}

size_t test_case_steps_checked(const TestCase *test) {
    return test->plan.checked_count +
           (test->program.check == CHECK_SYNC ? test->plan.writes_count : 0);
}

bool runner_open(Runner *runner, Breadcrumb *breadcrumb, const Selection *selection,
                 unsigned wanted, BridgeSet shared, StartupLog *log, Error *error) {
    *runner = (Runner){.dispatch = {.breadcrumb = breadcrumb}};
    if (!device_open(&runner->device, &runner->dispatch, selection, wanted, shared, log, error))
        return false;
    runner->executor = executor_new(&runner->device);
    return true;
}

bool runner_keep_objects(Runner *runner, TestCase *test) {
    if (plan_is_rerunnable(&test->plan)) {
        test->persistent_executor = executor_new(&runner->device);
        test->program.keeps_objects = true;
    }
    return test->persistent_executor;
}

bool test_case_awaits_objects(const TestCase *test) {
    return test->persistent_executor && !executor_has_kept(test->persistent_executor);
}

static bool is_failure(Outcome outcome) {
    return outcome == OUTCOME_MISMATCH || outcome == OUTCOME_ERROR;
}

static void execute(Runner *runner, Executor *persistent_executor, Run *runs, size_t count) {
    FILE *stream = runner->trace_stream ? runner->trace_stream : stdout;
    if (runner->tracing && runs[0].deadline > 0)
        fputs("It failed, and runs again with a wait after every step:\n", stream);
    LiveTrace *trace = runner->tracing ? live_trace_begin(&runner->dispatch, runs, stream) : NULL;
    if (persistent_executor)
        executor_run_and_keep(persistent_executor, runs);
    else
        executor_run(runner->executor, runs, count);
    if (trace)
        live_trace_end(trace);
    runner->poisoned |= runner->has_gpu_fault && runner->has_gpu_fault();
    /* Most CUDA errors stick to their context, and an invalid call may have written anywhere. */
    for (size_t i = 0; i < count; i++)
        runner->poisoned |= runs[i].verdict.outcome == OUTCOME_ERROR &&
                            (call_catalog_api(runs[i].verdict.failure.call) == API_CUDA ||
                             runs[i].verdict.failure.accepted_invalid);
    for (size_t i = 0; i < count && runner->still_works && !runner->poisoned; i++)
        if (runs[i].verdict.outcome == OUTCOME_ERROR && !runner->still_works(runner))
            runner->poisoned = true;
}

static void make_finding(const Runner *runner, const Run *run, uint32_t lane, Finding *finding) {
    finding_from_run(finding, run);
    finding_add_gl_config(finding, &runner->device.description.capabilities, run->plan->program);
    finding->lane = lane;
}

static Outcome run_alone(Runner *runner, const TestCase *test, uint32_t lane, double deadline,
                         Finding *finding) {
    Breadcrumb *breadcrumb = runner->dispatch.breadcrumb;
    Run run = {&test->plan,
               test->program.salt,
               .serial = true,
               .deadline = deadline,
               .times = deadline > 0 ? NULL : runner->times,
               .stops = deadline > 0 ? NULL : runner->stops};
    breadcrumb->lone_lane = lane;
    breadcrumb->alone = runner->dispatch.strict = true;
    execute(runner, NULL, &run, 1);
    breadcrumb->alone = runner->dispatch.strict = false;
    if (is_failure(run.verdict.outcome))
        make_finding(runner, &run, lane, finding);
    return run.verdict.outcome;
}

Outcome runner_isolate(Runner *runner, const TestCase *test, uint32_t lane, Finding *finding) {
    return run_alone(runner, test, lane, clock_now() + ISOLATION_SECONDS, finding);
}

/* An error ends the whole batch before anything is judged. If it is its own lane's, the others run
 * together again, since a serial run of each would show no race. */
static bool withdraw_error(Runner *runner, TestCase *const *tests, Run *runs, size_t count,
                           FindingHandler *handle, void *context) {
    Finding finding;
    uint32_t lane = 0;
    while (lane < count && runs[lane].verdict.outcome != OUTCOME_ERROR)
        lane++;
    /* An error that a drain meets may be any lane's. */
    if (count == 1 || lane == count || runner->poisoned ||
        runs[lane].verdict.failure.place.phase > PHASE_STEPS ||
        runner_isolate(runner, tests[lane], lane, &finding) != OUTCOME_ERROR)
        return false;
    handle(context, &finding);
    runs[lane] = (Run){.withdrawn = true};
    return true;
}

static void hold_first_failure(const Runner *runner, const Run *runs, size_t count) {
    Finding finding;
    uint32_t lane = 0;
    while (lane < count && !is_failure(runs[lane].verdict.outcome))
        lane++;
    if (lane == count || !runner->hold)
        return;
    make_finding(runner, &runs[lane], lane, &finding);
    runner->hold(&finding);
}

static void run_batch(Runner *runner, TestCase *const *tests, size_t count, FindingHandler *handle,
                      void *context) {
    Finding finding;
    for (uint32_t lane = 0; runner->watch && lane < count; lane++)
        runner->watch(lane, &tests[lane]->plan);
    if (tests[0]->program.check == CHECK_SYNC) {
        if (is_failure(run_alone(runner, tests[0], 0, 0, &finding)))
            handle(context, &finding);
        return;
    }
    Run *runs = memory_zeroed(count, sizeof *runs);
    for (size_t i = 0; i < count; i++)
        runs[i] = (Run){&tests[i]->plan, tests[i]->program.salt, .times = runner->times,
                        .stops = runner->stops};
    do {
        execute(runner, tests[0]->persistent_executor, runs, count);
        hold_first_failure(runner, runs, count);
    } while (withdraw_error(runner, tests, runs, count, handle, context) && !runner->poisoned);
    /* Lanes share GL contexts, so the one that met an error need not be the one that caused it. */
    bool error_located = false;
    bool cured[MAX_LANES] = {0};
    Outcome alone[MAX_LANES] = {0};
    for (uint32_t i = 0; i < count && !runner->poisoned; i++) {
        if (runs[i].verdict.outcome == OUTCOME_PASS)
            continue;
        alone[i] = runner_isolate(runner, tests[i], i, &finding);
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
            make_finding(runner, &runs[i], i, &finding);
            finding.outlasts_sync = alone[i] == OUTCOME_UNJUDGED;
            finding.awaits_sync = !cured[i] && !finding.outlasts_sync;
            if (finding.kind == FINDING_MISMATCH)
                describe_add_line(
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
    Runner *runner;
    const TestCase *whole;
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

static bool run_round(void *context, TestCase *test) {
    Measuring *measuring = context;
    measuring->is_part = test != measuring->whole;
    bool (*may_measure)(bool) = measuring->runner->may_measure;
    measuring->is_cut_short |= may_measure && !may_measure(false);
    measuring->failed = measuring->runner->poisoned || measuring->is_cut_short;
    if (!measuring->failed)
        run_batch(measuring->runner, &test, 1, pass_on, measuring);
    return !measuring->failed;
}

void runner_run(Runner *runner, TestCase *const *tests, size_t count, FindingHandler *handle,
                void *context) {
    Measuring measuring = {runner, tests[0], handle, context};
    const Stops *stops = runner->stops;
    Finding finding;
    run_batch(runner, tests, count, pass_on, &measuring);
    if (count > 1 || measuring.failed || !tests[0]->program.measures_leaks ||
        (runner->may_measure && !runner->may_measure(true)))
        return;
    runner->tracing = false;
    runner->stops = NULL;
    /* A search for the cause that is cut short names the wrong call. */
    if (leak_check_measure(&runner->device, tests[0], run_round, &measuring, &finding) &&
        !measuring.is_cut_short) {
        finding_add_gl_config(&finding, &runner->device.description.capabilities,
                              &tests[0]->program);
        runner->has_leaked = true;
        handle(context, &finding);
    }
    runner->stops = stops;
}

typedef struct {
    const Job *job;
    ReplayResult *result;
} Counting;

static void count_failure(void *context, const Finding *finding) {
    const Counting *counting = context;
    if (!counting->job->counts || counting->job->counts(counting->job->context, finding))
        replay_count_failure(counting->result, finding);
}

static bool run_job(void *context, const Job *job, ReplayResult *result) {
    Runner *runner = context;
    Program copy;
    program_copy(&copy, job->programs);
    TestCase *test = test_case_new(&copy);
    for (uint64_t run = 0;
         run < job->runs && !(job->failures && result->failures >= job->failures) &&
         !runner->poisoned;
         run++) {
        result->runs++;
        runner_run(runner, &test, 1, count_failure, &(Counting){job, result});
    }
    test_case_free(test);
    return !runner->poisoned;
}

JobRunner runner_job_runner(Runner *runner) {
    return (JobRunner){run_job, runner};
}

bool runner_is_worn_out(Runner *runner) {
    enum { BATCHES_BETWEEN_LOOKS = 16, MOST_DESCRIPTORS = 2048 };
    struct rlimit limit;
    if (runner->has_leaked)
        return true;
    if (++runner->batches_since_look < BATCHES_BETWEEN_LOOKS)
        return false;
    bool worn = getrlimit(RLIMIT_NOFILE, &limit) == 0 &&
                file_count_open() > MIN(limit.rlim_cur / 2, MOST_DESCRIPTORS);
    if (!worn)
        runner->batches_since_look = 0;
    return worn;
}
