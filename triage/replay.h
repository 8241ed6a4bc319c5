/* Runs one program again and again in a worker, and counts its failures. */
#pragma once

#include "triage/supervisor.h"

typedef struct {
    Selection selection;
    uint64_t runs; /* 0: until it fails, within a small budget */
    double timeout;
    bool trace;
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
} ReplayResult;

/* The program is legal, has its salt, and is within the capabilities. False on our own failure. */
bool replay(const Program *program, const ReplayOptions *options, ReplayResult *result,
            Problem *problem);
/* The APIs that a program uses, as a bit for each. */
unsigned replay_apis(const Program *program);
