/* Runs one program again and again in a worker, and counts its failures. */
#pragma once

#include "triage/supervisor.h"

typedef struct {
    Selection selection;
    uint64_t runs; /* 0: until it fails, within a small budget */
    double timeout;
    bool trace;
    const char *frames; /* a file of frames, or NULL */
} ReplayOptions;

typedef struct {
    Finding finding; /* the first with its signature */
    uint64_t hits;
} ReplayFailure;

typedef struct {
    uint64_t runs, failures;
    ReplayFailure *kinds; /* the caller frees these, and the trace */
    size_t kind_count, kind_capacity;
    Text trace;
    Times times;
} ReplayResult;

/* The program is legal, has its salt, and is within the capabilities. False on our own failure. */
bool replay(const Program *program, const ReplayOptions *options, ReplayResult *result,
            Problem *problem);
/* For counting the failures of runs that are made elsewhere. */
void replay_count_failure(ReplayResult *result, const Finding *finding);
/* The failure with this signature, or NULL. */
ReplayFailure *replay_find_failure(const ReplayResult *result, const char *signature);
