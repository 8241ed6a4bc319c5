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
    double disturbed; /* seconds in which other jobs crowded the processors */
} Slowdown;

typedef enum {
    PACE_JUDGED,
    PACE_TOO_SHORT, /* for any slow-down to count as lasting, or it has no work to time */
    PACE_DISTURBED, /* for so much of the time that one could have gone unseen */
} PaceVerdict;

/* The pace since the last note. */
void slowdown_note(Slowdown *slowdown, double now, double pace);
/* The same for a time whose pace says nothing of the driver. */
void slowdown_note_disturbed(Slowdown *slowdown, double now);
PaceVerdict slowdown_verdict(const Slowdown *slowdown);
/* False unless a stretch has been slow for long enough, and for enough of the time so far. */
bool slowdown_lasting(const Slowdown *slowdown, SlowStretch *stretch);
