/* A soak's time series. It covers any length of time in bounded memory, by growing coarser. */
#pragma once

#include "base/memory.h"
#include "driver/exec/times.h"

#include <jansson.h>

enum { SERIES_MOST_SAMPLES = 512 };

/* The counters run from the start of the soak, so a sample that goes takes nothing with it. */
typedef struct {
    json_t *vitals;
    uint64_t latencies[LATENCY_BUCKETS];
    uint64_t spent, expected; /* as in Soaking */
} SeriesSample;

/* Empty when zeroed. */
typedef struct {
    LIST(SeriesSample) samples;
    unsigned doublings;
    uint64_t added;
} Series;

/* Takes the reference to its vitals over. */
void series_add(Series *series, const SeriesSample *sample);
/* A new array, in which each sample has the latencies and the pace since the one before. */
json_t *series_to_json(const Series *series);
void series_free(Series *series);
