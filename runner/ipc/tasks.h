/* What a worker can be asked to do, and each task's part of the shared state. In each struct the
 * supervisor's orders come first, and after a blank line what the worker writes. */
#pragma once

#include "driver/baseline/loops.h"
#include "driver/device/startup.h"
#include "driver/dispatch/call_counts.h"
#include "generator/coverage/features.h"
#include "generator/coverage/sync_matrix.h"
#include "runner/ipc/guidance.h"
#include "runner/ipc/leak_budget.h"
#include "runner/ipc/planting.h"
#include "runner/ipc/soak_task.h"
#include "runner/ipc/time_shares.h"

#include <limits.h>

enum { INPUT_BITS = 1 << 24 };

typedef enum {
    TASK_LIST,   /* one API's devices */
    TASK_PROBE,  /* open the drivers, share one object, and describe them */
    TASK_REPLAY, /* run the program in flight again and again */
    TASK_LOCATE, /* run the program in flight once, serially */
    TASK_FUZZ,
    TASK_SOAK,
    TASK_BENCH,
    TASK_LOAD, /* draw until it is killed, counting the draws as programs */
} Task;

/* TASK_LIST fills in the first, and TASK_PROBE the second. */
typedef struct {
    Listing listing;
    StartupLog startup_log;
} ProbeTask;

typedef struct {
    uint64_t last_run; /* stop when this many programs have been counted; 0 for no limit */
    double seconds;    /* or this long after the first run, which then sets the deadline */
    double deadline;   /* or at this time by clock_now */
    bool trace;        /* print the calls of the first run */
    Growth leak;       /* as in Job */

    double began;        /* when the first run did, by clock_now */
    uint64_t runs_begun; /* by this process, in all of its jobs */
    bool running;        /* the run that was last counted has not ended */
    bool resting;        /* what the worker reports is no finding: it waits for the next job */
    Times times;
} ReplayTask;

typedef struct {
    bool as_written;       /* keep the program's check mode */
    bool halts_over_limit; /* check the memory limit after every call */
} LocateTask;

/* What TASK_FUZZ and TASK_SOAK have in common. */
typedef struct {
    uint32_t lanes;                              /* the most chains in a wide program */
    char workspace[PATH_MAX], journal[PATH_MAX]; /* empty if the campaign keeps no files */
    Guidance guidance;

    uint8_t features[FEATURE_COUNT]; /* how many programs have had each, up to 255 */
    CallCounts calls;
    Combinations combinations;
    _Atomic bool unwritten; /* a file could not be written, for this reason: */
    Error unwritten_error;
} CampaignTask;

typedef struct {
    bool blind;            /* generate every program afresh */
    bool runs_corpus;      /* or only read it, as when another worker runs it */
    char corpus[PATH_MAX]; /* or empty, to keep it in memory */
    Planting planting;
    uint8_t inputs_run[INPUT_BITS / 8]; /* a bit for each hash, so that a restart skips them */
    _Atomic uint64_t deferred_files;    /* of the corpus, which have yet to run */
    TimeShares shares;
    LeakBudget leak_budget;
} FuzzTask;

typedef struct {
    PlainLoop plain;      /* what TASK_BENCH runs if it is given no program */
    bool counts_own_time; /* in any task: see stress/bench/worker.h */

    _Atomic uint64_t own_nanoseconds, all_nanoseconds;
} BenchTask;
