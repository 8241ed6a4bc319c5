/* The discovery's tasks, as the throw-away process performs them. */
#pragma once

#include "runner/ipc/shared_memory.h"

/* For TASK_LIST and TASK_PROBE. It ends the process. */
_Noreturn void probe_serve(SharedState *ipc);
