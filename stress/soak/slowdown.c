#include "stress/soak/slowdown.h"

#include "base/memory.h"

/* Shared machines wander by a third, and a neighbour's job can hold one back for some minutes. */
#define SLOW_PACE 1.5
#define LEAST_SECONDS 60.0
#define LEAST_SHARE 0.2
/* A stretch outlasts a good moment of this length, or of this share of its own. */
#define RESPITE_SECONDS 5.0
#define RESPITE_SHARE 0.1
/* A process that was suspended has had one very slow turn. */
enum { LEAST_NOTES = 10 };

static double length_of(SlowStretch stretch) {
    return stretch.until - stretch.since;
}

void slowdown_note(Slowdown *slowdown, double now, double pace) {
    SlowStretch *present = &slowdown->present;
    double respite = MAX(RESPITE_SECONDS, RESPITE_SHARE * length_of(*present));
    if (!present->notes || slowdown->now - present->until > respite) {
        *present = (SlowStretch){slowdown->now, slowdown->now};
        slowdown->weighted = 0;
    }
    slowdown->weighted += pace * (now - slowdown->now);
    slowdown->now = now;
    if (pace < SLOW_PACE || now <= present->since)
        return;
    *present = (SlowStretch){present->since, now, slowdown->weighted / (now - present->since),
                             present->notes + 1};
    if (present->pace >= SLOW_PACE && present->notes >= LEAST_NOTES &&
        length_of(*present) > length_of(slowdown->longest))
        slowdown->longest = *present;
}

void slowdown_note_disturbed(Slowdown *slowdown, double now) {
    slowdown->disturbed += now - slowdown->now;
    slowdown_note(slowdown, now, 1);
}

PaceVerdict slowdown_verdict(const Slowdown *slowdown) {
    SlowStretch stretch;
    if (slowdown->now < LEAST_SECONDS)
        return PACE_TOO_SHORT;
    return slowdown_lasting(slowdown, &stretch) || 2 * slowdown->disturbed < slowdown->now
               ? PACE_JUDGED
               : PACE_DISTURBED;
}

bool slowdown_lasting(const Slowdown *slowdown, SlowStretch *stretch) {
    *stretch = slowdown->longest;
    return length_of(*stretch) >= MAX(LEAST_SECONDS, LEAST_SHARE * slowdown->now);
}
