#include "stress/soak/turn_times.h"

#include "base/memory.h"

/* Or one turn that was held up, or a huge --pressure, would make a cycle take an hour. */
#define MOST_PROFILE_SECONDS 30.0

bool turn_times_allow_another(const TurnTime *turns, size_t count, size_t index, double spent) {
    double of_profiles[WORKLOAD_COUNT] = {0};
    double slowest = 0;
    size_t sharers = 0;
    for (size_t i = 0; i < count; i++) {
        of_profiles[turns[i].profile] += turns[i].seconds;
        slowest = MAX(slowest, of_profiles[turns[i].profile]);
        sharers += turns[i].profile == turns[index].profile;
    }
    return spent + turns[index].seconds <= MIN(slowest, MOST_PROFILE_SECONDS) / (double)sharers;
}
