/* What a soak's process holds from cycle to cycle, whether that leaks, and whose turns do it. It
 * knows nothing about running. */
#pragma once

#include "finding/leak_rate.h"
#include "finding/workload.h"
#include "runner/ipc/soak_task.h"
#include "stress/soak/trend.h"

/* The latest repeats, over which a resource has kept what it gained. */
typedef struct {
    double growth, largest_rise, second_rise;
    unsigned cycles;
} Streak;

typedef struct {
    Trend trend;                 /* of the cycles that repeat earlier work, like `gains` */
    double gains[MAX_WORKLOADS]; /* what each workload's turns have added */
    double last, settled;        /* after the last cycle, and after the last that was a repeat */
    Streak streak;
} LeakTrack;

typedef struct {
    ResourceUsage room; /* more growth than any cache should account for */
    ResourceUsage now;
    LeakTrack resources[RESOURCE_COUNT];
    bool has_cycled;
} LeakMonitor;

void leak_monitor_init(LeakMonitor *leak_monitor, const ResourceUsage *room,
                       const ResourceUsage *now);
/* `is_new`: the process has not run the programs of this cycle before. */
void leak_monitor_note_turn(LeakMonitor *leak_monitor, size_t workload, bool is_new,
                            const ResourceUsage *now);
void leak_monitor_note_cycle(LeakMonitor *leak_monitor, bool is_new);
/* Whether new programs have added so much that it is time to repeat them, and look for a leak. */
bool leak_monitor_needs_repeats(const LeakMonitor *leak_monitor);
/* Until it has levelled off, a cache looks like a leak. So before the last look this finds only one
 * that has outgrown the room. */
bool leak_monitor_find_leak(const LeakMonitor *leak_monitor, bool is_last_look, Growth *growth);
/* Which of the first `count` workloads accounts for most of that resource's growth. */
size_t leak_monitor_blame(const LeakMonitor *leak_monitor, Resource resource, size_t count);
