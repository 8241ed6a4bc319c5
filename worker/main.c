/* build/fencepost-worker: the process in which `fencepost` runs drivers. It is a libFuzzer binary
 * that takes its task from the shared state, and for any task but fuzzing ends before libFuzzer
 * starts.
 */
#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/status.h"
#include "campaign/workspace.h"
#include "driver/gl/busy.h"
#include "fuzzers/atomic_corpus.h"
#include "fuzzers/batcher.h"
#include "fuzzers/mutator.h"
#include "program/validate.h"
#include "runner/discovery/probe_worker.h"
#include "runner/health_check.h"
#include "runner/ipc/journal.h"
#include "runner/replay_server.h"
#include "runner/supervisor/footprint.h"
#include "runner/supervisor/gpu_fault.h"
#include "stress/bench/worker.h"
#include "stress/selftest/worker.h"
#include "stress/soak/worker.h"
#include "worker/crash_handler.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

static SharedState *ipc;
static Runner runner;
static Batcher batcher;
static const TestCase *current; /* the input that libFuzzer is waiting on */

/* Skips the drivers' exit handlers, since some hang. */
static _Noreturn void finish(void) {
    ipc->finished = true;
    fflush(stdout);
    _exit(STATUS_CLEAN);
}

static void connect_to_supervisor(void) {
    struct stat status;
    if (fstat(IPC_DESCRIPTOR, &status) == 0 && status.st_size == sizeof *ipc)
        ipc = mmap(NULL, sizeof *ipc, PROT_READ | PROT_WRITE, MAP_SHARED, IPC_DESCRIPTOR, 0);
    if (!ipc || ipc == MAP_FAILED || ipc->size != sizeof *ipc)
        fatal("fencepost-worker is started by the fencepost of the same build, and not by hand");
    close(IPC_DESCRIPTOR);
    fcntl(SOCKET_DESCRIPTOR, F_SETFD, FD_CLOEXEC);
}

static bool passes_check(Runner *checked, uint32_t size) {
    bool (*hook)(Runner *) = checked->still_works;
    bool was_tracing = checked->tracing;
    checked->still_works = NULL;
    checked->tracing = false;
    ipc->checking = true;
    bool works = health_check(checked, size, &ipc->error);
    ipc->checking = false;
    checked->tracing = was_tracing;
    checked->still_works = hook;
    return works;
}

static bool still_works(Runner *checked) {
    return passes_check(checked, 256);
}

/* Whether more than the whole batch needs can be had right now. The batch's own objects may have
 * been freed since, and so count twice. */
static bool has_memory_to_spare(void) {
    enum { LEAST_SIZE = 8 << 20, COPIES = 8 };
    uint64_t size = LEAST_SIZE;
    Program program;
    for (uint32_t lane = 0; shared_get_program(ipc, lane, &program); lane++) {
        size += 2 * validate_cost(&program).memory;
        program_free(&program);
    }
    return size <= MAX_OBJECT_SIZE && footprint_of(getpid()) + COPIES * size < ipc->memory_limit &&
           passes_check(&runner, (uint32_t)size);
}

static bool has_gpu_fault(void) {
    static size_t next;
    kernel_log_follow();
    return gpu_fault_find(&next, getpid(), &ipc->description);
}

static void hold(const Finding *finding) {
    ipc->holds_finding = false;
    ipc->held_finding = *finding;
    ipc->holds_finding = true;
}

static void report(void *batch, const Finding *finding) {
    char byte = 0;
    ipc->finding = *finding;
    ipc->finding.had_memory =
        finding_is_lack_of_memory(finding) && !has_gpu_fault() && has_memory_to_spare();
    ipc->reports++;
    ipc->poisoned = runner.poisoned;
    if (TEMP_FAILURE_RETRY(write(SOCKET_DESCRIPTOR, &byte, 1)) != 1 ||
        TEMP_FAILURE_RETRY(read(SOCKET_DESCRIPTOR, &byte, 1)) != 1)
        fatal("the supervisor has gone");
    ipc->holds_finding = false;
    if (batch && ((TestCase **)batch)[finding->lane] == current)
        mutator_credit_finding(finding, ipc->known);
}

static void open_runner(void) {
    const Request *request = &ipc->request;
    ipc->refused = !runner_open(&runner, &ipc->breadcrumb, &request->selection, request->apis,
                                request->bridges, NULL, &ipc->error);
    if (ipc->refused) {
        ipc->startup_error = runner.device.refusal;
        finish();
    }
    kernel_log_follow();
    runner.has_gpu_fault = has_gpu_fault;
    runner.hold = hold;
    runner.dispatch.thread_breadcrumbs = ipc->thread_breadcrumbs;
    ipc->description = runner.device.description;
}

