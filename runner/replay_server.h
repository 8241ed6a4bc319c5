/* The drivers' side of a session: it runs the shared state's program again and again. */
#pragma once

#include "runner/ipc/shared_memory.h"
#include "runner/runner.h"

/* The shared state's program, with its frames. test_case_free frees it. */
TestCase *replay_take_test_case(SharedState *ipc);
/* To be called after each run, even one that ended its worker. */
void replay_start_clock(ReplayTask *replay);
bool replay_is_done(const SharedState *ipc);
/* Does the job, until the runner is poisoned or worn out. `interrupted` may be NULL. */
void replay_run(SharedState *ipc, Runner *runner, FindingHandler *report,
                bool (*interrupted)(void *context), void *context);
/* Serves TASK_REPLAY, until the runner is poisoned or worn out. `report` is given a NULL context.
 */
void replay_serve(SharedState *ipc, Runner *runner, FindingHandler *report);
