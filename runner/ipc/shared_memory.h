/* The memory that a supervisor shares with one worker process. It outlives the worker, so what was
 * running can be read after a crash. The worker inherits it, and a socket, as the two descriptors
 * below. To report a finding it fills that in, sends a byte, and waits for one in return. */
#pragma once

#include "driver/baseline/loops.h"
#include "driver/device/startup.h"
#include "driver/dispatch/call_counts.h"
#include "finding/finding.h"
#include "generator/coverage/features.h"
#include "generator/coverage/sync_matrix.h"
#include "runner/ipc/guidance.h"
#include "runner/ipc/leak_budget.h"
#include "runner/ipc/planting.h"
#include "runner/ipc/recent_programs.h"
#include "runner/ipc/soak_state.h"
#include "runner/ipc/stack.h"

#include <limits.h>
#include <signal.h>

/* Makes the thread that gets it record its stack, and stand still. */
#define STACK_SIGNAL (SIGRTMAX - 3)

enum {
    IPC_DESCRIPTOR = 3,
    SOCKET_DESCRIPTOR = 4,
    BATCH_TEXT_SIZE = 256 << 20,
    INPUT_BITS = 1 << 24
};

typedef enum {
    TASK_LIST,   /* one API's devices */
    TASK_PROBE,  /* open the drivers, share one object, and describe them */
    TASK_REPLAY, /* run the batch's one program again and again */
    TASK_LOCATE, /* run each program of the batch alone and serially, until one has an error */
    TASK_FUZZ,
    TASK_SOAK,
    TASK_BENCH,
    TASK_LOAD, /* draw until it is killed, counting the draws as programs */
} Task;

/* Whether a worker checks that the device works: see runner/health_check.h. */
typedef enum {
    HEALTH_UNWATCHED, /* nobody asks, or that program has never passed and so proves nothing */
    HEALTH_UNTRIED,
    HEALTH_PROVEN, /* it has passed */
} Health;

/* The job that a session has posted, and what it gets back. */
typedef struct {
    uint64_t last_run;     /* stop when the counters has this many; 0 for no limit */
    double seconds;        /* or this long after the first run, which then sets the deadline */
    double began;          /* when that run did, by clock_now */
    double deadline;       /* or at this time by clock_now */
    bool trace;            /* print the calls of the first run */
    char frames[PATH_MAX]; /* a file of frames, or empty */
    uint64_t runs_begun;   /* by this process, in all of its jobs */
    bool running;          /* the counters's last run has not ended */
    bool resting;          /* what the worker reports is no finding: it waits for the next job */
    Times times;
} Repeat;

typedef struct {
    Task task;
    Selection selection;
    unsigned apis; /* a bit for each, beyond those that the bridges need */
    BridgeSet bridges;
    uint64_t runs; /* stop when the counters has this many programs; 0 for no limit */
    uint64_t seed;
    uint32_t lanes;
    bool blind;            /* generate every program afresh */
    bool runs_corpus;      /* or only read it, as when another worker runs it */
    char corpus[PATH_MAX]; /* or empty, to keep it in memory */
    char workspace[PATH_MAX], journal[PATH_MAX]; /* with a corpus: see those headers */
    bool as_written;                             /* TASK_LOCATE keeps each program's check mode */
    bool halts_over_limit;                       /* and checks its memory after every call */
    Planting planting;
    SoakOrder soak;
    PlainLoop plain;
    bool counts_own_time;
} Request;

/* Counted as each program starts, and kept when a worker is started again. */
typedef struct {
    _Atomic uint64_t programs, steps, steps_checked, handoffs;
    _Atomic uint64_t programs_with[BRIDGE_COUNT];
} Counters;

typedef struct {
    uint64_t size; /* of this struct, which tells a worker from another build */
    Request request;
    Repeat repeat;
    _Atomic bool stop;
    _Atomic bool rest, resting; /* a fuzzing worker is asked to wait between programs, and does */
    uint64_t needed_memory;     /* the most of any program so far */
    _Atomic uint64_t memory_limit; /* as it was when the supervisor last looked */

    Breadcrumb breadcrumb;
    Breadcrumb thread_breadcrumbs[MAX_THREADS - 1];
    Counters counters;
    uint8_t features[FEATURE_COUNT]; /* how many programs have had each, up to 255 */
    uint8_t
        inputs_run[INPUT_BITS / 8]; /* a bit for each hash, so a restart goes on with the corpus */
    CallCounts calls;
    _Atomic uint64_t own_nanoseconds, all_nanoseconds; /* see stress/bench/worker.h */
    Combinations combinations;
    Guidance guidance;
    LeakBudget leak_budget;
    Planted planted;
    SoakState soak_state;
    Finding finding;
    bool known; /* the supervisor's answer to it */
    uint64_t reports;
    _Atomic bool in_batch; /* its programs have begun, and their findings are not all reported */
    /* A failure that it is still looking into. If it is killed, this is the finding. */
    _Atomic bool holds_finding;
    Finding held_finding;
    /* The same for the leak that a soak would report if it ended now. */
    _Atomic bool holds_leak;
    Finding held_leak;

    bool finished; /* the worker ended of its own accord; or, with `refused`, could not start */
    bool refused;
    bool poisoned; /* it ended because a driver was no longer usable */
    Health health;
    bool checking;          /* its health; this stays set if that ends it */
    _Atomic bool ready;     /* it has started the drivers, and they work */
    _Atomic bool unwritten; /* it could not write a file, for this reason: */
    Error unwritten_error;
    Stack stack;
    Error error;
    StartupError startup_error; /* for which it has refused, if any */
    StartupLog startup_log;     /* of TASK_PROBE */
    Listing listing;
    Description description;

    RecentPrograms past;
    /* The programs in flight, as text. */
    uint32_t batch_count;
    uint32_t batch_ends[MAX_LANES];
    char batch_text[BATCH_TEXT_SIZE];
} SharedState;

/* Whether the worker has been told to stop, or has made the runs of its request. */
bool shared_is_over(const SharedState *ipc);

void shared_add_program(SharedState *ipc, const Program *program);
/* Moves the batch's programs to the past, and puts this one in their place. */
void shared_begin_batch(SharedState *ipc, const Program *first);
/* Keeps the first such problem. */
void shared_note_unwritten(SharedState *ipc, const Error *error);
/* False if there is no such lane, or a dying driver has damaged it. The caller frees the program.
 */
bool shared_get_program(const SharedState *ipc, uint32_t lane, Program *program);
/* The breadcrumb of the thread that died, or else of one that is in a call. */
const Breadcrumb *shared_breadcrumb(const SharedState *ipc);
