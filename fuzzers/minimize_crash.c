#include "fuzzers/minimize_crash.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/status.h"
#include "finding/dedup.h"
#include "fuzzers/mutator.h"
#include "program/print.h"
#include "runner/supervisor/supervisor.h"
#include "triage/minimize/passes.h"

#include <unistd.h>

/* libFuzzer then checks the result, which must fail within REPLAY_RUNS even if it is a race. */
enum { CANDIDATE_RUNS = REPLAY_RUNS / 5 };

/* A fork reads its own copy. */
static struct {
    const TargetFlags *flags;
    const Survey *survey;
    const KnownList *known;
    double start;
    long candidates, accepted;
    Finding bug;
    Trial *trial; /* that the next fork runs, so many times, and perhaps with a wait after every
                     step */
    unsigned runs;
    bool is_serial;
    Rig rig;
} search;

static _Noreturn void finish(Exchange *exchange) {
    exchange->finished = true;
    _exit(STATUS_CLEAN);
}

/* Ends the fork where the target would end. */
static void report(void *context, const Finding *finding) {
    Exchange *exchange = context;
    if (known_match(search.known, finding, &search.rig.device.description) && !search.rig.poisoned)
        return;
    exchange->finding = *finding;
    finish(exchange);
}

static void serve(Exchange *exchange) {
    const Capabilities *found = &search.survey->description.capabilities;
    Finding unused;
    exchange->refused =
        !rig_open(&search.rig, &exchange->beacon, &search.survey->selection,
                  capabilities_apis(found, ALL_BRIDGES), found->bridges, &exchange->problem);
    search.rig.door.thread_beacons = exchange->thread_beacons;
    if (!exchange->refused && search.is_serial)
        rig_isolate(&search.rig, search.trial, 0, &unused);
    for (unsigned run = 0; !exchange->refused && !search.is_serial && run < search.runs; run++)
        rig_run(&search.rig, &search.trial, 1, report, exchange);
    finish(exchange);
}

/* The finding changes only if the fork fails. */
static Event run_fork(bool is_serial, Finding *finding) {
    Worker worker;
    search.is_serial = is_serial;
    worker_init(&worker, &(Request){0}, DEFAULT_TIMEOUT_SECONDS);
    worker.serve = serve;
    Exchange *exchange = worker.exchange;
    /* The memory limit follows from the program. */
    exchange_add_program(exchange, &search.trial->program);
    worker_start(&worker);
    Event event = worker_await(&worker);
    if (exchange->refused)
        fatal("%s", exchange->problem.message);
    if (event != EVENT_FINISHED)
        finding_from_beacon(finding, event == EVENT_HUNG ? FINDING_HANG : FINDING_CRASH,
                            event == EVENT_HUNG ? "timeout" : worker.ending,
                            exchange_beacon(exchange), &search.trial->plan);
    else if (*exchange->finding.signature)
        *finding = exchange->finding;
    worker_free(&worker);
    return event;
}

static bool fails(const Program *program, unsigned runs, Finding *finding) {
    Program copy;
    program_copy(&copy, program);
    search.trial = trial_new(&copy);
    search.runs = runs;
    *finding = (Finding){0};
    /* A driver works in the background, so only a serial run tells which call a crash comes of. */
    if (!known_find_fatal(search.known, &search.trial->plan, &search.survey->description) &&
        run_fork(false, finding) == EVENT_DIED)
        run_fork(true, finding);
    trial_free(search.trial);
    return *finding->signature;
}

static ShrinkAnswer test(void *context __attribute__((unused)), const Program *candidate) {
    const TargetFlags *flags = search.flags;
    Finding finding;
    if ((flags->runs > 0 && search.candidates++ >= flags->runs) ||
        (flags->seconds > 0 && clock_now() - search.start > (double)flags->seconds))
        return SHRINK_STOP;
    if (!fails(candidate, CANDIDATE_RUNS, &finding) || !finding_could_be(&finding, &search.bug))
        return SHRINK_REFUSE;
    search.accepted++;
    return SHRINK_ACCEPT;
}

static int save(const Program *program) {
    const char *path = search.flags->minimized_crash;
    Problem problem;
    Text text = {0};
    print_program(program, &text);
    if (!file_write(path, text.bytes, &problem))
        fatal("%s: %s", path, problem.message);
    text_free(&text);
    fprintf(stderr, "fencepost: %s still shows in %zu step%s\nTest unit written to %s\n",
            search.bug.signature, program->step_count, plural(program->step_count), path);
    return search.flags->crash_status;
}

int minimize_crash(const TargetFlags *flags, const Survey *survey, const KnownList *known) {
    const char *path = flags->crash_to_minimize;
    Problem problem;
    Text bytes = {0};
    search.flags = flags;
    search.survey = survey;
    search.known = known;
    search.start = clock_now();
    Trial *trial = file_read(path, MAX_TEXT_SIZE, &bytes, &problem)
                       ? hooks_decode((const uint8_t *)text_string(&bytes), bytes.size, &problem)
                       : NULL;
    text_free(&bytes);
    if (!trial) {
        problem_report(&problem, path);
        return EXIT_CANNOT_START;
    }
    Program program;
    program_copy(&program, &trial->program);
    trial_free(trial);
    if (fails(&program, REPLAY_RUNS, &search.bug))
        shrink(&program,
               &(ShrinkOptions){test,
                                NULL,
                                &survey->description.capabilities,
                                {search.bug.step, search.bug.other_step, search.bug.wait_step}});
    else
        fprintf(stderr, "fencepost: %s did not fail again in %d runs\n", path, REPLAY_RUNS);
    int status = search.accepted ? save(&program) : 0;
    program_free(&program);
    return status;
}
