/* Runs a program again and again to see whether it leaks, and finds the step or object at fault. */
#pragma once

#include "finding/leak_rate.h"
#include "runner/runner.h"

/* Runs a program once, alone, and says whether it passed. */
typedef bool LeakRound(void *context, TestCase *test);

/* For a test case that has passed. On a leak it fills in the finding. It ends at a round that
 * fails. */
bool leak_check_measure(const Device *device, TestCase *test, LeakRound *round, void *context,
                        Finding *finding);
/* The same in far fewer rounds, for a program that is cut down from one with this leak. The finding
 * blames no step. */
bool leak_check_probe(const Device *device, TestCase *test, Growth sought, LeakRound *round,
                      void *context, Finding *finding);
