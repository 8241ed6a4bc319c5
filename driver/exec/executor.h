/* Runs plans on a device and verifies their results. Between a program's first step and its last,
 * the executor makes no wait or flush that the plan does not hold, except for churn, a breach or a
 * shared object's new storage. */
#pragma once

#include "driver/device/device.h"
#include "driver/exec/times.h"
#include "oracle/explain/explain.h"

typedef enum {
    OUTCOME_PASS,
    OUTCOME_MISMATCH,
    OUTCOME_ERROR,
    OUTCOME_UNJUDGED, /* time ran out */
} Outcome;

typedef struct {
    Outcome outcome;
    Explanation explanation; /* of a mismatch */
    const char
        *faulty_read; /* the call that misread an object which held the right bytes, or NULL */
    Failure failure;  /* of an error */
} Verdict;

typedef struct Run Run;

/* Where a run stops for a debugger, with its objects alive. */
typedef struct {
    uint32_t step;   /* before this one, counted from 1, in every round; or 0 */
    bool at_failure; /* before the tear-down of a run that has failed */
    /* On the thread that stops. `before` is NULL at a failure, which is then the run's verdict. */
    void (*stop)(const Run *run, const Operation *before, const char *handles);
} Stops;

struct Run {
    const Plan *plan; /* within the device's capabilities */
    uint64_t salt;
    bool serial; /* drain and compare everything after each step */
    /* If set, a flag for each object: after a step, a serial run compares only these and the
     * step's. */
    const bool *watched;
    double deadline; /* by clock_now, at which a serial run is left unjudged; 0 for none */
    Verdict verdict;
    Times *times;       /* added to, unless it is NULL */
    const Stops *stops; /* or NULL */
};

typedef struct Executor Executor;

Executor *executor_new(Device *device);
/* A serial run is issued from one thread. After a failure that `accepted_invalid`, the device
 * cannot be used again. */
void executor_run(Executor *executor, Run *run);
/* For an executor that serves one plan, of which plan_is_rerunnable holds. The run is not serial.
 * If it passes, its objects stay for the next, which starts by writing its own data into them. */
void executor_run_and_keep(Executor *executor, Run *run);
bool executor_has_kept(const Executor *executor);
/* Destroys any objects that it has kept, and the executor. */
void executor_free(Executor *executor);
