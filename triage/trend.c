#include "triage/trend.h"

#include "base/memory.h"

/* The floors of the last seven windows give three earlier rises and three later ones. */
enum { WINDOWS = 8, RISES = 3 };

/* A cache that grows as the square root of the time has slowed to 0.67 between the two. */
#define LEAST_SHARE_OF_EARLIER 0.8
/* Two steps, such as new contexts, are no trend. */
#define LEAST_SHARE_OF_MEDIAN 0.5
/* Noise rises three times in a row in one series of 24, but seldom by twice what it has fallen. */
#define LEAST_TIMES_FALL 2.0

void trend_add(Trend *trend, double reading) {
    if (trend->readings++ % ((uint64_t)1 << trend->doublings)) {
        trend->floors[trend->count - 1] = MIN(trend->floors[trend->count - 1], reading);
        return;
    }
    if (trend->count == TREND_POINTS) {
        trend->count /= 2;
        trend->doublings++;
        for (size_t i = 0; i < trend->count; i++)
            trend->floors[i] = MIN(trend->floors[2 * i], trend->floors[2 * i + 1]);
    }
    trend->floors[trend->count++] = reading;
}

static size_t start_of(const Trend *trend, size_t part, size_t parts) {
    return trend->count * part / parts;
}

/* The least reading in one of so many equal parts. */
static double floor_of(const Trend *trend, size_t part, size_t parts) {
    double least = trend->floors[start_of(trend, part, parts)];
    for (size_t i = start_of(trend, part, parts); i < start_of(trend, part + 1, parts); i++)
        least = MIN(least, trend->floors[i]);
    return least;
}

/* From one half of a window to the next, apart from the first window. */
static double deepest_fall(const Trend *trend) {
    enum { HALVES = 2 * WINDOWS };
    double deepest = 0;
    for (size_t half = 2; half + 1 < HALVES; half++)
        deepest = MAX(deepest, floor_of(trend, half, HALVES) - floor_of(trend, half + 1, HALVES));
    return deepest;
}

/* For each point. */
static double rise_after(const Trend *trend, size_t window) {
    return (floor_of(trend, window + 1, WINDOWS) - floor_of(trend, window, WINDOWS)) /
           (double)(start_of(trend, window + 1, WINDOWS) - start_of(trend, window, WINDOWS));
}

typedef struct {
    double least, median;
} Rises;

/* The median is not moved by one step, which so neither makes a trend nor hides one. */
static Rises rises_after(const Trend *trend, size_t window) {
    double first = rise_after(trend, window);
    double second = rise_after(trend, window + 1);
    double third = rise_after(trend, window + 2);
    double lower = MIN(first, second);
    double upper = MIN(MAX(first, second), third);
    return (Rises){MIN(lower, third), MAX(lower, upper)};
}

double trend_steady_rate(const Trend *trend, double least) {
    if (trend->count < TREND_LEAST_READINGS)
        return 0;
    Rises earlier = rises_after(trend, 1);
    Rises later = rises_after(trend, 1 + RISES);
    double growth = later.median * (double)trend->count * RISES / WINDOWS;
    if (growth < least || growth < LEAST_TIMES_FALL * deepest_fall(trend) ||
        later.least < LEAST_SHARE_OF_MEDIAN * later.median ||
        later.median < LEAST_SHARE_OF_EARLIER * earlier.median)
        return 0;
    return later.median / (double)((uint64_t)1 << trend->doublings);
}
