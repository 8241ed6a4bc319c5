/* Leaves in the shared state how a worker ended: the stack, and whether it was one of the driver's
 * own threads. The call in progress on ours then says nothing about the crash. */
#pragma once

#include "runner/ipc/shared_memory.h"

/* Covers fatal signals, exit(), and the supervisor's STACK_SIGNAL. */
void crash_handler_install(SharedState *ipc);
