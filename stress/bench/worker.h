/* A worker's part in `fencepost bench`. */
#pragma once

#include "runner/ipc/shared_memory.h"
#include "runner/runner.h"

/* From now on the exchange has the processor time of this process, and the part of that which this
 * thread spends outside the drivers. */
void benched_count_own_time(Exchange *exchange);
/* Until it is told to stop, it runs the request's plain loop; or, if the batch has a program,
 * reads, checks, plans and runs that, again and again. */
void benched_serve(Exchange *exchange, Rig *rig, FindingHandler *report);
