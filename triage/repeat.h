/* The worker's side of a replay: it runs one program again and again. */
#pragma once

#include "triage/rig.h"

#include <limits.h>

/* What a replay asks for beyond the Request, and what it gets back. It is part of the exchange. */
typedef struct {
    double seconds;        /* stop this long after the first run; 0 for no limit */
    bool trace;            /* print the calls of the first run */
    char frames[PATH_MAX]; /* a file of frames, or empty */
    Times times;
} Repeat;

struct Exchange;

/* A program of the exchange's batch, with its frames. trial_free frees it. */
Trial *repeat_take_trial(struct Exchange *exchange, uint32_t lane);
/* Serves TASK_REPLAY. `report` is given a NULL context. */
void repeat_serve(struct Exchange *exchange, Rig *rig, FindingHandler *report);
