/* A worker's part in `fencepost bench`. */
#pragma once

#include "runner/ipc/shared_memory.h"
#include "runner/runner.h"

/* From now on the shared state has the processor time of this process, and the part of that which
 * this thread spends outside the drivers. */
void bench_count_own_time(SharedState *ipc);
/* Until it is told to stop, it runs the request's plain loop; or, if it is given a program,
 * reads, checks, plans and runs that, again and again. */
void bench_worker_serve(SharedState *ipc, Runner *runner, FindingHandler *report);
