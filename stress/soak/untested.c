#include "stress/soak/untested.h"

#include "finding/untested.h"
#include "stress/soak/trend.h"

#include <stdlib.h>

static void add_profiles(const SoakTask *soak, json_t *list) {
    for (Workload workload = 0; workload < WORKLOAD_GIVEN; workload++) {
        if (soak->runs_of[workload])
            continue;
        untested_format(
            list,
            soak->order.workloads >> workload & 1U
                ? "the soak ended first, or the profile has no program for these bridges"
                : "the soak was not asked for it",
            "the profile %s", workload_names[workload]);
    }
}

static void add_resting(const SoakTask *soak, json_t *list) {
    size_t count = 0;
    for (size_t i = 0; i < MAX_WORKLOADS; i++)
        count += soak->workloads[i].failures > 1;
    if (count)
        untested_format(list, "a part that keeps failing or is kept out sits out ever more cycles",
                        "most turns of %zu part%s of the cycle", count, plural(count));
}

void soak_list_untested(const SoakTask *soak, PaceVerdict pace, json_t *list) {
    if (soak->repeats < TREND_LEAST_READINGS) {
        char *why =
            string_format("that takes %d cycles of repeated work in one process, and it had %llu",
                          TREND_LEAST_READINGS, (unsigned long long)soak->repeats);
        untested_add(list, "slow leaks", why);
        free(why);
    }
    if (pace != PACE_JUDGED)
        untested_add(list, "a lasting slow-down",
                     pace == PACE_DISTURBED
                         ? "other jobs crowded the processors for most of the soak"
                         : "that takes a minute of the ping-pong, frames or threads profile, or of "
                           "given programs");
    add_profiles(soak, list);
    add_resting(soak, list);
    untested_add(list, "invalid calls",
                 "a soak makes none, since one that is accepted costs the process");
}
