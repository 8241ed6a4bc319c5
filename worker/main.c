/* build/fencepost-worker: the process in which `fencepost` runs drivers. It is a libFuzzer binary
 * that takes its task from the exchange, and for any task but fuzzing ends before libFuzzer starts.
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

static Exchange *exchange;
static Rig rig;
static Batcher batcher;
static const Trial *current; /* the input that libFuzzer is waiting on */

/* Drivers' exit handlers have nothing to tell us, and some hang. */
static _Noreturn void finish(void) {
    exchange->finished = true;
    fflush(stdout);
    _exit(STATUS_CLEAN);
}

static void connect_to_supervisor(void) {
    struct stat status;
    if (fstat(EXCHANGE_DESCRIPTOR, &status) == 0 && status.st_size == sizeof *exchange)
        exchange = mmap(NULL, sizeof *exchange, PROT_READ | PROT_WRITE, MAP_SHARED,
                        EXCHANGE_DESCRIPTOR, 0);
    if (!exchange || exchange == MAP_FAILED || exchange->size != sizeof *exchange)
        fatal("fencepost-worker is started by the fencepost of the same build, and not by hand");
    close(EXCHANGE_DESCRIPTOR);
    fcntl(SOCKET_DESCRIPTOR, F_SETFD, FD_CLOEXEC);
}

static bool passes_check(Rig *checked, uint32_t size) {
    bool (*hook)(Rig *) = checked->still_works;
    bool was_tracing = checked->tracing;
    checked->still_works = NULL;
    checked->tracing = false;
    exchange->checking = true;
    bool works = health_check(checked, size, &exchange->problem);
    exchange->checking = false;
    checked->tracing = was_tracing;
    checked->still_works = hook;
    return works;
}

static bool still_works(Rig *checked) {
    return passes_check(checked, 256);
}

/* Whether more than the whole batch needs can be had right now. The batch's own objects may have
 * been freed since, and so count twice. */
static bool has_memory_to_spare(void) {
    enum { LEAST_SIZE = 8 << 20, COPIES = 8 };
    uint64_t size = LEAST_SIZE;
    Program program;
    for (uint32_t lane = 0; exchange_get_program(exchange, lane, &program); lane++) {
        size += 2 * validate_cost(&program).memory;
        program_free(&program);
    }
    return size <= MAX_OBJECT_SIZE &&
           footprint_of(getpid()) + COPIES * size < exchange->memory_limit &&
           passes_check(&rig, (uint32_t)size);
}

static bool has_gpu_fault(void) {
    static size_t next;
    kernel_log_follow();
    return gpu_fault_find(&next, getpid(), &exchange->description);
}

static void hold(const Finding *finding) {
    exchange->holds_finding = false;
    exchange->held_finding = *finding;
    exchange->holds_finding = true;
}

static void report(void *batch, const Finding *finding) {
    char byte = 0;
    exchange->finding = *finding;
    exchange->finding.had_memory =
        finding_is_lack_of_memory(finding) && !has_gpu_fault() && has_memory_to_spare();
    exchange->reports++;
    exchange->poisoned = rig.poisoned;
    if (TEMP_FAILURE_RETRY(write(SOCKET_DESCRIPTOR, &byte, 1)) != 1 ||
        TEMP_FAILURE_RETRY(read(SOCKET_DESCRIPTOR, &byte, 1)) != 1)
        fatal("the supervisor has gone");
    exchange->holds_finding = false;
    if (batch && ((Trial **)batch)[finding->lane] == current)
        hooks_credit_finding(finding, exchange->known);
}

static void open_rig(void) {
    const Request *request = &exchange->request;
    exchange->refused = !rig_open(&rig, &exchange->beacon, &request->selection, request->apis,
                                  request->bridges, &exchange->problem);
    if (exchange->refused) {
        exchange->startup_error = rig.device.refusal;
        finish();
    }
    kernel_log_follow();
    rig.has_gpu_fault = has_gpu_fault;
    rig.hold = hold;
    rig.door.thread_beacons = exchange->thread_beacons;
    exchange->description = rig.device.description;
}

