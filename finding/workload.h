/* A soak's profiles, and the place in a soak at which a finding came. */
#pragma once

#include "base/error.h"
#include "base/text.h"

typedef enum {
    WORKLOAD_PING_PONG,
    WORKLOAD_FRAMES,
    WORKLOAD_CHURN,
    WORKLOAD_THREADS,
    WORKLOAD_PRESSURE,
    WORKLOAD_GENERATED,
    WORKLOAD_GIVEN, /* the user's programs */
    WORKLOAD_COUNT
} Workload;

enum { MIXED_WORKLOADS = (1U << WORKLOAD_GIVEN) - 1, MAX_GIVEN = 256 };

/* Users know them as a soak's profiles. */
extern const char *const workload_names[WORKLOAD_COUNT];

/* Reads names separated by commas, into a bit for each. */
bool workloads_parse(const char *list, unsigned *workloads, Error *error);
void workloads_print(unsigned workloads, Text *text);

/* Where a soak is. `run` counts from 1, and 0 means that it is no soak. */
typedef struct {
    uint64_t seed, run;
    Workload workload;
    uint64_t age;           /* the earlier runs that used the same objects */
    double process_seconds; /* since the drivers started */
} SoakPlace;
