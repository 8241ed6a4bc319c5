#include "stress/soak/leak_monitor.h"

#include "base/memory.h"

#include <string.h>

/* Less growth than this, over all the repeats, could be a driver's thread falling
 * behind, or the allocator. OpenCL's references are counted only for one program at a time. */
static const double least_growths[RESOURCE_COUNT] = {[RESOURCE_DESCRIPTORS] = 6,
                                                     [RESOURCE_HEAP] = 4 << 20,
                                                     [RESOURCE_MAPPINGS] = 64 << 20,
                                                     [RESOURCE_DEVICE_MEMORY] = 64 << 20};

/* A fast leak would use the resource up before there is a trend, and innocent calls would fail.
 * So a streak that outgrows the room is a leak, if this share of the room is left without its two
 * largest rises, which may be steps. */
#define RUNAWAY_SHARE 0.125
/* A driver may free one turn's objects in the next, so that in every cycle one workload gains what
 * another loses. A gain far beyond that of the whole process is of that kind. */
#define MOST_TIMES_WHOLE 1.5

void leak_monitor_init(LeakMonitor *leak_monitor, const ResourceUsage *room,
                       const ResourceUsage *now) {
    memset(leak_monitor, 0, sizeof *leak_monitor);
    leak_monitor->room = *room;
    leak_monitor->now = *now;
}

void leak_monitor_note_turn(LeakMonitor *leak_monitor, size_t workload, bool is_new,
                            const ResourceUsage *now) {
    for (Resource resource = 0; resource < RESOURCE_COUNT && !is_new; resource++)
        leak_monitor->resources[resource].gains[workload] +=
            (double)(now->held[resource] - leak_monitor->now.held[resource]);
    leak_monitor->now = *now;
}

/* A streak starts with a rise of the least growth, and lasts through quiet cycles until a quarter
 * of it is given back at once. */
static void extend_streak(Streak *streak, double rise, double least) {
    if (streak->cycles ? -4 * rise > streak->growth : rise < least) {
        *streak = (Streak){0};
        return;
    }
    streak->growth += rise;
    streak->cycles++;
    streak->second_rise = MAX(streak->second_rise, MIN(streak->largest_rise, rise));
    streak->largest_rise = MAX(streak->largest_rise, rise);
}

void leak_monitor_note_cycle(LeakMonitor *leak_monitor, bool is_new) {
    for (Resource resource = 0; resource < RESOURCE_COUNT; resource++) {
        LeakTrack *track = &leak_monitor->resources[resource];
        double held = (double)leak_monitor->now.held[resource];
        if (is_new)
            track->streak = (Streak){0};
        else
            extend_streak(&track->streak, held - track->last, least_growths[resource]);
        track->last = held;
        if (!is_new || !leak_monitor->has_cycled)
            track->settled = held;
        if (is_new)
            trend_expect_step(&track->trend);
        else
            trend_add(&track->trend, held);
    }
    leak_monitor->has_cycled = true;
}

bool leak_monitor_needs_repeats(const LeakMonitor *leak_monitor) {
    bool swollen = false;
    for (Resource resource = 0; resource < RESOURCE_COUNT; resource++) {
        const LeakTrack *track = &leak_monitor->resources[resource];
        swollen |= least_growths[resource] > 0 &&
                   2 * (track->last - track->settled) >= (double)leak_monitor->room.held[resource];
    }
    return swollen;
}

static Growth growth_of(const LeakMonitor *leak_monitor, Resource resource, bool is_last_look) {
    const LeakTrack *track = &leak_monitor->resources[resource];
    double room = (double)leak_monitor->room.held[resource];
    const Streak *streak = &track->streak;
    if (streak->growth >= room &&
        streak->growth - streak->largest_rise - streak->second_rise >= RUNAWAY_SHARE * room)
        return (Growth){resource, streak->growth / streak->cycles, streak->cycles};
    if (!is_last_look && track->last - track->trend.floors[0] < room)
        return (Growth){0};
    double rate = trend_lasting_rate(&track->trend, least_growths[resource]);
    uint64_t cycles = track->trend.readings;
    return is_last_look || rate * (double)cycles >= room
               ? (Growth){resource, rate, (uint32_t)MIN(cycles, UINT32_MAX)}
               : (Growth){0};
}

/* An object that leaks takes memory too, so only the first resource that leaks is given. */
bool leak_monitor_find_leak(const LeakMonitor *leak_monitor, bool is_last_look, Growth *growth) {
    *growth = (Growth){0};
    for (Resource resource = 0; resource < RESOURCE_COUNT && growth->rate == 0; resource++)
        if (least_growths[resource] > 0)
            *growth = growth_of(leak_monitor, resource, is_last_look);
    return growth->rate > 0;
}

size_t leak_monitor_blame(const LeakMonitor *leak_monitor, Resource resource, size_t count) {
    const double *gains = leak_monitor->resources[resource].gains;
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
