/* The drivers' side of a session: it runs the exchange's batch again and again. */
#pragma once

#include "triage/rig.h"

#include <limits.h>

/* The job that a session has posted, and what it gets back. It is part of the exchange. */
typedef struct {
    uint64_t last_run;     /* stop when the tally has this many; 0 for no limit */
    double seconds;        /* or this long after the first run, which then sets the deadline */
    double began;          /* when that run did, by clock_now */
    double deadline;       /* or at this time by clock_now */
    bool trace;            /* print the calls of the first run */
    char frames[PATH_MAX]; /* a file of frames, or empty */
    uint64_t runs_begun;   /* by this process, in all of its jobs */
    bool running;          /* the tally's last run has not ended */
    bool resting;          /* what the worker reports is no finding: it waits for the next job */
    Times times;
} Repeat;

struct Exchange;

/* A program of the exchange's batch, with its frames. trial_free frees it. */
Trial *repeat_take_trial(struct Exchange *exchange, uint32_t lane);
/* To be called after each run, even one that ended its worker. */
void repeat_start_clock(Repeat *repeat);
bool repeat_is_done(const struct Exchange *exchange);
/* Does the job, or as much as the rig is fit for. `interrupted` may be NULL. */
void repeat_run(struct Exchange *exchange, Rig *rig, FindingHandler *report,
                bool (*interrupted)(void *context), void *context);
/* Serves TASK_REPLAY, for as long as the rig is fit. `report` is given a NULL context. */
void repeat_serve(struct Exchange *exchange, Rig *rig, FindingHandler *report);
