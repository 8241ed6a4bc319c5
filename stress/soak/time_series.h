/* A soak's time series. It covers any length of time in bounded memory, by growing coarser. */
#pragma once

#include "base/memory.h"
#include "driver/exec/times.h"

#include <jansson.h>

enum { SERIES_MOST_SAMPLES = 512 };

/* The counters run from the start of the soak, so dropping a sample loses no counts. */
typedef struct {
    json_t *readings;
    uint64_t latencies[LATENCY_BUCKETS];
    uint64_t spent, expected; /* as in SoakTask */
} SeriesSample;

/* Empty when zeroed. */
typedef struct {
    LIST(SeriesSample) samples;
    unsigned doublings;
    uint64_t added;
} Series;

/* Takes the reference to its readings over. */
void time_series_add(Series *series, const SeriesSample *sample);
/* A new array, in which each sample has the latencies and the pace since the one before. */
json_t *time_series_to_json(const Series *series);
void time_series_free(Series *series);
