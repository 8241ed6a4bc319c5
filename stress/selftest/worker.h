/* A worker's part in the self-test. Unless its request asks for that, these do nothing. */
#pragma once

#include "runner/ipc/shared_memory.h"
#include "runner/runner.h"

/* Plants the faults of the request's selection, whatever the task. */
void selftest_worker_plant(SharedState *ipc, Runner *runner);
/* Tries the directed program, and starts the clock. True if the worker is then to
 * fuzz; false if it has given `run` the scenarios instead, or cannot go on. */
bool selftest_worker_begin(SharedState *ipc, Runner *runner, TestCaseRunner *run);
/* Removes from a program what the technique disables. Returns the test case that replaces it. */
TestCase *selftest_worker_adapt(TestCase *test);
