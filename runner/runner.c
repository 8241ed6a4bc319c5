#include "runner/runner.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "driver/exec/call_catalog.h"
#include "driver/exec/open_device.h"
#include "finding/describe.h"
#include "generator/edit/edit.h"
#include "oracle/rerunnable.h"
#include "runner/leak_check.h"
#include "runner/live_trace.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

/* Comparing everything after every step can take hours on a long program, and the failure that is
 * waiting to be reported matters more. A generated program takes milliseconds. */
#define ISOLATION_SECONDS 10.0
/* With more objects, comparing all after every step would use that time up. */
enum { MOST_WATCHED_OBJECTS = 16 };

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

static void execute(Runner *runner, Executor *persistent_executor, Run *run) {
    FILE *stream = runner->trace_stream ? runner->trace_stream : stdout;
    if (runner->tracing && run->deadline > 0)
        fputs("It failed, and runs again with a wait after every step:\n", stream);
    LiveTrace *trace =
        runner->tracing ? live_trace_begin(&runner->dispatch, run->plan, stream) : NULL;
    if (persistent_executor)
        executor_run_and_keep(persistent_executor, run);
    else
        executor_run(runner->executor, run);
    if (trace)
        live_trace_end(trace);
    runner->poisoned |= runner->has_gpu_fault && runner->has_gpu_fault();
    if (run->verdict.outcome != OUTCOME_ERROR || runner->poisoned)
        return;
    /* Most CUDA errors stick to their context, and an invalid call may have written anywhere. */
    runner->poisoned = call_catalog_api(run->verdict.failure.call) == API_CUDA ||
                       run->verdict.failure.accepted_invalid ||
                       (runner->still_works && !runner->still_works(runner));
}

static void make_finding(const Runner *runner, const Run *run, Finding *finding) {
    finding_from_run(finding, run);
    finding_add_gl_config(finding, &runner->device.description.capabilities, run->plan->program);
}

static Outcome run_serially(Runner *runner, const TestCase *test, double deadline,
                            const bool *watched, Finding *finding) {
    Breadcrumb *breadcrumb = runner->dispatch.breadcrumb;
    Run run = {&test->plan,
               test->program.salt,
               .serial = true,
               .watched = watched,
               .deadline = deadline,
               .times = deadline > 0 ? NULL : runner->times,
               .stops = deadline > 0 ? NULL : runner->stops};
    breadcrumb->serial = runner->dispatch.strict = true;
    execute(runner, NULL, &run);
    breadcrumb->serial = runner->dispatch.strict = false;
    if (is_failure(run.verdict.outcome))
        make_finding(runner, &run, finding);
    return run.verdict.outcome;
}

/* Of a wide program it watches the chain that had wrong bytes, which any step may have written. */
static Outcome run_again(Runner *runner, const TestCase *test, const Verdict *first,
                         Finding *finding) {
    bool watched[MAX_OBJECTS] = {0};
    bool is_wide = test->program.object_count > MOST_WATCHED_OBJECTS;
    if (is_wide && first->outcome == OUTCOME_MISMATCH) {
        watched[first->explanation.region.object] = true;
        edit_mark_chains(&test->program, watched);
    }
    return run_serially(runner, test, clock_now() + ISOLATION_SECONDS, is_wide ? watched : NULL,
                        finding);
}

Outcome runner_isolate(Runner *runner, const TestCase *test, Finding *finding) {
    return run_again(runner, test, &(Verdict){OUTCOME_ERROR}, finding);
}

/* Reports a failure, or in its place what a serial run makes of it. */
static void look_into(Runner *runner, const TestCase *test, const Run *run, FindingHandler *handle,
                      void *context) {
    Finding finding;
    if (runner->hold) {
        make_finding(runner, run, &finding);
        runner->hold(&finding);
    }
    bool is_rerun = !runner->poisoned;
    Outcome serial = is_rerun ? run_again(runner, test, &run->verdict, &finding) : OUTCOME_PASS;
    if (is_failure(serial)) {
        /* The second run reads far more, and a read that it trips over explains nothing else. */
        bool explains = strcmp(finding.cause, MISREAD) != 0 || run->verdict.faulty_read;
        handle(context, &finding);
        if (explains)
            return;
    }
    bool is_cured = is_rerun && serial == OUTCOME_PASS;
    make_finding(runner, run, &finding);
    finding.outlasts_sync = serial == OUTCOME_UNJUDGED;
    finding.awaits_sync = !is_cured && !finding.outlasts_sync;
    if (finding.kind == FINDING_MISMATCH)
        describe_add_line(
            &finding, is_cured ? "It did not happen again with a wait after every step."
                               : "It could not be run to its end with a wait after every step.");
    handle(context, &finding);
}

static void run_once(Runner *runner, const TestCase *test, FindingHandler *handle, void *context) {
    if (runner->watch)
        runner->watch(&test->plan);
    if (test->program.check == CHECK_SYNC) {
        Finding finding;
        if (is_failure(run_serially(runner, test, 0, NULL, &finding)))
            handle(context, &finding);
        return;
    }
    Run run = {&test->plan, test->program.salt, .times = runner->times, .stops = runner->stops};
    execute(runner, test->persistent_executor, &run);
    if (is_failure(run.verdict.outcome))
        look_into(runner, test, &run, handle, context);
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
        run_once(measuring->runner, test, pass_on, measuring);
    return !measuring->failed;
}

void runner_run(Runner *runner, TestCase *test, FindingHandler *handle, void *context) {
    Measuring measuring = {runner, test, handle, context};
    const Stops *stops = runner->stops;
    Finding finding;
    run_once(runner, test, pass_on, &measuring);
    if (measuring.failed || !test->program.measures_leaks ||
        (runner->may_measure && !runner->may_measure(true)))
        return;
    runner->tracing = false;
    runner->stops = NULL;
    bool is_probe = runner->sought_leak.rate > 0;
    bool leaks = is_probe
                     ? leak_check_probe(&runner->device, test, runner->sought_leak, run_round,
                                        &measuring, &finding)
                     : leak_check_measure(&runner->device, test, run_round, &measuring, &finding);
    /* A search for the cause that is cut short names the wrong call. */
    if (leaks && !measuring.is_cut_short) {
        finding_add_gl_config(&finding, &runner->device.description.capabilities, &test->program);
        runner->has_leaked |= !is_probe;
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
    program_copy(&copy, job->program);
    TestCase *test = test_case_new(&copy);
    for (uint64_t run = 0;
         run < job->runs && !(job->failures && result->failures >= job->failures) &&
         !runner->poisoned;
         run++) {
        result->runs++;
        runner_run(runner, test, count_failure, &(Counting){job, result});
    }
    test_case_free(test);
    return !runner->poisoned;
}

JobRunner runner_job_runner(Runner *runner) {
    return (JobRunner){run_job, runner};
}

bool runner_is_worn_out(Runner *runner) {
    enum { RUNS_BETWEEN_LOOKS = 16, MOST_DESCRIPTORS = 2048 };
    struct rlimit limit;
    if (runner->has_leaked)
        return true;
    if (++runner->runs_since_look < RUNS_BETWEEN_LOOKS)
        return false;
    bool worn = getrlimit(RLIMIT_NOFILE, &limit) == 0 &&
                file_count_open() > MIN(limit.rlim_cur / 2, MOST_DESCRIPTORS);
    if (!worn)
        runner->runs_since_look = 0;
    return worn;
}
