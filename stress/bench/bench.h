/* The benchmark: Fencepost's speed and size, each beside a baseline from the same run.
 * docs/performance.md has the methods. */
#pragma once

#include "stress/bench/measurement.h"

typedef enum {
    MEASURE_SOAK,
    MEASURE_DEFAULTS,
    MEASURE_LANES,
    MEASURE_FRAMES,
    MEASURE_OWN_TIME,
    MEASURE_MEMORY,
    MEASURE_ORACLE,
    MEASURE_SCALE,
    MEASURE_COUNT
} Measure;

extern const char *const measure_names[MEASURE_COUNT];

typedef enum { GOAL_NONE, GOAL_LEAST_RATIO, GOAL_MOST_RATIO, GOAL_MOST_EXCESS } Goal;

typedef struct {
    const char *name, *unit;
    BridgeSet bridges;
    Goal goal;
    double target;
    double value, baseline; /* the second is 0 if there is none */
    const Pace *pace;       /* of the work that gave the value, or NULL */
    bool is_skipped;
    const char *reason; /* why there is no value, or NULL */
} Metric;

/* What it points to lasts only for the call. */
typedef void MetricHandler(void *context, const Metric *metric);

/* Takes one measure on those of these bridges that it is for. */
void bench_take(BenchSession *session, Measure measure, BridgeSet shared, MetricHandler *handle,
                void *context);
/* What is held against the target: the value over the baseline, or less the baseline. */
double metric_result(const Metric *metric);
/* "met", "missed", "measured" if it has no target, "skipped" or "failed". */
const char *metric_status(const Metric *metric);
