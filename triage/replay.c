#include "triage/replay.h"

#include "base/memory.h"
#include "triage/autopsy.h"

#include <stdio.h>
#include <string.h>

/* Enough for a race that shows one time in twenty, and short enough to wait for. */
enum { DEFAULT_RUNS = 100, DEFAULT_SECONDS = 3 };

ReplayFailure *replay_find_failure(const ReplayResult *result, const char *signature) {
    for (size_t i = 0; i < result->kind_count; i++)
        if (strcmp(result->kinds[i].finding.signature, signature) == 0)
            return &result->kinds[i];
    return NULL;
}

void replay_count_failure(ReplayResult *result, const Finding *finding) {
    ReplayFailure *kind = replay_find_failure(result, finding->signature);
    if (!kind) {
        RESERVE(result->kinds, result->kind_capacity, result->kind_count + 1);
        kind = &result->kinds[result->kind_count++];
        *kind = (ReplayFailure){*finding};
    }
    kind->hits++;
    result->failures++;
}

/* Follows one worker process to its end. */
static bool follow(Worker *worker, bool until_failure, ReplayResult *result, Problem *problem) {
    Exchange *exchange = worker->exchange;
    for (;;) {
        Finding finding;
        Event event = worker_await(worker);
        if (event == EVENT_FINISHED)
            return !exchange->refused || refuse(problem, 0, "%s", exchange->problem.message);
        if (!autopsy(worker, event, &finding, problem))
            return false;
        replay_count_failure(result, &finding);
        if (event != EVENT_FINDING)
            return true;
        exchange->stop = until_failure;
        worker_resume(worker, false);
    }
}

bool replay(const Program *program, const ReplayOptions *options, ReplayResult *result,
            Problem *problem) {
    Request request = {TASK_REPLAY, options->selection, program_used_apis(program),
                       program_bridges(program),
                       .runs = options->runs ? options->runs : DEFAULT_RUNS};
    for (Platform platform = 0; platform < PLATFORM_COUNT; platform++)
        request.selection.profiles[platform] &= 1U << program->profile;
    Worker worker;
    bool sound = true;
    *result = (ReplayResult){0};
    worker_init(&worker, &request, options->timeout);
    Repeat *repeat = &worker.exchange->repeat;
    repeat->seconds = options->runs ? 0 : DEFAULT_SECONDS;
    repeat->trace = options->trace;
    if (options->frames)
        snprintf(repeat->frames, sizeof repeat->frames, "%s", options->frames);
    exchange_add_program(worker.exchange, program);
    do {
        worker_start(&worker);
        sound = follow(&worker, !options->runs, result, problem);
        if (repeat->trace)
            worker_output(&worker, SIZE_MAX, &result->trace);
        repeat->trace = false;
        result->runs = worker.exchange->tally.programs;
    } while (sound && result->runs < options->runs);
    result->times = repeat->times;
    worker_free(&worker);
    return sound;
}
