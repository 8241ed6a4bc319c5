/* The host's time in the calls of steps, as plain data. */
#pragma once

#include "program/action.h"

/* Four to each doubling of nanoseconds, which goes up to hours. */
enum { LATENCY_BUCKETS = 176 };

/* How often the host has issued each kind of step, and how long it has spent in those calls. */
typedef struct {
    uint64_t counts[ACTION_COUNT];
    double seconds[ACTION_COUNT];
    uint64_t latencies[LATENCY_BUCKETS]; /* how many steps, of any kind, took so long */
} Times;

void times_note(Times *times, Action action, double seconds);
void times_add(Times *times, const Times *more);
/* The seconds within which this share of the counted steps was issued, to a quarter. 0 if none was.
 */
double times_percentile(const uint64_t latencies[LATENCY_BUCKETS], double share);
