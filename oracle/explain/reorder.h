/* The explanation of last resort for a race: one timeline fell behind for several operations while
 * the others ran on, so that more than one read or write was out of place. Private to explain.c. */
#pragma once

#include "oracle/explain/explain.h"
#include "oracle/explain/hypothesis.h"

/* `consumer` overtook `producer`, and both use `object`. */
typedef struct {
    uint32_t producer, consumer, object;
    HypothesisFit fit;
} Overtaking;

/* The best of at most `tries` runs of the model. `expected` is what should have been seen. */
Overtaking reorder_search(const Plan *plan, uint64_t salt, const Observation *seen,
                          const uint8_t *expected, uint64_t tries);
