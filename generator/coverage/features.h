/* The model's feedback: numbers that stand for what a plan makes the driver do. Closed drivers give
 * no coverage, so these guide the fuzzer instead. */
#pragma once

#include "oracle/plan.h"

enum { FEATURE_COUNT = 1 << 18 };

/* Sets the counter of each feature of the plan, in an array of FEATURE_COUNT or NULL, to 1. Returns
 * the number of hand-offs: passages of an object's contents from one timeline to another. */
size_t features_collect(const Plan *plan, uint8_t *counters);
/* The feature of an outcome other than a pass, named by its signature. */
uint32_t features_outcome(const char *signature);

/* Follows accesses one at a time, before they have their synchronization, to say how much that is
 * new a further one would bring. `hits` holds how often each feature has run, up to 255. */
typedef struct Forecast Forecast;

/* The program gains no objects while the forecast lasts. Both arguments are borrowed. */
Forecast *forecast_new(const Program *program, const uint8_t *hits);
void forecast_free(Forecast *forecast);
/* Higher for an access whose features have run less often. */
uint32_t forecast_worth(Forecast *forecast, const Step *access);
void forecast_take(Forecast *forecast, const Step *access);
