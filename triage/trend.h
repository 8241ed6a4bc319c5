/* Tells steady growth from a cache that levels off, from single steps and from noise, in a series
 * of readings of any length. It knows nothing about running. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* With fewer readings than the second, nothing is a trend. */
enum { TREND_POINTS = 256, TREND_LEAST_READINGS = 16 };

/* The least reading in each of a series of equal spans, which double when there are too many. Empty
 * when zeroed. */
typedef struct {
    double floors[TREND_POINTS];
    size_t count;
    unsigned doublings;
    uint64_t readings;
} Trend;

void trend_add(Trend *trend, double reading);
/* Its growth for each reading, if the later readings rise by at least `least`, evenly, by far more
 * than they ever fall, and hardly more slowly than the earlier ones. Otherwise 0. */
double trend_steady_rate(const Trend *trend, double least);
