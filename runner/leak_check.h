/* Runs a program again and again to see whether it leaks, and finds the step or object at fault. */
#pragma once

#include "finding/leak_rate.h"
#include "runner/runner.h"

/* Runs a program once, alone, and says whether it passed. */
typedef bool LeakRound(void *context, TestCase *trial);

/* For a trial that has passed. On a leak it fills in the finding. It ends at a round that fails. */
bool leaks_measure(const Device *device, TestCase *trial, LeakRound *round, void *context,
                   Finding *finding);
