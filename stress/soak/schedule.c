#include "stress/soak/schedule.h"

#include "stress/soak/trend.h"

/* Even a short soak should reach a verdict on leaks, so the first set is small. Renewals are so far
 * apart that a trend has two of their steps at most, after its warm-up. */
enum { FIRST_EDITIONS = 2, SPACING = 4 };

static void renew(Repertoire *repertoire) {
    bool is_first = !repertoire->renewal;
    repertoire->first += repertoire->count;
    repertoire->count = repertoire->turn = 0;
    repertoire->wanted = is_first ? FIRST_EDITIONS : repertoire->repeats / 2;
    repertoire->renewal = is_first ? TREND_LEAST_READINGS : SPACING * repertoire->repeats;
}

Edition repertoire_next(Repertoire *repertoire) {
    if (repertoire->repeats == repertoire->renewal && (repertoire->varies || !repertoire->count))
        renew(repertoire);
    if (repertoire->wanted || !repertoire->count) {
        repertoire->wanted -= repertoire->wanted > 0;
        return (Edition){repertoire->first + repertoire->count++, true};
    }
    repertoire->repeats++;
    return (Edition){repertoire->first + repertoire->turn++ % repertoire->count, false};
}

void repertoire_settle(Repertoire *repertoire) {
    repertoire->wanted = 0;
}
