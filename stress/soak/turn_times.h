/* Shares a cycle's time. Half goes to ping-pong, where a rare fault has by far the most chances.
 * The other profiles get equal parts, and each profile's workloads do too. No workload is left out
 * of a cycle, since only like cycles can show a leak: the quick ones take further turns. */
#pragma once

#include "finding/workload.h"

#include <stddef.h>

typedef struct {
    Workload profile;
    double seconds; /* that its last turn took */
} TurnTime;

/* The seconds of this cycle within which a workload takes further turns. Unless the soak is
 * unhurried, cycles are to be short, and only ping-pong has any. */
double turn_times_allowance(const TurnTime *turns, size_t count, size_t index, bool is_unhurried);
