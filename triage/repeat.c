#include "triage/repeat.h"

#include "base/clock.h"
#include "base/random.h"
#include "base/status.h"
#include "driver/trace.h"
#include "triage/exchange.h"
#include "triage/frame_file.h"

#include <stdio.h>
#include <stdlib.h>

Trial *repeat_take_trial(Exchange *exchange, uint32_t lane) {
    Program program;
    if (!exchange_get_program(exchange, lane, &program))
        fatal("the supervisor sent a damaged program");
    const char *frames = exchange->repeat.frames;
    if (*frames && !frame_file_attach(frames, &program, &exchange->problem))
        fatal("%s: %s", frames, exchange->problem.message);
    return trial_new(&program);
}

static void print_trace(Rig *rig, const Plan *plan) {
    Text text = {0};
    trace_print(rig->door.record, plan, &text);
    fputs(text_string(&text), stdout);
    fflush(stdout);
    text_free(&text);
    free(rig->door.record->passages);
    rig->door.record = NULL;
}

static bool should_stop(const Exchange *exchange, const Rig *rig) {
    return exchange->stop || rig->poisoned ||
           (exchange->request.runs && exchange->tally.programs >= exchange->request.runs);
}

void repeat_serve(Exchange *exchange, Rig *rig, FindingHandler *report) {
    Repeat *repeat = &exchange->repeat;
    Trial *trial = repeat_take_trial(exchange, 0);
    Record record = {0};
    uint64_t salt = trial->program.salt;
    double deadline = 0;
    rig->times = &repeat->times;
    rig->door.record = repeat->trace ? &record : NULL;
    while (!should_stop(exchange, rig) && (deadline == 0 || clock_now() < deadline)) {
        /* Every other run has new data, so that one run's leftovers cannot pass in the next. */
        uint64_t run = exchange->tally.programs++;
        trial->program.salt = run % 2 ? random_mix(salt, run) : salt;
        rig_run(rig, &trial, 1, report, NULL);
        if (rig->door.record)
            print_trace(rig, &trial->plan);
        if (deadline == 0 && repeat->seconds > 0)
            deadline = clock_now() + repeat->seconds;
    }
    rig->door.record = NULL;
    trial_free(trial);
}
