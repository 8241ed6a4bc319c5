/* Runs to be made, and the count of how they failed. Nothing here runs anything: see session.h. */
#pragma once

#include "finding/finding.h"

/* The time-out for a hang that has been seen before, on top of what its program's work allows. */
#define KNOWN_HANG_SECONDS 1.5
/* The same for a process that uses no processor time, and so is not compiling a kernel. */
#define DEADLOCK_SECONDS 0.5

/* Runs of one program. It ends at the first limit that it reaches, of which 0 is none, and makes at
 * least one run. */
typedef struct {
    const Program *program; /* legal, with a salt and within the capabilities */
    /* Whether a failure is one that is being looked for; the rest are passed over. May be NULL. */
    bool (*counts)(void *context, const Finding *finding);
    void *context;
    uint64_t runs, failures;
    double seconds;  /* after its first run, which may have to start drivers and compile kernels */
    double deadline; /* by clock_now */
    double timeout;  /* of the watchdog, if it is to be shorter than the session's */
    bool fresh;      /* in a worker that has run nothing else */
    bool trace;      /* print the calls of its first run */
    /* Only the way in which it fails matters, and no verdict rests on it. So a death is not run
     * again to find its step, and a call that sleeps for DEADLOCK_SECONDS has hung. */
    bool is_trial;
    /* If it has a rate: a few rounds show whether this leak is still there, and no step is blamed.
     */
    Growth leak;
} Job;

typedef struct {
    Finding finding; /* the first with its signature */
    uint64_t hits;
} ReplayFailure;

/* Empty when zeroed. A run that has several findings is one failure. */
typedef struct {
    uint64_t runs, failures;
    ReplayFailure *kinds;
    size_t kind_count, kind_capacity;
    Text trace;
    Times times;
} ReplayResult;

/* Whatever makes runs, so that experiments need no driver of their own. */
typedef struct {
    /* As session_run. False ends the work. */
    bool (*run)(void *context, const Job *job, ReplayResult *result);
    void *context;
} JobRunner;

/* Counts a hit, and a failure. */
void replay_count_failure(ReplayResult *result, const Finding *finding);
/* The failure with this signature, or NULL. */
ReplayFailure *replay_find_failure(const ReplayResult *result, const char *signature);
/* The failure that is most surely this bug, or with an empty signature the commonest; or NULL. */
const ReplayFailure *replay_find_bug(const ReplayResult *result, const Finding *bug);
void replay_result_free(ReplayResult *result);
