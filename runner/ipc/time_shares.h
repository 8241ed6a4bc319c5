/* How one worker divides a campaign among the kinds of program, and among the bridges. It is plain
 * data in the shared state, so it outlives the worker. Empty when zeroed. */
#pragma once

#include "program/bridge.h"

typedef enum {
    SHARE_NARROW, /* new programs of the usual size */
    SHARE_WIDE,   /* for faults that are rare */
    SHARE_LOOP,   /* stalled loops, for races that are rare */
    SHARE_CORPUS, /* what earlier campaigns kept */
    SHARE_COUNT
} Share;

typedef struct {
    double spent[SHARE_COUNT];
    double seconds_with[BRIDGE_COUNT];
} TimeShares;

/* The one that is furthest behind, of `open`, which has a bit for each that has work. */
Share time_shares_next(TimeShares *shares, unsigned open);
/* The cost is in any unit, but always the same. */
void time_shares_charge(TimeShares *shares, Share share, double cost);
/* A program's bridges pay equal parts. */
void time_shares_charge_bridges(TimeShares *shares, BridgeSet used, double seconds);
/* Those that have had more than their share, which never are all that have had any. */
BridgeSet time_shares_overdrawn(const TimeShares *shares);
