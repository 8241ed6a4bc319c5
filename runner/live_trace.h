/* Prints each call as it is made, so that the last line of a run that crashes or hangs names the
 * call that did. */
#pragma once

#include "driver/exec/executor.h"

#include <stdio.h>

typedef struct LiveTrace LiveTrace;

/* For one executor_run of this plan. It takes the place of the dispatcher's interceptor, which it
 * calls. live_trace_end puts that back, and frees the trace. */
LiveTrace *live_trace_begin(Dispatch *dispatch, const Plan *plan, FILE *stream);
void live_trace_end(LiveTrace *trace);
