/* What a soak's supervisor and its worker tell each other, as plain data. */
#pragma once

#include "driver/exec/times.h"
#include "finding/finding.h"
#include "finding/workload.h"

#include <stdatomic.h>

/* The folder of a campaign's workspace that has the user's programs. */
#define SOAK_GIVEN "given"

/* An accepted invalid call costs the process, and a soak measures leaks in its own way. */
#define SOAK_EXCLUDED "breach,leaks"

enum { USUAL_PRESSURE_MEBIBYTES = 256 };

typedef struct {
    unsigned workloads; /* as a bit for each; with none, this is no soak */
    BridgeSet bridges;  /* of all but the given programs */
    uint64_t seed;
    uint32_t width;    /* of the ping-pong, or 0 for what suits the device */
    uint64_t pressure; /* the most bytes of objects at once */
    unsigned apis;     /* that the given programs use, perhaps with no bridge; a bit for each */
} SoakOrder;

enum { MAX_WORKLOADS = WORKLOAD_GENERATED * BRIDGE_COUNT + 1 + MAX_GIVEN };

/* A soak's part of the shared state. It outlives a worker, and the next goes on from there. */
typedef struct {
    SoakOrder order;

    SoakPlace place;
    uint64_t cycle, workload; /* whose turn is next */
    /* A workload that keeps failing sits out ever more cycles, so that it cannot eat the soak. */
    struct {
        uint32_t failures;
        uint64_t backoff_until;
    } workloads[MAX_WORKLOADS];
    bool in_turn;
    _Atomic bool has_no_workload;
    _Atomic uint64_t runs_of[WORKLOAD_COUNT];
    /* Of each profile's turns that have ended. */
    struct {
        _Atomic uint64_t microseconds, programs, handoffs;
    } totals_of[WORKLOAD_COUNT];
    Times times;
    /* Of the work that is the same in every cycle: what it has taken, and would have at first. */
    _Atomic uint64_t spent_microseconds, expected_microseconds;
    _Atomic uint64_t turns_ended, cycles_ended;
    _Atomic uint64_t repeats;              /* the most cycles that one worker has had as repeats */
    _Atomic uint64_t heap, resting_memory; /* after this worker's last cycle, or 0 */
    /* The leak that the soak would report if it ended now, in case the worker is killed. */
    _Atomic bool holds_leak;
    Finding held_leak;
} SoakTask;
