/* The model's feedback: numbers that stand for what a plan makes the driver do. Closed drivers give
 * no coverage, so these guide the fuzzer instead. */
#pragma once

#include "oracle/plan.h"

enum { FEATURE_COUNT = 1 << 17 };

/* Sets the counter of each feature of the plan, in an array of FEATURE_COUNT, to 1. Returns the
 * number of hand-offs: passages of an object's contents from one timeline to another. */
size_t features_collect(const Plan *plan, uint8_t *counters);
/* The feature of an outcome other than a pass, named by its signature. */
uint32_t features_outcome(const char *signature);
