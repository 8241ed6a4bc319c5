/* Runs one case as a campaign that learns its findings, and works out where each fault was filed.
 */
#pragma once

#include "stress/selftest/cases.h"
#include "stress/selftest/fault_run.h"

typedef enum {
    CASE_RUN_BROKEN, /* by Fencepost's own failure */
    CASE_RUN_PASSED,
    CASE_RUN_FAILED,
    CASE_RUN_UNOBSERVABLE, /* a directed program does not show its fault */
} CaseRunStatus;

/* Plain data. The caller sets the first two. */
typedef struct {
    const Case *which;
    char folder[PATH_MAX]; /* an empty one, for the campaign */
    CaseRunStatus status;
    unsigned mistakes; /* as case_judge */
    double seconds;
    uint64_t runs;
    CaseFinding findings[MAX_CASE_FINDINGS];
    size_t finding_count;
    Error error; /* that broke it */
} CaseRun;

/* The options' known list gains what is learnt, so this wants a process of its own. Their limits
 * are for fuzzing, and leave out the time of learning. */
void case_run_run(CaseRun *case_run, const FaultRunOptions *options);