/* On a device that has died, or within too little memory, every program would be a finding. */
static void check_fitness(void) {
    if (ipc->health != HEALTH_UNWATCHED) {
        ipc->refused = ipc->checking = !still_works(&runner);
        if (ipc->refused)
            finish();
        ipc->health = HEALTH_PROVEN;
        runner.still_works = still_works;
    }
    uint64_t held = footprint_of(getpid());
    if (held > ipc->memory_limit) {
        ipc->refused = !error_set(&ipc->error, 0,
                                  "a worker holds %llu MiB at its start, which is more than the "
                                  "--memory-limit",
                                  (unsigned long long)held >> 20);
        finish();
    }
    ipc->ready = true;
}

static bool should_stop(void) {
    return ipc->stop || runner.poisoned ||
           (ipc->request.runs && ipc->counters.programs + batcher.count >= ipc->request.runs);
}

/* The supervisor looks only now and then, and would blame whatever came later, or miss it. */
static void wait_while_over_limit(void) {
    while (footprint_of(getpid()) > ipc->memory_limit)
        clock_sleep(0.01);
}

static Word halt_over_limit(Dispatch *dispatch __attribute__((unused)), const Call *call,
                            Word *arguments) {
    Word result = call->invoke(arguments);
    wait_while_over_limit();
    return result;
}

static void locate(void) {
    if (ipc->locate.halts_over_limit)
        runner.dispatch.intercept = halt_over_limit;
    for (uint32_t lane = 0; lane < ipc->batch_count; lane++) {
        Finding finding;
        TestCase *test = replay_take_test_case(ipc, lane);
        if (runner.watch)
            runner.watch(lane, &test->plan);
        if (ipc->locate.as_written)
            runner_run(&runner, &test, 1, report, NULL);
        else if (runner_isolate(&runner, test, lane, &finding) == OUTCOME_ERROR)
            report(NULL, &finding);
        test_case_free(test);
    }
}

static void make_load(void) {
    /* About one of a GPU's time slices, so that other processes still get their turns. */
    const double seconds = 0.002;
    while (gl_keep_busy(&runner.device, seconds))
        ipc->counters.programs++;
    ipc->refused = !device_take_error(&runner.dispatch, &ipc->error);
}

static void run_admitted(TestCase **tests, size_t count) {
    Counters *counters = &ipc->counters;
    Error error;
    for (size_t i = 0; i < count; i++) {
        (i ? shared_add_program : shared_begin_batch)(ipc, &tests[i]->program);
        counters->steps += tests[i]->plan.step_count;
        counters->steps_checked += test_case_steps_checked(tests[i]);
        counters->handoffs += tests[i]->handoffs;
        combinations_add_plan(&ipc->campaign.combinations, &tests[i]->plan);
        for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++)
            counters->programs_with[bridge] +=
                bridge_set_has(program_bridges(&tests[i]->program), bridge);
    }
    if (*ipc->campaign.journal && !journal_write(ipc, &error))
        shared_note_unwritten(ipc, &error);
    counters->programs += count;
    uint64_t reports = ipc->reports;
    ipc->in_batch = true;
    runner_run(&runner, tests, count, report, tests);
    ipc->in_batch = ipc->holds_finding = false;
    wait_while_over_limit();
    mutator_note_coverage(tests, count, ipc->reports == reports);
    /* A soak wants its process to age, and reports what wears it out. */
    if (runner.poisoned || (ipc->request.task == TASK_FUZZ && runner_is_worn_out(&runner)))
        finish();
}

/* Every program passes here, wherever it came from. */
static void run_batch(TestCase **tests, size_t count) {
    TestCase *admitted[MAX_LANES];
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (!terms_match_any(&ipc->campaign.guidance.kept_out, &tests[i]->plan))
            admitted[kept++] = tests[i];
    if (kept)
        run_admitted(admitted, kept);
}

/* A killed campaign may have been about to save a finding from one of these. Each is removed
 * first, since it may end the worker. */
static void run_recovered(void) {
    char *folder = string_format("%s/" WORKSPACE_RERUN, ipc->campaign.workspace);
    Names names = dir_list(folder, "*");
    for (size_t i = 0; i < names.count && !should_stop(); i++) {
        char *path = string_format("%s/%s", folder, names.items[i]);
        Text text = {0};
        TestCase *test =
            file_read(path, MAX_TEXT_SIZE, &text, NULL)
                ? mutator_decode((const uint8_t *)text_string(&text), text.size, &(Error){0})
                : NULL;
        unlink(path);
        if (test) {
            run_batch(&test, 1);
            test_case_free(test);
        }
        text_free(&text);
        free(path);
    }
    names_free(&names);
    free(folder);
}

const Capabilities *mutator_capabilities(void) {
    return &runner.device.description.capabilities;
}

