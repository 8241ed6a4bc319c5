#include "triage/holdings.h"

#include "base/memory.h"

#include <string.h>

/* Less growth than this, over three eighths of the repeats, could be a driver's thread falling
 * behind, or the allocator. OpenCL's references are counted only for one program at a time. */
static const double least_growths[RESOURCE_COUNT] = {[RESOURCE_DESCRIPTORS] = 6,
                                                     [RESOURCE_HEAP] = 2 << 20,
                                                     [RESOURCE_MAPPINGS] = 32 << 20,
                                                     [RESOURCE_DEVICE_MEMORY] = 32 << 20};

/* A fast leak would use the resource up before there is a trend, and innocent calls would fail. */
enum { RUNAWAY_CYCLES = 3 };
/* A driver may free one turn's objects in the next, so that in every cycle one station gains what
 * another loses. A gain far beyond that of the whole process is of that kind. */
#define MOST_TIMES_WHOLE 1.5

void holdings_init(Holdings *holdings, const Census *room, const Census *now) {
    memset(holdings, 0, sizeof *holdings);
    holdings->room = *room;
    holdings->now = *now;
}

void holdings_note_turn(Holdings *holdings, size_t station, bool is_new, const Census *now) {
    for (Resource resource = 0; resource < RESOURCE_COUNT && !is_new; resource++)
        holdings->resources[resource].gains[station] +=
            (double)(now->held[resource] - holdings->now.held[resource]);
    holdings->now = *now;
}

void holdings_note_cycle(Holdings *holdings, bool is_new) {
    for (Resource resource = 0; resource < RESOURCE_COUNT; resource++) {
        Holding *holding = &holdings->resources[resource];
        double held = (double)holdings->now.held[resource];
        double rise = held - holding->last;
        /* One that is far less than those before it means that they were a step. */
        bool goes_on = !is_new && rise > 0 && 2 * rise * holding->streak_cycles >= holding->streak;
        /* And one that is far more is a step itself. */
        if (!goes_on || rise * holding->streak_cycles > 2 * holding->streak)
            holding->streak = holding->streak_cycles = 0;
        holding->streak += goes_on ? rise : 0;
        holding->streak_cycles += goes_on;
        holding->last = held;
        if (!is_new || !holdings->has_cycled)
            holding->settled = held;
        if (!is_new)
            trend_add(&holding->trend, held);
    }
    holdings->has_cycled = true;
}

bool holdings_have_swollen(const Holdings *holdings) {
    bool swollen = false;
    for (Resource resource = 0; resource < RESOURCE_COUNT; resource++) {
        const Holding *holding = &holdings->resources[resource];
        swollen |= least_growths[resource] > 0 &&
                   2 * (holding->last - holding->settled) >= (double)holdings->room.held[resource];
    }
    return swollen;
}

static Growth growth_of(const Holdings *holdings, Resource resource, bool is_last_look) {
    const Holding *holding = &holdings->resources[resource];
    double room = (double)holdings->room.held[resource];
    if (holding->streak_cycles >= RUNAWAY_CYCLES && holding->streak >= room)
        return (Growth){resource, holding->streak / holding->streak_cycles, holding->streak_cycles};
    if (!is_last_look && holding->last - holding->trend.floors[0] < room)
        return (Growth){0};
    double rate = trend_steady_rate(&holding->trend, least_growths[resource]);
    uint64_t cycles = holding->trend.readings;
    return is_last_look || rate * (double)cycles >= room
               ? (Growth){resource, rate, (uint32_t)MIN(cycles, UINT32_MAX)}
               : (Growth){0};
}

/* An object that leaks takes memory too, so only the first resource that leaks is given. */
bool holdings_find_leak(const Holdings *holdings, bool is_last_look, Growth *growth) {
    *growth = (Growth){0};
    for (Resource resource = 0; resource < RESOURCE_COUNT && growth->rate == 0; resource++)
        if (least_growths[resource] > 0)
            *growth = growth_of(holdings, resource, is_last_look);
    return growth->rate > 0;
}

size_t holdings_blame(const Holdings *holdings, Resource resource, size_t count) {
    const double *gains = holdings->resources[resource].gains;
    double whole = 0;
    size_t greatest = 0;
    size_t likeliest = count;
    for (size_t i = 0; i < count; i++)
        whole += gains[i];
    for (size_t i = 0; i < count; i++) {
        if (gains[i] > gains[greatest])
            greatest = i;
        if (gains[i] <= MOST_TIMES_WHOLE * whole && gains[i] * (double)count >= whole &&
            (likeliest == count || gains[i] > gains[likeliest]))
            likeliest = i;
    }
    return likeliest < count ? likeliest : greatest;
}
