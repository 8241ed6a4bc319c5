/* The memory that a supervisor shares with one worker process. It outlives the worker, so what was
 * running can be read after a crash. The worker inherits it, and a socket, as the two descriptors
 * below. To report a finding it fills that in, sends a byte, and waits for one in return. */
#pragma once

#include "runner/ipc/recent_programs.h"
#include "runner/ipc/stack.h"
#include "runner/ipc/tasks.h"

#include <signal.h>

/* Makes the thread that gets it record its stack, and stand still. */
#define STACK_SIGNAL (SIGRTMAX - 3)

enum { IPC_DESCRIPTOR = 3, SOCKET_DESCRIPTOR = 4, PROGRAM_TEXT_SIZE = 256 << 20 };

/* Whether a worker checks that the device works: see runner/health_check.h. */
typedef enum {
    HEALTH_UNWATCHED, /* nobody asks, or that program has never passed and so proves nothing */
    HEALTH_UNTRIED,
    HEALTH_PROVEN, /* it has passed */
} Health;

/* What every task is told. */
typedef struct {
    Task task;
    Selection selection;
    unsigned apis; /* a bit for each, beyond those that the bridges need */
    BridgeSet bridges;
    uint64_t runs; /* stop when this many programs have been counted; 0 for no limit */
    uint64_t seed;
} Request;

/* Counted as each program starts, and kept when a worker is started again. */
typedef struct {
    _Atomic uint64_t programs, steps, steps_checked, handoffs;
    _Atomic uint64_t programs_with[BRIDGE_COUNT];
} Counters;

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): there is one, of many megabytes.
typedef struct {
    uint64_t size; /* of this struct, which tells a worker from another build */
    Request request;
    _Atomic bool stop;
    uint64_t needed_memory;        /* the most of any program so far */
    _Atomic uint64_t memory_limit; /* as it was when the supervisor last looked */

    /* Not a union, so that the other tasks' parts read as zero. Untouched pages cost nothing. */
    ProbeTask probe;
    ReplayTask replay;
    LocateTask locate;
    CampaignTask campaign;
    FuzzTask fuzz;
    SoakTask soak;
    BenchTask bench;

    Breadcrumb breadcrumb;
    Breadcrumb thread_breadcrumbs[MAX_THREADS - 1];
    Counters counters;
    Planted planted;
    Finding finding;
    bool known; /* the supervisor's answer to that finding */
    uint64_t reports;
    _Atomic bool in_program; /* one has begun, and its findings are not all reported */
    /* A failure that the worker is still examining. If it is killed, this is the finding. */
    _Atomic bool holds_finding;
    Finding held_finding;

    bool finished; /* the worker ended of its own accord; or, with `refused`, could not start */
    bool refused;
    bool poisoned; /* it ended because a driver was no longer usable */
    Health health;
    bool checking;      /* the health check is running; this stays set if that ends the worker */
    _Atomic bool ready; /* it has started the drivers, and they work */
    Stack stack;
    Error error;
    StartupError startup_error; /* for which it has refused, if any */
    Description description;

    RecentPrograms recent;
    char frames[PATH_MAX]; /* a file of frames for the program's streams, or empty */
    /* The program in flight, as text; none if the size is 0. */
    uint32_t program_size;
    char program_text[PROGRAM_TEXT_SIZE];
} SharedState;

/* Whether the worker has been told to stop, or has made the runs of its request. */
bool shared_is_over(const SharedState *ipc);

/* Moves the program in flight, if any, to `recent`, and puts this one in its place. */
void shared_put_program(SharedState *ipc, const Program *program);
/* Keeps the first such error. */
void shared_note_unwritten(SharedState *ipc, const Error *error);
/* False if there is none, or a dying driver has damaged it. The caller frees the program.
 */
bool shared_get_program(const SharedState *ipc, Program *program);
/* The breadcrumb of the thread that died, or else of one that is in a call. */
const Breadcrumb *shared_breadcrumb(const SharedState *ipc);
