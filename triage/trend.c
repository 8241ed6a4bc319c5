#include "triage/trend.h"

#include "base/memory.h"

enum { WINDOWS = 8, RISES = 3 };

/* A cache that grows as the square root of the time has slowed to 0.71 between the two halves. */
#define LEAST_SHARE_OF_EARLIER 0.8
/* One late step, such as a new context, is no trend. */
#define LEAST_SHARE_OF_MEAN 0.5

/* Shared machines wander by a third, and a neighbour's job can hold one back for some minutes. */
#define SLOW_PACE 1.5
#define LEAST_SLOW_SECONDS 60.0
#define LEAST_SLOW_SHARE 0.2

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

/* The windows end with the last point. */
static double floor_of(const Trend *trend, size_t window) {
    size_t length = trend->count / WINDOWS;
    const double *first = trend->floors + trend->count - (WINDOWS - window) * length;
    double least = *first;
    for (size_t i = 1; i < length; i++)
        least = MIN(least, first[i]);
    return least;
}

double trend_growth(const Trend *trend) {
    return trend->count < WINDOWS ? 0 : floor_of(trend, WINDOWS - 1) - floor_of(trend, 1);
}

double trend_steady_rate(const Trend *trend, double least) {
    if (trend->count < TREND_LEAST_READINGS)
        return 0;
    size_t middle = WINDOWS - 1 - RISES;
    double earlier = floor_of(trend, middle) - floor_of(trend, middle - RISES);
    double later = floor_of(trend, WINDOWS - 1) - floor_of(trend, middle);
    bool steady = later >= least && later >= LEAST_SHARE_OF_EARLIER * earlier;
    for (size_t window = middle; window + 1 < WINDOWS; window++)
        steady &= floor_of(trend, window + 1) - floor_of(trend, window) >=
                  LEAST_SHARE_OF_MEAN * later / RISES;
    uint64_t readings = (uint64_t)(trend->count / WINDOWS * RISES) << trend->doublings;
    return steady ? later / (double)readings : 0;
}

void slowdown_note(Slowdown *slowdown, double now, double pace) {
    if (!slowdown->is_slow)
        *slowdown = (Slowdown){.since = slowdown->now, .now = slowdown->now};
    slowdown->is_slow = pace >= SLOW_PACE;
    slowdown->weighted += pace * (now - slowdown->now);
    slowdown->now = now;
}

double slowdown_lasting(const Slowdown *slowdown) {
    double length = slowdown->now - slowdown->since;
    return slowdown->is_slow && length >= MAX(LEAST_SLOW_SECONDS, LEAST_SLOW_SHARE * slowdown->now)
               ? slowdown->weighted / length
               : 0;
}
