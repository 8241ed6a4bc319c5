/* A worker's part in a soak: it gives the workloads their turns, cycle after cycle, and watches the
 * process for leaks and for their pace. */
#pragma once

#include "stress/soak/workloads.h"

/* Returns when it is told to stop, or has reported a leak. `report` is given a NULL context. */
void soak_worker_serve(SharedState *ipc, Runner *runner, TestCaseRunner *run,
                       FindingHandler *report);
