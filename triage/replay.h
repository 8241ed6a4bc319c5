/* Runs one program again and again in a fresh worker, and counts its failures. */
#pragma once

#include "triage/session.h"

/* Enough for a race that shows one time in twenty, and short enough to wait for. */
enum { REPLAY_DEFAULT_RUNS = 100, REPLAY_DEFAULT_SECONDS = 3 };

typedef struct {
    Selection selection;
    uint64_t runs; /* 0: until it fails, within the defaults above */
    double timeout;
    double seconds; /* a limit on the time after the first run; 0 for none, or the default */
    bool (*interrupted)(void *context); /* as in a Session */
    void *context;
} ReplayOptions;

/* The program is legal, has its salt, and is within the capabilities. False on our own failure.
 * Either way the result is for replay_result_free. */
bool replay(const Program *program, const ReplayOptions *options, ReplayResult *result,
            Problem *problem);
