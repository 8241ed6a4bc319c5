/* Where a worker is and what it is calling, kept in memory that a supervisor can still read after
 * the worker has crashed or hung. One thread writes it. */
#pragma once

#include "driver/dispatch/startup_trial.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

enum { CALL_NAME_SIZE = 48 };

typedef enum {
    PHASE_IDLE, /* no program is running */
    PHASE_OPEN,
    PHASE_SETUP,
    PHASE_STEPS,
    PHASE_DRAIN,
    PHASE_COMPARE,
    PHASE_TEARDOWN,
    PHASE_COUNT
} Phase;

typedef struct {
    Phase phase;
    uint32_t operation; /* that is being issued, or waited for alone; else NO_STEP */
} Place;

typedef struct {
    _Atomic uint64_t progress;  /* grows with every call */
    _Atomic uint32_t allowance; /* seconds that the work in hand may rightly take */
    Place place;
    StartupTrial trial;     /* in progress, in PHASE_OPEN */
    int thread;             /* the system's number for it, where it is not the first */
    _Atomic bool busy;      /* the phase is not PHASE_IDLE */
    bool serial;            /* the program is running with a wait after every step */
    bool crashed;           /* a fatal signal came on that thread */
    bool crashed_elsewhere; /* one came on a thread that has no breadcrumb */
    bool in_call;
    char call[CALL_NAME_SIZE]; /* the last one entered */
} Breadcrumb;
