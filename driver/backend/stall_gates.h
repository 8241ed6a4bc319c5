/* Times stalls. A stall puts a closed gate on its timeline; a thread of ours opens each gate when
 * its time has passed, whatever the issuing threads are waiting for, so a stall cannot deadlock.
 * There is one set of gates in a process, and any thread may call any of these. */
#pragma once

#include "driver/dispatch/dispatch.h"

typedef uintptr_t Gate;

/* Runs on the gates' thread, with that thread's dispatcher. */
typedef void GateOpener(Dispatch *dispatch, void *handle);

/* `consumer` is the operation that should be held back, or NO_STEP. `open` may be NULL. */
Gate stall_gates_close(uint32_t microseconds, uint32_t consumer, GateOpener *open, void *handle);
/* Restarts the clock of each gate whose consumer is this operation or a later one, so that a slow
 * host does not use up the stall before the consumer has been issued. */
void stall_gates_extend(uint32_t operation);
/* Blocks until the gate is open. */
void stall_gates_await(Gate gate);
/* Blocks until all are open. If opening one failed, `dispatch` fails in the same way. */
void stall_gates_settle(Dispatch *dispatch);
