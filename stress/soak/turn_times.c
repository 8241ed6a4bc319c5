#include "stress/soak/turn_times.h"

#include "base/memory.h"

/* Or one turn that was held up, or a huge --pressure, would make a cycle take an hour. */
#define MOST_PROFILE_SECONDS 30.0

double turn_times_allowance(const TurnTime *turns, size_t count, size_t index, bool is_unhurried) {
    double of_profiles[WORKLOAD_COUNT] = {0};
    double slowest = 0;
    size_t sharers = 0;
    for (size_t i = 0; i < count; i++) {
        of_profiles[turns[i].profile] += turns[i].seconds;
        slowest = MAX(slowest, of_profiles[turns[i].profile]);
        sharers += turns[i].profile == turns[index].profile;
    }
    double each = is_unhurried ? MIN(slowest, MOST_PROFILE_SECONDS) : 0;
    double others = 0;
    for (Workload profile = 0; profile < WORKLOAD_COUNT; profile++)
        if (profile != WORKLOAD_PING_PONG && of_profiles[profile] > 0)
            others += MIN(MAX(of_profiles[profile], each), MOST_PROFILE_SECONDS);
    return (turns[index].profile == WORKLOAD_PING_PONG ? MAX(others, each) : each) /
           (double)sharers;
}
