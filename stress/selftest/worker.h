/* A worker's part in the self-test. Unless its request asks for that, these do nothing. */
#pragma once

#include "runner/ipc/shared_memory.h"
#include "runner/runner.h"

/* Plants the fault, tries its directed program, and starts the clock. True if the worker is then to
 * fuzz; false if it has given `run` the scenarios instead, or cannot go on. */
bool planted_begin(SharedState *ipc, Runner *runner, void (*run)(TestCase **trials, size_t count));
/* Takes from a program what the technique goes without. Returns the trial that replaces it. */
TestCase *planted_adapt(TestCase *trial);
/* Before each batch. */
void planted_watch(TestCase *const *trials, size_t count);