/* On a device that has died, or within too little memory, every program would be a finding. */
static void check_fitness(void) {
    if (exchange->health != HEALTH_UNWATCHED) {
        exchange->refused = exchange->checking = !still_works(&rig);
        if (exchange->refused)
            finish();
        exchange->health = HEALTH_PROVEN;
        rig.still_works = still_works;
    }
    uint64_t held = footprint_of(getpid());
    if (held > exchange->memory_limit) {
        exchange->refused = !refuse(&exchange->problem, 0,
                                    "a worker holds %llu MiB at its start, which is more than the "
                                    "--memory-limit",
                                    (unsigned long long)held >> 20);
        finish();
    }
    exchange->ready = true;
}

static bool should_stop(void) {
    return exchange->stop || rig.poisoned ||
           (exchange->request.runs &&
            exchange->tally.programs + batcher.count >= exchange->request.runs);
}

/* The supervisor looks only now and then, and would blame whatever came later, or miss it. */
static void wait_while_over_limit(void) {
    while (footprint_of(getpid()) > exchange->memory_limit)
        clock_sleep(0.01);
}

static Word halt_over_limit(Door *door __attribute__((unused)), const Call *call, Word *arguments) {
    Word result = call->invoke(arguments);
    wait_while_over_limit();
    return result;
}

static void locate(void) {
    if (exchange->request.halts_over_limit)
        rig.door.intercept = halt_over_limit;
    for (uint32_t lane = 0; lane < exchange->batch_count; lane++) {
        Finding finding;
        Trial *trial = repeat_take_trial(exchange, lane);
        if (exchange->request.as_written)
            rig_run(&rig, &trial, 1, report, NULL);
        else if (rig_isolate(&rig, trial, lane, &finding) == OUTCOME_ERROR)
            report(NULL, &finding);
        trial_free(trial);
    }
}

static void make_load(void) {
    /* About one of a GPU's time slices, so that other processes still get their turns. */
    const double seconds = 0.002;
    while (gl_keep_busy(&rig.device, seconds))
        exchange->tally.programs++;
    exchange->refused = !device_refuse(&rig.door, &exchange->problem);
}

static void run_admitted(Trial **trials, size_t count) {
    Tally *tally = &exchange->tally;
    Problem problem;
    for (size_t i = 0; i < count; i++) {
        (i ? exchange_add_program : exchange_begin_batch)(exchange, &trials[i]->program);
        tally->steps += trials[i]->plan.step_count;
        tally->steps_checked += trial_steps_checked(trials[i]);
        tally->handoffs += trials[i]->handoffs;
        combinations_add_plan(&exchange->combinations, &trials[i]->plan);
        for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++)
            tally->programs_with[bridge] +=
                bridge_set_has(program_bridges(&trials[i]->program), bridge);
    }
    if (*exchange->request.journal && !journal_write(exchange, &problem))
        exchange_note_unwritten(exchange, &problem);
    tally->programs += count;
    planted_watch(trials, count);
    exchange->in_batch = true;
    rig_run(&rig, trials, count, report, trials);
    exchange->in_batch = exchange->holds_finding = false;
    wait_while_over_limit();
    hooks_note_batch(trials, count);
    /* A soak wants its process to age, and reports what wears it out. */
    if (rig.poisoned || (exchange->request.task == TASK_FUZZ && rig_is_worn_out(&rig)))
        finish();
}

/* Every program passes here, wherever it came from. */
static void run_batch(Trial **trials, size_t count) {
    Trial *admitted[MAX_LANES];
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (!terms_match_any(&exchange->guidance.kept_out, &trials[i]->plan))
            admitted[kept++] = trials[i];
    if (kept)
        run_admitted(admitted, kept);
}

/* A killed campaign may have been about to save a finding from one of these. Each is removed
 * first, since it may end the worker. */
