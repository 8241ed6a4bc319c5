/* Issues a lane's operations from the host threads that its program names. The calling thread is
 * thread 0; the others start on first use, and last as long as the process. Private to driver/. */
#pragma once

#include "driver/backend/backend.h"
#include "driver/exec/executor.h"

/* Returns when every operation has been issued, or one has failed, which fails the lane's
 * dispatcher. Each thread has a dispatcher of its own, with the same interceptor. Their records are
 * merged. */
void threads_issue(Lane *lane, const Run *run);
