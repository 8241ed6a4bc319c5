#include "stress/soak/schedule.h"

#include "stress/soak/trend.h"

/* Even a short soak should reach a verdict on leaks, so it begins with few program sets. Renewals
 * are so far apart that a trend has two of their steps at most, after its warm-up. */
enum { FIRST_SETS = 2, SPACING = 4 };

static void renew(SoakSchedule *schedule) {
    bool is_first = !schedule->renewal;
    schedule->first += schedule->count;
    schedule->count = schedule->turn = 0;
    schedule->wanted = is_first ? FIRST_SETS : schedule->repeats / 2;
    schedule->renewal = is_first ? TREND_LEAST_READINGS : SPACING * schedule->repeats;
}

Cycle schedule_next(SoakSchedule *schedule) {
    if (schedule->repeats == schedule->renewal && (schedule->varies || !schedule->count))
        renew(schedule);
    if (schedule->wanted || !schedule->count) {
        schedule->wanted -= schedule->wanted > 0;
        return (Cycle){schedule->first + schedule->count++, true};
    }
    schedule->repeats++;
    return (Cycle){schedule->first + schedule->turn++ % schedule->count, false};
}

void schedule_settle(SoakSchedule *schedule) {
    schedule->wanted = 0;
}