/* Whether to run this input. The corpus is run once, since a program in it may end the worker. */
static bool claim(const uint8_t *data, size_t size) {
    size_t bit = XXH64(data, size, 0) % INPUT_BITS;
    bool has_run = ipc->fuzz.inputs_run[bit / 8] >> bit % 8 & 1U;
    ipc->fuzz.inputs_run[bit / 8] |= (uint8_t)(1U << bit % 8);
    return mutator_have_mutated() || (ipc->fuzz.runs_corpus && !has_run);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Error error;
    if (should_stop()) {
        batcher_flush(&batcher);
        finish();
    }
    TestCase *test = mutator_decode(data, size, &error);
    if (!test)
        return 0;
    test = selftest_worker_adapt(test);
    test->handoffs = mutator_credit(&test->plan);
    current = test;
    if (test->program.object_count && claim(data, size) && !mutator_avoid(&test->plan))
        batcher_add(&batcher, test);
    else
        test_case_free(test);
    return 0;
}

/* A user who has aimed the campaign at leaks, or at one program, wants every measurement. */
static bool may_measure(bool begins) {
    const FilterOptions *filter_options = &ipc->campaign.guidance.filter_options;
    bool is_wanted = *filter_options->origin || !mutator_have_mutated();
    for (size_t i = 0; i < filter_options->filter.focus.count; i++)
        is_wanted |=
            attribute_set_has(filter_options->filter.focus.items[i].attributes, ATTRIBUTE_LEAKS);
    return !ipc->stop && (is_wanted || (begins ? leak_budget_begin : leak_budget_take)(
                                           &ipc->fuzz.leak_budget, ipc->counters.programs));
}

static void prepare_to_fuzz(int *argc, char ***argv) {
    Request *request = &ipc->request;
    /* The supervisor deals with crashes, hangs and signals, and writes the findings. */
    static char *arguments[] = {NULL, NULL, NULL, NULL, "-verbosity=0", "-timeout=0",
                                "-rss_limit_mb=0", "-malloc_limit_mb=0", "-detect_leaks=0",
                                "-report_slow_units=1000000", "-exact_artifact_path=/dev/null",
                                "-handle_segv=0", "-handle_bus=0", "-handle_abrt=0",
                                "-handle_ill=0", "-handle_fpe=0", "-handle_int=0", "-handle_term=0",
                                "-handle_xfsz=0", "-handle_usr1=0", "-handle_usr2=0",
                                /* With this many features it would take a third of the time, and
                                 * the mutator seeks the rare ones itself. */
                                "-entropic=0", "-reload=30"};
    arguments[0] = **argv;
    /* 0 would ask libFuzzer for a seed of its own. */
    arguments[1] = string_format("-seed=%u", (unsigned)(request->seed % INT32_MAX) + 1);
    arguments[2] = string_format("-max_len=%d", MAX_INPUT_SIZE);
    arguments[3] = *ipc->fuzz.corpus ? ipc->fuzz.corpus : "-reload=0";
    *argv = arguments;
    *argc = sizeof arguments / sizeof *arguments;
    batcher = (Batcher){run_batch, ipc->campaign.lanes, {request->seed}};
    runner.may_measure = may_measure;
    mutator_keep_hits_in(ipc->campaign.features);
    mutator_follow(&ipc->campaign.guidance);
    if (ipc->fuzz.blind)
        mutator_go_blind();
    corpus_files_divert(ipc);
    if (*ipc->campaign.workspace && ipc->fuzz.runs_corpus)
        run_recovered();
}

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    connect_to_supervisor();
    /* What a driver prints just before it crashes must not be left in a buffer. */
    setvbuf(stdout, NULL, _IONBF, 0);
    crash_handler_install(ipc);
    const Request *request = &ipc->request;
    if (request->task == TASK_LIST || request->task == TASK_PROBE)
        probe_serve(ipc);
    if (request->task == TASK_FUZZ || request->task == TASK_SOAK)
        call_counts_keep_in(&ipc->campaign.calls);
    open_runner();
    check_fitness();
    selftest_worker_plant(ipc, &runner);
    if (ipc->bench.counts_own_time)
        bench_count_own_time(ipc);
    if (request->task == TASK_FUZZ && selftest_worker_begin(ipc, &runner, run_batch)) {
        prepare_to_fuzz(argc, argv);
        return 0;
    }
    if (request->task == TASK_LOCATE)
        locate();
    else if (request->task == TASK_REPLAY)
        replay_serve(ipc, &runner, report);
    else if (request->task == TASK_SOAK)
        soak_worker_serve(ipc, &runner, run_batch, report);
    else if (request->task == TASK_BENCH)
        bench_worker_serve(ipc, &runner, report);
    else if (request->task == TASK_LOAD)
        make_load();
    finish();
}
