/* What a soak's process holds from cycle to cycle, whether that leaks, and whose turns do it. It
 * knows nothing about running. */
#pragma once

#include "finding/leak_rate.h"
#include "finding/workload.h"
#include "runner/ipc/soak_state.h"
#include "stress/soak/trend.h"

/* The latest repeats, over which a resource has kept what it gained. */
typedef struct {
    double growth, largest_rise, second_rise;
    unsigned cycles;
} Streak;

typedef struct {
    Trend trend;                /* of the cycles that repeat earlier work, like `gains` */
    double gains[MAX_STATIONS]; /* what each station's turns have added */
    double last, settled;       /* after the last cycle, and after the last that was a repeat */
    Streak streak;
} Holding;

typedef struct {
    Census room; /* more growth than any cache should account for */
    Census now;
    Holding resources[RESOURCE_COUNT];
    bool has_cycled;
} Holdings;

void holdings_init(Holdings *holdings, const Census *room, const Census *now);
/* `is_new`: the process has not run the programs of this cycle before. */
void holdings_note_turn(Holdings *holdings, size_t station, bool is_new, const Census *now);
void holdings_note_cycle(Holdings *holdings, bool is_new);
/* Whether new programs have added so much that it is time to repeat them, and see. */
bool holdings_have_swollen(const Holdings *holdings);
/* Until it has levelled off, a cache looks like a leak. So before the last look this finds only one
 * that has outgrown the room. */
bool holdings_find_leak(const Holdings *holdings, bool is_last_look, Growth *growth);
/* Which of the first `count` stations accounts for most of that resource's growth. */
size_t holdings_blame(const Holdings *holdings, Resource resource, size_t count);
