#include "stress/soak/trend.h"

#include "base/memory.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

/* The first two windows are the warm-up. The rises between the floors of the others are counted
 * from 0: the later half of the readings starts at LATER, and the last quarter at LAST. */
enum { WINDOWS = 16, WARM_UP = 2, RISES = WINDOWS - WARM_UP - 1, LATER = 6, LAST = 10 };
/* Two sets of new programs and one new context, say, are no trend. */
enum { MOST_STEPS = 3 };

/* Noise that is never given back adds up to about as much as it has fallen at other times. */
#define LEAST_TIMES_FALL 3.0
/* One descriptor in the last quarter is enough to show that the growth has not ended. */
#define LEAST_SHARE_IN_LAST 0.125
/* Growth has levelled off if its later rate is below the first share of its earlier one, or its
 * last rate below half of that. The second share must be undercut by so many standard errors: a
 * cache that grows as the square root of the time slows to 0.7, and so by chance can a leak. */
#define LEVELLED_SHARE 0.25
#define SLOWED_SHARE 0.8
#define STANDARD_ERRORS 3.5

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

void trend_expect_step(Trend *trend) {
    trend->step = trend->readings;
}

static size_t start_of(const Trend *trend, size_t window) {
    return trend->count * window / WINDOWS;
}

static double floor_of(const Trend *trend, size_t window) {
    double least = trend->floors[start_of(trend, window)];
    for (size_t i = start_of(trend, window); i < start_of(trend, window + 1); i++)
        least = MIN(least, trend->floors[i]);
    return least;
}

static double deepest_fall(const Trend *trend) {
    double deepest = 0;
    for (size_t window = WARM_UP; window + 1 < WINDOWS; window++)
        deepest = MAX(deepest, floor_of(trend, window) - floor_of(trend, window + 1));
    return deepest;
}

typedef struct {
    double rates[RISES]; /* for each point */
    double points[RISES];
} Rises;

/* The step that was expected must not pass for growth that goes on, so its rise counts no more than
 * a neighbour. */
static void flatten_expected_step(const Trend *trend, Rises *rises) {
    uint64_t point = (trend->step + ((uint64_t)1 << trend->doublings) - 1) >> trend->doublings;
    for (size_t i = 0; i < RISES; i++)
        if (start_of(trend, WARM_UP + i) < point && point <= start_of(trend, WARM_UP + i + 1))
            rises->rates[i] = MIN(rises->rates[i], rises->rates[i + 1 < RISES ? i + 1 : i - 1]);
}

/* Only growth that is never given back counts. The steepest few rises count as much as the next
 * steepest, so that steps neither make a trend nor hide one. */
static Rises lasting_rises(const Trend *trend) {
    Rises rises;
    double level = floor_of(trend, WINDOWS - 1);
    for (size_t i = RISES; i-- > 0;) {
        size_t window = WARM_UP + i;
        double before = MIN(level, floor_of(trend, window));
        rises.points[i] = (double)(start_of(trend, window + 1) - start_of(trend, window));
        rises.rates[i] = (level - before) / rises.points[i];
        level = before;
    }
    flatten_expected_step(trend, &rises);
    double sorted[RISES];
    memcpy(sorted, rises.rates, sizeof sorted);
    sort_doubles(sorted, RISES);
    for (size_t i = 0; i < RISES; i++)
        rises.rates[i] = MIN(rises.rates[i], sorted[RISES - 1 - MOST_STEPS]);
    return rises;
}

typedef struct {
    double growth, rate;
} Span;

static Span span_of(const Rises *rises, size_t first, size_t end) {
    double growth = 0;
    double points = 0;
    for (size_t i = first; i < end; i++) {
        growth += rises->rates[i] * rises->points[i];
        points += rises->points[i];
    }
    return (Span){growth, growth / points};
}

/* The variance of one rate, from the differences of neighbours, which a smooth curve hardly has. */
static double variance_of(const Rises *rises) {
    double squares = 0;
    for (size_t i = 1; i < RISES; i++)
        squares += pow(rises->rates[i] - rises->rates[i - 1], 2);
    return squares / (2 * (RISES - 1));
}

static bool levels_off(const Rises *rises) {
    double earlier = span_of(rises, 0, LATER).rate;
    double later = span_of(rises, LATER, RISES).rate;
    double error =
        sqrt(variance_of(rises) * (SLOWED_SHARE * SLOWED_SHARE / LATER + 1.0 / (RISES - LATER)));
    return later < LEVELLED_SHARE * earlier ||
           span_of(rises, LAST, RISES).rate < LEVELLED_SHARE / 2 * earlier ||
           later < SLOWED_SHARE * earlier - STANDARD_ERRORS * error;
}

double trend_lasting_rate(const Trend *trend, double least) {
    if (trend->count < TREND_LEAST_READINGS)
        return 0;
    Rises rises = lasting_rises(trend);
    Span whole = span_of(&rises, 0, RISES);
    if (whole.growth < least || whole.growth < LEAST_TIMES_FALL * deepest_fall(trend) ||
        span_of(&rises, LAST, RISES).growth < LEAST_SHARE_IN_LAST * least || levels_off(&rises))
        return 0;
    /* A leak may have begun late. */
    return MAX(whole.rate, span_of(&rises, LATER, RISES).rate) /
           (double)((uint64_t)1 << trend->doublings);
}
