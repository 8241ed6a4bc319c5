#include "runner/replay_server.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/random.h"
#include "base/status.h"
#include "runner/frame_file.h"
#include "runner/ipc/shared_memory.h"

Trial *repeat_take_trial(Exchange *exchange, uint32_t lane) {
    Program program;
    if (!exchange_get_program(exchange, lane, &program))
        fatal("the supervisor sent a damaged program");
    const char *frames = exchange->repeat.frames;
    if (*frames && !frame_file_attach(frames, &program, &exchange->problem))
        fatal("%s: %s", frames, exchange->problem.message);
    return trial_new(&program);
}

/* What compiling kernels may take. A first run that takes longer is itself long, and counts. */
#define WARM_UP_SECONDS 5.0

void repeat_start_clock(Repeat *repeat) {
    double deadline = MIN(clock_now(), repeat->began + WARM_UP_SECONDS) + repeat->seconds;
    if (repeat->seconds > 0 && (repeat->deadline == 0 || deadline < repeat->deadline))
        repeat->deadline = deadline;
    repeat->seconds = 0;
}

bool repeat_is_done(const Exchange *exchange) {
    const Repeat *repeat = &exchange->repeat;
    return exchange->stop || (repeat->last_run && exchange->tally.programs >= repeat->last_run) ||
           (repeat->deadline > 0 && clock_now() >= repeat->deadline);
}

/* Objects that are to be kept are used once beforehand, so that every run meets used ones. */
static void run_once(Rig *rig, Trial **trials, size_t count, FindingHandler *report,
                     void *context) {
    Program *first = &trials[0]->program;
    if (trial_awaits_objects(trials[0])) {
        first->salt = ~first->salt;
        rig_run(rig, trials, count, report, context);
        first->salt = ~first->salt;
    }
    if (!trial_awaits_objects(trials[0]))
        rig_run(rig, trials, count, report, context);
}

void repeat_run(Exchange *exchange, Rig *rig, FindingHandler *report,
                bool (*interrupted)(void *context), void *context) {
    Repeat *repeat = &exchange->repeat;
    size_t count = exchange->batch_count;
    Trial *trials[MAX_LANES] = {0};
    uint64_t salts[MAX_LANES];
    for (uint32_t lane = 0; lane < count; lane++) {
        trials[lane] = repeat_take_trial(exchange, lane);
        salts[lane] = trials[lane]->program.salt;
    }
    if (count == 1 && trials[0]->program.keeps_objects)
        rig_keep_objects(rig, trials[0]);
    repeat->began = clock_now();
    rig->times = &repeat->times;
    rig->tracing = repeat->trace;
    for (bool goes_on = count; goes_on;) {
        /* Every other run has new data, so that one run's leftovers cannot pass in the next. */
        uint64_t run = exchange->tally.programs++;
        for (size_t lane = 0; lane < count; lane++)
            trials[lane]->program.salt = run % 2 ? random_mix(salts[lane], run) : salts[lane];
        repeat->runs_begun++;
        repeat->running = true;
        run_once(rig, trials, count, report, context);
        repeat->running = rig->tracing = false;
        repeat_start_clock(repeat);
        /* A process of its own can be replaced, and the user's cannot. */
        goes_on = !repeat_is_done(exchange) && !rig->poisoned &&
                  !(interrupted ? interrupted(context) : rig_is_worn_out(rig));
    }
    rig->times = NULL;
    while (count)
        trial_free(trials[--count]);
}

void repeat_serve(Exchange *exchange, Rig *rig, FindingHandler *report) {
    for (;;) {
        repeat_run(exchange, rig, report, NULL, NULL);
        if (rig->poisoned || rig_is_worn_out(rig))
            return;
        exchange->repeat.resting = true;
        report(NULL, &(Finding){0});
    }
}
