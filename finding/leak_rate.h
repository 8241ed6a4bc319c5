/* Tells a leak from a cache that levels off: a leak grows in each of a series of windows of rounds,
 * each twice as long as the last, and at a steady rate. It knows nothing about running.
 * A fuzzer needs the verdict from a few readings, at times of its own choice. A soak has a long and
 * noisy series, and uses stress/soak/trend.h, which takes a cache that is still filling for a leak
 * on runs as short as these. driver/export/runtime/leaks.inc makes the same test as this file. */
#pragma once

#include "driver/exec/resource_usage.h"

/* Runs so many rounds, and then takes a count of resources. False if a round failed. */
typedef bool Rounds(void *context, uint32_t count, ResourceUsage *after);

typedef struct {
    Resource resource;
    double rate;     /* for each round, in the last window */
    uint32_t rounds; /* of all the windows */
} Growth;

/* `room` is how far each resource may be let grow. The windows end early to keep within it. */
bool leak_rate_find(Rounds *rounds, void *context, const ResourceUsage *room, Growth *growth);
/* Whether a few rounds grow at least half as fast as that. */
bool leak_rate_recurs(Rounds *rounds, void *context, const Growth *growth);
/* Whether they grow at least a third as fast, as when one of two leaking steps has gone. It lowers
 * the rate to theirs. */
bool leak_rate_remains(Rounds *rounds, void *context, Growth *growth);

/* What leak_rate_recurs runs, for any resource but the heap. */
enum { GROWTH_WARM_UP = 2, GROWTH_PROBE = 16 };
