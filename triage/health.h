/* Tells a device that has stopped working from a bug in one program: on such a device, even the
 * least program fails. */
#pragma once

#include "triage/rig.h"

typedef enum {
    HEALTH_UNWATCHED, /* nobody asks, or that program has never passed and so proves nothing */
    HEALTH_UNTRIED,
    HEALTH_PROVEN, /* it has passed */
} Health;

/* Makes a buffer of this size in each API, and reads it back. */
bool health_check(Rig *rig, uint32_t size, Problem *problem);
