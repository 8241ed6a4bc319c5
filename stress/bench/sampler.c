#include "stress/bench/sampler.h"

#include "base/clock.h"
#include "base/status.h"
#include "runner/supervisor/footprint.h"

#include <stdlib.h>
#include <string.h>

#define SAMPLE_SECONDS 0.001
#define WARM_UP_SHARE 0.25

enum { SAMPLES_FOR_A_FOOTPRINT = 8 };

/* A moment at which the count had just risen, so that only whole runs lie between two. */
typedef struct {
    double time;
    uint64_t count;
    double own, all; /* seconds of processor time */
} Mark;

/* The supervisor's time is Fencepost's own too, but for this thread's. */
static Mark mark_now(const Sampler *sampler) {
    const SharedState *ipc = sampler->worker->ipc;
    double ours = clock_read(CLOCK_PROCESS_CPUTIME_ID) - clock_read(CLOCK_THREAD_CPUTIME_ID);
    return (Mark){clock_now(), *sampler->count, ours + (double)ipc->bench.own_nanoseconds * 1e-9,
                  ours + (double)ipc->bench.all_nanoseconds * 1e-9};
}

static void note_spot(Pace *pace, const Breadcrumb *breadcrumb) {
    Hotspot now = {breadcrumb->place.phase % PHASE_COUNT};
    if (breadcrumb->in_call)
        memcpy(now.call, breadcrumb->call, sizeof now.call - 1);
    Hotspot *spot = pace->spots;
    while (spot < pace->spots + pace->spot_count &&
           (spot->phase != now.phase || strcmp(spot->call, now.call) != 0))
        spot++;
    pace->samples++;
    if (spot == pace->spots + MAX_SPOTS)
        return;
    if (spot == pace->spots + pace->spot_count)
        pace->spots[pace->spot_count++] = now;
    spot->samples++;
}

static void *watch(void *argument) {
    Sampler *sampler = argument;
    Pace *pace = &sampler->pace;
    Mark first = {0};
    Mark start = {0};
    Mark last = {0};
    for (uint64_t turn = 0; !sampler->is_done; turn++, clock_sleep(SAMPLE_SECONDS)) {
        if (turn % SAMPLES_FOR_A_FOOTPRINT == 0) {
            uint64_t memory = footprint_of(sampler->worker->pid);
            pace->peak_memory = MAX(pace->peak_memory, memory);
        }
        if (start.count)
            note_spot(pace, &sampler->worker->ipc->breadcrumb);
        if (*sampler->count == last.count)
            continue;
        last = mark_now(sampler);
        if (!first.count) {
            first = last;
        } else if (!start.count) {
            if (last.time - first.time >= WARM_UP_SHARE * sampler->seconds)
                start = last;
        } else if (last.time - start.time >= sampler->seconds) {
            pace->rate = (double)(last.count - start.count) / (last.time - start.time);
            pace->own_share = (last.own - start.own) / (last.all - start.all);
            sampler->is_done = true;
        }
    }
    return NULL;
}

void sampler_start(Sampler *sampler) {
    if (pthread_create(&sampler->thread, NULL, watch, sampler) != 0)
        fatal("cannot start the thread that samples the worker");
}

static int compare_spots(const void *left, const void *right) {
    uint64_t first = ((const Hotspot *)left)->samples;
    uint64_t second = ((const Hotspot *)right)->samples;
    return (first < second) - (first > second);
}

Pace sampler_finish(Sampler *sampler) {
    Pace *pace = &sampler->pace;
    sampler->is_done = true;
    pthread_join(sampler->thread, NULL);
    qsort(pace->spots, pace->spot_count, sizeof *pace->spots, compare_spots);
    return *pace;
}
