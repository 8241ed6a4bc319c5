/* What a soak's supervisor keeps beside its campaign: the heartbeat, the time series of the
 * worker's and the device's condition, and the watch for a slow-down. docs/soak.md has their
 * formats. */
#pragma once

#include "fuzzers/campaign.h"
#include "stress/sensors.h"
#include "triage/trend.h"

/* It must stay where it is, and be closed before its campaign is freed. */
typedef struct {
    Campaign *campaign;
    char *heartbeat; /* the path */
    json_t *samples;
    double interval, next_sample, next_beat, next_save;
    uint64_t latencies[LATENCY_BUCKETS]; /* as at the last sample, like the next two */
    uint64_t spent, expected;
    uint64_t turns;
    double last_turn; /* when that count last rose */
    Slowdown slowdown;
    Sensors sensors;
} Vigil;

/* The campaign is open. `heartbeat` is a name in its folder. */
void vigil_open(Vigil *vigil, Campaign *campaign, const char *heartbeat);
/* Does whatever is due, and everything once the campaign has ended. A file that cannot be written
 * breaks the campaign off. */
void vigil_keep(Vigil *vigil, bool has_ended);
/* Lines for the end of the soak. */
void vigil_print(const Vigil *vigil, Text *text);
void vigil_close(Vigil *vigil);
