/* The discovery's side of a probe: a throw-away worker that opens drivers and tries their parts.
 * One that dies in a part is started again without it. */
#pragma once

#include "runner/discovery/discovery.h"

typedef struct {
    Discovery *discovery;
    bool forks;
    unsigned profiles; /* to try, as a bit for each */
    unsigned used;     /* the APIs whose failures are findings, as a bit for each */
    /* The GL platform is not the device's usual one, and only a guess. That it gives no context is
     * then no finding, however it fails. */
    bool guesses_platform;
} Prober;

typedef struct {
    Worker worker;
    uint32_t inherited; /* the omissions of the discovery that its log began with */
    unsigned fatal_formats;
} Probe;

void probe_start(const Prober *prober, Probe *probe, Request request);
/* Waits for it, and adds its omissions and failures to the discovery. False, with the reason,
 * unless it has done its task. The caller reads the shared state, and then calls worker_free. */
bool probe_finish(const Prober *prober, Probe *probe, Error *reason);
