/* Tells growth that goes on, evenly or in bursts, from a cache that levels off, from single steps
 * and from noise, in a series of readings of any length. It knows nothing about running. */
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
    uint64_t step; /* the reading that came after the last call of trend_expect_step */
} Trend;

void trend_add(Trend *trend, double reading);
/* The next reading may rightly be higher than the last. */
void trend_expect_step(Trend *trend);
/* Its growth for each reading, if the readings rise again and again, by at least `least` and by far
 * more than they ever fall, still rise near the end, and have not clearly slowed. Otherwise 0. */
double trend_lasting_rate(const Trend *trend, double least);
