/* The drivers' side of a session: it runs the exchange's batch again and again. */
#pragma once

#include "runner/ipc/shared_memory.h"
#include "runner/runner.h"

/* A program of the exchange's batch, with its frames. trial_free frees it. */
Trial *repeat_take_trial(Exchange *exchange, uint32_t lane);
/* To be called after each run, even one that ended its worker. */
void repeat_start_clock(Repeat *repeat);
bool repeat_is_done(const Exchange *exchange);
/* Does the job, or as much as the rig is fit for. `interrupted` may be NULL. */
void repeat_run(Exchange *exchange, Rig *rig, FindingHandler *report,
                bool (*interrupted)(void *context), void *context);
/* Serves TASK_REPLAY, for as long as the rig is fit. `report` is given a NULL context. */
void repeat_serve(Exchange *exchange, Rig *rig, FindingHandler *report);