static void run_recovered(void) {
    char *folder = string_format("%s/" WORKSPACE_RERUN, exchange->request.workspace);
    Names names = folder_list(folder, "*");
    for (size_t i = 0; i < names.count && !should_stop(); i++) {
        char *path = string_format("%s/%s", folder, names.items[i]);
        Text text = {0};
        Trial *trial =
            file_read(path, MAX_TEXT_SIZE, &text, NULL)
                ? hooks_decode((const uint8_t *)text_string(&text), text.size, &(Problem){0})
                : NULL;
        unlink(path);
        if (trial) {
            run_batch(&trial, 1);
            trial_free(trial);
        }
        text_free(&text);
        free(path);
    }
    names_free(&names);
    free(folder);
}

static void rest_if_asked(void) {
    while (exchange->rest && !exchange->stop) {
        exchange->resting = true;
        clock_sleep(0.01);
    }
    exchange->resting = false;
}

const Capabilities *hooks_capabilities(void) {
    return &rig.device.description.capabilities;
}

/* Whether to run this input. The corpus is run once, since a program in it may end the worker. */
static bool claim(const uint8_t *data, size_t size) {
    size_t bit = XXH64(data, size, 0) % INPUT_BITS;
    bool has_run = exchange->inputs_run[bit / 8] >> bit % 8 & 1U;
    exchange->inputs_run[bit / 8] |= (uint8_t)(1U << bit % 8);
    return hooks_have_mutated() || (exchange->request.runs_corpus && !has_run);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Problem problem;
    rest_if_asked();
    if (should_stop()) {
        batcher_flush(&batcher);
        finish();
    }
    Trial *trial = hooks_decode(data, size, &problem);
    if (!trial)
        return 0;
    trial = planted_adapt(trial);
    trial->handoffs = hooks_credit(&trial->plan);
    current = trial;
    if (trial->program.object_count && claim(data, size) && !hooks_avoid(&trial->plan))
        batcher_add(&batcher, trial);
    else
        trial_free(trial);
    return 0;
}

/* A user who has aimed the campaign at leaks, or at one program, wants every measurement. */
static bool may_measure(bool begins) {
    const Bearing *bearing = &exchange->guidance.bearing;
    bool is_wanted = *bearing->origin || !hooks_have_mutated();
    for (size_t i = 0; i < bearing->aim.focus.count; i++)
        is_wanted |= aspect_set_has(bearing->aim.focus.items[i].aspects, ASPECT_LEAKS);
    return !exchange->stop && (is_wanted || (begins ? ration_begin : ration_take)(
                                                &exchange->ration, exchange->tally.programs));
}

static void prepare_to_fuzz(int *argc, char ***argv) {
    Request *request = &exchange->request;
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
    arguments[3] = *request->corpus ? request->corpus : "-reload=0";
    *argv = arguments;
    *argc = sizeof arguments / sizeof *arguments;
    batcher = (Batcher){run_batch, request->lanes, {request->seed}};
    rig.may_measure = may_measure;
    hooks_keep_hits_in(exchange->features);
    hooks_follow(&exchange->guidance);
    if (request->blind)
        hooks_go_blind();
    corpus_files_divert(exchange);
    if (*request->workspace && request->runs_corpus)
        run_recovered();
}

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    connect_to_supervisor();
    /* What a driver prints just before it crashes must not be left in a buffer. */
    setvbuf(stdout, NULL, _IONBF, 0);
    fatal_signals_watch(exchange);
    const Request *request = &exchange->request;
    if (request->task == TASK_LIST || request->task == TASK_PROBE)
        probe_serve(exchange);
    if (request->task == TASK_FUZZ || request->task == TASK_SOAK)
        call_counts_keep_in(&exchange->calls);
    open_rig();
    check_fitness();
    if (request->counts_own_time)
        benched_count_own_time(exchange);
    if (request->task == TASK_FUZZ && planted_begin(exchange, &rig, run_batch)) {
        prepare_to_fuzz(argc, argv);
        return 0;
    }
    if (request->task == TASK_LOCATE)
        locate();
    else if (request->task == TASK_REPLAY)
        repeat_serve(exchange, &rig, report);
    else if (request->task == TASK_SOAK)
        soaker_serve(exchange, &rig, run_batch, report);
    else if (request->task == TASK_BENCH)
        benched_serve(exchange, &rig, report);
    else if (request->task == TASK_LOAD)
        make_load();
    finish();
}
