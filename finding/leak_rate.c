#include "finding/leak_rate.h"

#include "base/memory.h"

/* Nearly every program is cleared by the first window. No leak is declared before the usual last,
 * which ends at round 1,016, unless room runs out; the longer ones let a cache beside it fill. */
enum { FIRST_WINDOW = 8, USUAL_LAST_WINDOW = 512, LAST_WINDOW = 4096, STEADY_WINDOWS = 3 };

/* Half of the least that can be leaked, since a driver's thread may be behind with its releases. */
static const double least_rates[RESOURCE_COUNT] = {0.5, 0.5, 16, 2048, 2048};

/* The allocator's caches for each thread take a thousand rounds to fill, at a rate that about
 * halves from one window to the next. */
#define STEADY_RATIO 0.75

/* By about this much the heap wanders. Those caches can keep up 17 bytes a round for 1,000 rounds,
 * so a window must show far more. The last one does at the least rate. */
enum { NOISE_BYTES = 4 << 10, CLEAR_BYTES = 48 << 10 };

static double rate_of(const ResourceUsage *before, const ResourceUsage *after, Resource resource,
                      uint32_t count) {
    return (double)(after->held[resource] - before->held[resource]) / count;
}

static bool is_steady(const double rates[STEADY_WINDOWS]) {
    for (size_t i = 0; i < STEADY_WINDOWS; i++)
        for (size_t j = 0; j < STEADY_WINDOWS; j++)
            if (rates[i] < STEADY_RATIO * rates[j])
                return false;
    return true;
}

bool leak_rate_find(Rounds *rounds, void *context, const ResourceUsage *room, Growth *growth) {
    ResourceUsage start;
    if (!rounds(context, GROWTH_WARM_UP, &start))
        return false;
    ResourceUsage before = start;
    double rates[RESOURCE_COUNT][STEADY_WINDOWS] = {{0}};
    unsigned growing = (1U << RESOURCE_COUNT) - 1;
    bool is_full = false;
    for (uint32_t count = FIRST_WINDOW, window = 0; growing && !is_full && count <= LAST_WINDOW;
         count *= 2, window++) {
        ResourceUsage after;
        if (!rounds(context, count, &after))
            return false;
        for (Resource resource = 0; resource < RESOURCE_COUNT; resource++) {
            double rate = rate_of(&before, &after, resource, count);
            rates[resource][window % STEADY_WINDOWS] = rate;
            if (rate < least_rates[resource])
                growing &= ~(1U << resource);
            else if (growing >> resource & 1U)
                is_full |= rate_of(&start, &after, resource, 1) + 2 * count * rate >
                           (double)room->held[resource];
        }
        for (Resource resource = 0; resource < RESOURCE_COUNT; resource++) {
            bool is_faint = resource == RESOURCE_HEAP &&
                            rates[resource][window % STEADY_WINDOWS] * count < CLEAR_BYTES;
            if (growing >> resource & 1U && (is_full || count >= USUAL_LAST_WINDOW) && !is_faint &&
                is_steady(rates[resource])) {
                *growth = (Growth){resource, rates[resource][window % STEADY_WINDOWS],
                                   2 * count - FIRST_WINDOW};
                return true;
            }
        }
        before = after;
    }
    return false;
}

/* The rate over enough rounds to show `growth` above the noise; 0 if a round fails. */
static double probe(Rounds *rounds, void *context, const Growth *growth) {
    uint32_t warm_up = GROWTH_WARM_UP;
    uint32_t count = GROWTH_PROBE;
    if (growth->resource == RESOURCE_HEAP)
        warm_up = count = MAX(count, (uint32_t)(4 * NOISE_BYTES / growth->rate));
    ResourceUsage before;
    ResourceUsage after;
    return rounds(context, warm_up, &before) && rounds(context, count, &after)
               ? rate_of(&before, &after, growth->resource, count)
               : 0;
}

bool leak_rate_remains(Rounds *rounds, void *context, Growth *growth) {
    /* A cache that is filling seldom keeps it up for both. */
    enum { PROBES = 2 };
    double least = MAX(growth->rate / 3, least_rates[growth->resource]);
    for (int i = 0; i < PROBES && growth->rate >= least; i++)
        growth->rate = MIN(probe(rounds, context, growth), growth->rate);
    return growth->rate >= least;
}

bool leak_rate_recurs(Rounds *rounds, void *context, const Growth *growth) {
    return probe(rounds, context, growth) >= growth->rate / 2;
}
