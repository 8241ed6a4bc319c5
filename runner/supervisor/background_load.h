/* Keeps the machine busy beside a campaign or a replay, which shifts a driver's timing. A process
 * has one load, made of its own threads and a worker, so it cannot outlive the process. */
#pragma once

#include "driver/device/description.h"
#include "finding/load.h"

/* The APIs that a discovery must have tried for it, as a bit for each. */
static inline unsigned background_load_apis(Load load) {
    return load & LOAD_GPU ? 1U << API_GL : 0;
}

/* Returns when the load is running. False, with nothing started, if GL does not work. */
bool background_load_start(Load load, const Selection *selection, double timeout, Error *error);
/* Warns if a part of it had ended by itself. */
void background_load_stop(void);
