#include "fuzzers/minimize_crash.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/status.h"
#include "finding/way.h"
#include "fuzzers/mutator.h"
#include "program/print.h"
#include "runner/supervisor/supervisor.h"
#include "triage/minimize/passes.h"
#include "triage/trigger/recognize.h"

#include <unistd.h>

/* libFuzzer then checks the result, which must fail within REPLAY_RUNS even if it is a race. */
enum { CANDIDATE_RUNS = REPLAY_RUNS / 5 };

/* A fork reads its own copy. */
static struct {
    const TargetFlags *flags;
    const Discovery *discovery;
    KnownList *known;
    double start;
    long candidates, accepted;
    Finding bug;
    TestCase *trial; /* that the next fork runs, so many times, and perhaps with a wait after every
                     step */
    unsigned runs;
    bool is_serial;
    Runner runner;
} search;

static _Noreturn void finish(SharedState *ipc) {
    ipc->finished = true;
    _exit(STATUS_CLEAN);
}

/* Ends the fork where the target would end. */
static void report(void *context, const Finding *finding) {
    SharedState *ipc = context;
    Finding copy = *finding;
    Recognizer recognizer = {search.known, &search.runner.device.description,
                             runner_job_runner(&search.runner)};
    if (!search.runner.poisoned && recognize(&recognizer, &search.trial->program, &copy, NULL))
        return;
    ipc->finding = *finding;
    finish(ipc);
}

static void serve(SharedState *ipc) {
    const Capabilities *found = &search.discovery->description.capabilities;
    Finding unused;
    ipc->refused =
        !runner_open(&search.runner, &ipc->breadcrumb, &search.discovery->selection,
                     capabilities_apis(found, ALL_BRIDGES), found->bridges, NULL, &ipc->error);
    search.runner.dispatch.thread_breadcrumbs = ipc->thread_breadcrumbs;
    if (!ipc->refused && search.is_serial)
        runner_isolate(&search.runner, search.trial, &unused);
    for (unsigned run = 0; !ipc->refused && !search.is_serial && run < search.runs; run++)
        runner_run(&search.runner, search.trial, report, ipc);
    finish(ipc);
}

/* The finding changes only if the fork fails. */
static Event run_fork(bool is_serial, Finding *finding) {
    Worker worker;
    search.is_serial = is_serial;
    worker_init(&worker, &(Request){0}, DEFAULT_TIMEOUT_SECONDS);
    worker.serve = serve;
    SharedState *ipc = worker.ipc;
    /* The memory limit follows from the program. */
    shared_put_program(ipc, &search.trial->program);
    worker_start(&worker);
    Event event = worker_await(&worker);
    if (ipc->refused)
        fatal("%s", ipc->error.message);
    if (event != EVENT_FINISHED)
        finding_from_breadcrumb(finding, event == EVENT_HUNG ? FINDING_HANG : FINDING_CRASH,
                                event == EVENT_HUNG ? "timeout" : worker.ending,
                                shared_breadcrumb(ipc), &search.trial->plan);
    else if (*ipc->finding.signature)
        *finding = ipc->finding;
    worker_free(&worker);
    return event;
}

static bool fails(const Program *program, unsigned runs, Finding *finding) {
    Program copy;
    program_copy(&copy, program);
    search.trial = test_case_new(&copy);
    search.runs = runs;
    *finding = (Finding){0};
    /* A driver works in the background, so only a serial run tells which call a crash comes of. */
    if (!known_find_fatal(search.known, program, &search.discovery->description) &&
        run_fork(false, finding) == EVENT_DIED)
        run_fork(true, finding);
    test_case_free(search.trial);
    return *finding->signature;
}

static ShrinkAnswer test(void *context __attribute__((unused)), const Program *candidate) {
    const TargetFlags *flags = search.flags;
    Finding finding;
    if ((flags->runs > 0 && search.candidates++ >= flags->runs) ||
        (flags->seconds > 0 && clock_now() - search.start > (double)flags->seconds))
        return SHRINK_STOP;
    if (!fails(candidate, CANDIDATE_RUNS, &finding) || !finding_may_be(&finding, &search.bug))
        return SHRINK_REFUSE;
    search.accepted++;
    return SHRINK_ACCEPT;
}

static int save(const Program *program) {
    const char *path = search.flags->minimized_crash;
    Error error;
    Text text = {0};
    print_program(program, &text);
    if (!file_write(path, text.bytes, &error))
        fatal("%s: %s", path, error.message);
    text_free(&text);
    fprintf(stderr, "fencepost: %s still shows in %zu step%s\nTest unit written to %s\n",
            search.bug.signature, program->step_count, plural(program->step_count), path);
    return search.flags->crash_status;
}

int minimize_crash(const TargetFlags *flags, const Discovery *discovery, KnownList *known) {
    const char *path = flags->crash_to_minimize;
    Error error;
    Text bytes = {0};
    search.flags = flags;
    search.discovery = discovery;
    search.known = known;
    search.start = clock_now();
    TestCase *trial = file_read(path, MAX_TEXT_SIZE, &bytes, &error)
                          ? mutator_decode((const uint8_t *)text_string(&bytes), bytes.size, &error)
                          : NULL;
    text_free(&bytes);
    if (!trial) {
        error_report(&error, path);
        return EXIT_CANNOT_START;
    }
    Program program;
    program_copy(&program, &trial->program);
    test_case_free(trial);
    if (fails(&program, REPLAY_RUNS, &search.bug))
        shrink(&program,
               &(ShrinkOptions){test,
                                NULL,
                                &discovery->description.capabilities,
                                {search.bug.step, search.bug.other_step, search.bug.wait_step}});
    else
        fprintf(stderr, "fencepost: %s did not fail again in %d runs\n", path, REPLAY_RUNS);
    int status = search.accepted ? save(&program) : 0;
    program_free(&program);
    return status;
}
