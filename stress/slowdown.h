/* Tells a lasting slow-down from a bad moment. A pace is the time that some work took, over what it
 * took at first. Times are in seconds since the soak began. */
#pragma once

#include <stdbool.h>

typedef struct {
    double since, until;
    double pace;    /* the mean */
    unsigned notes; /* that were slow */
} SlowStretch;

/* Empty when zeroed. */
typedef struct {
    SlowStretch present, longest;
    double weighted; /* the sum of the present stretch's paces, each times its seconds */
    double now;
} Slowdown;

/* The pace since the last note. */
void slowdown_note(Slowdown *slowdown, double now, double pace);
/* False unless a stretch has been slow for long enough, and for enough of the time so far. */
bool slowdown_lasting(const Slowdown *slowdown, SlowStretch *stretch);
