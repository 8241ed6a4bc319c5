#include "runner/replay_server.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/random.h"
#include "base/status.h"
#include "runner/frame_file.h"
#include "runner/ipc/shared_memory.h"

TestCase *replay_take_test_case(SharedState *ipc) {
    Program program;
    if (!shared_get_program(ipc, &program))
        fatal("the supervisor sent a damaged program");
    const char *frames = ipc->frames;
    if (*frames && !frame_file_attach(frames, &program, &ipc->error))
        fatal("%s: %s", frames, ipc->error.message);
    return test_case_new(&program);
}

/* What compiling kernels may take. A first run that takes longer is itself long, and counts. */
#define WARM_UP_SECONDS 5.0

void replay_start_clock(ReplayTask *replay) {
    double deadline = MIN(clock_now(), replay->began + WARM_UP_SECONDS) + replay->seconds;
    if (replay->seconds > 0 && (replay->deadline == 0 || deadline < replay->deadline))
        replay->deadline = deadline;
    replay->seconds = 0;
}

bool replay_is_done(const SharedState *ipc) {
    const ReplayTask *replay = &ipc->replay;
    return ipc->stop || (replay->last_run && ipc->counters.programs >= replay->last_run) ||
           (replay->deadline > 0 && clock_now() >= replay->deadline);
}

/* Objects that are to be kept are used once beforehand, so that every run meets used ones. */
static void run_once(Runner *runner, TestCase *test, FindingHandler *report, void *context) {
    Program *program = &test->program;
    if (test_case_awaits_objects(test)) {
        program->salt = ~program->salt;
        runner_run(runner, test, report, context);
        program->salt = ~program->salt;
    }
    if (!test_case_awaits_objects(test))
        runner_run(runner, test, report, context);
}

void replay_run(SharedState *ipc, Runner *runner, FindingHandler *report,
                bool (*interrupted)(void *context), void *context) {
    ReplayTask *replay = &ipc->replay;
    if (!ipc->program_size)
        return;
    TestCase *test = replay_take_test_case(ipc);
    uint64_t salt = test->program.salt;
    if (test->program.keeps_objects)
        runner_keep_objects(runner, test);
    replay->began = clock_now();
    runner->times = &replay->times;
    runner->tracing = replay->trace;
    runner->sought_leak = replay->leak;
    for (bool goes_on = true; goes_on;) {
        /* Every other run has new data, so that one run's leftovers cannot pass in the next. */
        uint64_t run = ipc->counters.programs++;
        test->program.salt = run % 2 ? random_mix(salt, run) : salt;
        replay->runs_begun++;
        replay->running = true;
        run_once(runner, test, report, context);
        replay->running = runner->tracing = false;
        replay_start_clock(replay);
        /* A worn-out worker can be replaced, and the process of --in-process cannot. */
        goes_on = !replay_is_done(ipc) && !runner->poisoned &&
                  !(interrupted ? interrupted(context) : runner_is_worn_out(runner));
    }
    runner->times = NULL;
    test_case_free(test);
}

void replay_serve(SharedState *ipc, Runner *runner, FindingHandler *report) {
    for (;;) {
        replay_run(ipc, runner, report, NULL, NULL);
        if (runner->poisoned || runner_is_worn_out(runner))
            return;
        ipc->replay.resting = true;
        report(NULL, &(Finding){0});
    }
}
