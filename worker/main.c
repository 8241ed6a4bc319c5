/* build/fencepost-worker: the process in which `fencepost` runs drivers. It is a libFuzzer binary
 * that takes its task from the shared state, and for any task but fuzzing ends before libFuzzer
 * starts.
 */
#include "base/clock.h"
#include "base/status.h"
#include "driver/gl/busy.h"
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
#include "worker/fuzz.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static SharedState *ipc;
static Runner runner;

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

/* Whether more than the program needs can be had right now. Its own objects may have been freed
 * since, and so count twice. */
static bool has_memory_to_spare(void) {
    enum { LEAST_SIZE = 8 << 20, COPIES = 8 };
    Program program;
    shared_get_program(ipc, &program);
    uint64_t size = LEAST_SIZE + 2 * validate_cost(&program).memory;
    program_free(&program);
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

static void report(void *context __attribute__((unused)), const Finding *finding) {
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
    fuzz_note_finding(finding, ipc->known);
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
    Finding finding;
    if (!ipc->program_size)
        return;
    TestCase *test = replay_take_test_case(ipc);
    if (runner.watch)
        runner.watch(&test->plan);
    if (ipc->locate.as_written)
        runner_run(&runner, test, report, NULL);
    else if (runner_isolate(&runner, test, &finding) == OUTCOME_ERROR)
        report(NULL, &finding);
    test_case_free(test);
}

static void make_load(void) {
    /* About one of a GPU's time slices, so that other processes still get their turns. */
    const double seconds = 0.002;
    while (gl_keep_busy(&runner.device, seconds))
        ipc->counters.programs++;
    ipc->refused = !device_take_error(&runner.dispatch, &ipc->error);
}

static void count(TestCase *test) {
    Counters *counters = &ipc->counters;
    BridgeSet used = program_bridges(&test->program);
    if (!test->is_credited)
        test->handoffs = mutator_credit(&test->plan);
    test->is_credited = true;
    counters->steps += test->plan.step_count;
    counters->steps_checked += test_case_steps_checked(test);
    counters->handoffs += test->handoffs;
    combinations_add_plan(&ipc->campaign.combinations, &test->plan);
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++)
        counters->programs_with[bridge] += bridge_set_has(used, bridge);
}

/* Every program of a campaign or a soak passes here, wherever it came from. */
static void run_test(TestCase *test) {
    Error error;
    if (terms_match_any(&ipc->campaign.guidance.kept_out, &test->plan))
        return;
    shared_put_program(ipc, &test->program);
    count(test);
    if (*ipc->campaign.journal && !journal_write(ipc, &error))
        shared_note_unwritten(ipc, &error);
    ipc->counters.programs++;
    uint64_t reports = ipc->reports;
    ipc->in_program = true;
    runner_run(&runner, test, report, NULL);
    ipc->in_program = ipc->holds_finding = false;
    wait_while_over_limit();
    mutator_note_coverage(test, ipc->reports == reports);
    /* A soak wants its process to age, and reports what wears it out. */
    if (runner.poisoned || (ipc->request.task == TASK_FUZZ && runner_is_worn_out(&runner)))
        finish();
}

const Capabilities *mutator_capabilities(void) {
    return &runner.device.description.capabilities;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (shared_is_over(ipc) || runner.poisoned)
        finish();
    fuzz_take_input(data, size);
    return 0;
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
    mutator_keep_hits_in(ipc->campaign.features);
    open_runner();
    check_fitness();
    selftest_worker_plant(ipc, &runner);
    if (ipc->bench.counts_own_time)
        bench_count_own_time(ipc);
    if (request->task == TASK_FUZZ && selftest_worker_begin(ipc, &runner, run_test)) {
        fuzz_begin(ipc, &runner, run_test, argc, argv);
        return 0;
    }
    if (request->task == TASK_LOCATE)
        locate();
    else if (request->task == TASK_REPLAY)
        replay_serve(ipc, &runner, report);
    else if (request->task == TASK_SOAK)
        soak_worker_serve(ipc, &runner, run_test, report);
    else if (request->task == TASK_BENCH)
        bench_worker_serve(ipc, &runner, report);
    else if (request->task == TASK_LOAD)
        make_load();
    finish();
}
