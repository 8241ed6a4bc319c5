/* Watches a worker from a thread of the supervisor, about a thousand times a second: how fast it
 * goes once it has warmed up, the most memory that it holds, and where its time goes. */
#pragma once

#include "base/memory.h"
#include "runner/supervisor/supervisor.h"

#include <pthread.h>

enum { MAX_SPOTS = 256 };

/* A phase of the worker's, with the driver call that it was in; or none, for Fencepost's own code.
 */
typedef struct {
    Phase phase;
    char call[CALL_NAME_SIZE];
    uint64_t samples;
} Hotspot;

typedef struct {
    double rate; /* of the count, each second; 0 if it was stopped too soon */
    uint64_t peak_memory;
    double own_share;         /* of processor time, if the worker counts that */
    Hotspot spots[MAX_SPOTS]; /* the commonest first */
    size_t spot_count;
    uint64_t samples;
} Pace;

/* The caller sets the first three, and zeroes the rest. */
typedef struct {
    const Worker *worker;
    const _Atomic uint64_t *count; /* in its shared state */
    double seconds;                /* to measure for, after a quarter of that to warm up */
    _Atomic bool is_done;
    pthread_t thread;
    Pace pace;
} Sampler;

void sampler_start(Sampler *sampler);
/* Ends it, done or not. */
Pace sampler_finish(Sampler *sampler);
