#include "runner/ipc/time_shares.h"

#include "base/memory.h"

/* Narrow programs keep nearly half, since only they can show most kinds of fault. */
static const double weights[SHARE_COUNT] = {
    [SHARE_NARROW] = 1, [SHARE_WIDE] = 1.125, [SHARE_LOOP] = 0.125, [SHARE_CORPUS] = 0.5};

/* Holding every bridge to the mean would seldom leave two to meet in one program. */
#define MOST_TIMES_MEAN 1.25
#define SLACK_SECONDS 0.25

Share time_shares_next(TimeShares *shares, unsigned open) {
    Share next = SHARE_NARROW;
    for (Share share = 0; share < SHARE_COUNT; share++)
        if (open >> share & 1U && shares->spent[share] < shares->spent[next])
            next = share;
    /* One with no work saves no time up for later. */
    for (Share share = 0; share < SHARE_COUNT; share++)
        shares->spent[share] = MAX(shares->spent[share], shares->spent[next]);
    return next;
}

void time_shares_charge(TimeShares *shares, Share share, double cost) {
    shares->spent[share] += cost / weights[share];
}

void time_shares_charge_bridges(TimeShares *shares, BridgeSet used, double seconds) {
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++)
        if (bridge_set_has(used, bridge))
            shares->seconds_with[bridge] += seconds / __builtin_popcount(used);
}

/* A bridge that has had no time may be one that no program can use, so it is not waited for. */
BridgeSet time_shares_overdrawn(const TimeShares *shares) {
    double total = 0;
    unsigned count = 0;
    BridgeSet overdrawn = 0;
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++) {
        total += shares->seconds_with[bridge];
        count += shares->seconds_with[bridge] > 0;
    }
    for (Bridge bridge = 0; count && bridge < BRIDGE_COUNT; bridge++)
        if (shares->seconds_with[bridge] > MOST_TIMES_MEAN * total / count + SLACK_SECONDS)
            overdrawn |= 1U << bridge;
    return overdrawn;
}
