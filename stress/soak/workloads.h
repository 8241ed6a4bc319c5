/* The parts of a soak's cycle. A workload is one profile on one bridge, or one of the user's
 * programs, and makes the programs of its turn. These depend only on its seeds and
 * the device, until a finding makes the generator steer. */
#pragma once

#include "base/memory.h"
#include "runner/ipc/shared_memory.h"
#include "runner/runner.h"

typedef struct {
    Workload workload;
    Bridge bridge;
    TestCase *fixed; /* the program of every turn, or NULL if each has new ones */
} SoakWorkload;

typedef LIST(SoakWorkload) SoakWorkloads;

/* A turn that repeats an earlier one has the same choices for its programs, and new salts. */
typedef struct {
    Random programs, salts;
} Seeds;

/* Those that the order asks for and the device can serve. They last as long as the process. */
SoakWorkloads workloads_list(SharedState *ipc, Runner *runner);
/* Stops early if the shared state says so. */
void workloads_take_turn(const SoakWorkload *workload, SharedState *ipc, Runner *runner,
                         Seeds seeds, TestCaseRunner *run);
