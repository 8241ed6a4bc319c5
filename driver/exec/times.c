#include "driver/exec/times.h"

#include "base/memory.h"

#include <math.h>

enum { PARTS = 4, PART_BITS = 2 };

static size_t bucket_of(double seconds) {
    uint64_t nanoseconds = MAX((uint64_t)(seconds * 1e9), PARTS);
    size_t doublings = 63 - __builtin_clzll(nanoseconds);
    size_t part = nanoseconds >> (doublings - PART_BITS) & (PARTS - 1);
    return MIN(doublings * PARTS + part, LATENCY_BUCKETS - 1);
}

void times_note(Times *times, Action action, double seconds) {
    times->counts[action]++;
    times->seconds[action] += seconds;
    times->latencies[bucket_of(seconds)]++;
}

void times_add(Times *times, const Times *more) {
    for (size_t action = 0; action < ACTION_COUNT; action++) {
        times->counts[action] += more->counts[action];
        times->seconds[action] += more->seconds[action];
    }
    for (size_t bucket = 0; bucket < LATENCY_BUCKETS; bucket++)
        times->latencies[bucket] += more->latencies[bucket];
}

double times_percentile(const uint64_t latencies[LATENCY_BUCKETS], double share) {
    uint64_t total = 0;
    uint64_t below = 0;
    for (size_t bucket = 0; bucket < LATENCY_BUCKETS; bucket++)
        total += latencies[bucket];
    for (int bucket = 0; bucket < LATENCY_BUCKETS; bucket++) {
        below += latencies[bucket];
        if (below && (double)below >= share * (double)total)
            return ldexp(PARTS + bucket % PARTS + 1, bucket / PARTS - PART_BITS) * 1e-9;
    }
    return 0;
}
