/* Tells a slow leak from a cache over the life of a process, and a lasting slow-down from a bad
 * moment. It knows nothing about running. */
#pragma once

#include <stdbool.h>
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
/* How far it has grown, apart from the first eighth of the readings. */
double trend_growth(const Trend *trend);
/* Its growth for each reading, if it rose by at least `least` in the last three eighths of them,
 * steadily, and hardly more slowly than in the three before. Otherwise 0. */
double trend_steady_rate(const Trend *trend, double least);

/* Empty when zeroed. A pace is the time that some work took, over what it took at first. */
typedef struct {
    double since;    /* when the present slow stretch began */
    double weighted; /* the sum of its paces, each times its seconds */
    double now;
    bool is_slow;
} Slowdown;

void slowdown_note(Slowdown *slowdown, double now, double pace);
/* The mean pace of a slow stretch that has lasted until now, and for long enough. Otherwise 0. */
double slowdown_lasting(const Slowdown *slowdown);
