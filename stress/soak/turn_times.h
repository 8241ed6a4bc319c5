/* Shares a cycle's time equally among the profiles, and each one's among its workloads. No workload
 * is left out of a cycle, since only like cycles can show a leak: the quick ones take further
 * turns.
 */
#pragma once

#include "finding/workload.h"

#include <stddef.h>

typedef struct {
    Workload profile;
    double seconds; /* that its last turn took */
} TurnTime;

/* Whether a workload that has had `spent` seconds of this cycle is to take another turn. */
bool turn_times_allow_another(const TurnTime *turns, size_t count, size_t index, double spent);
