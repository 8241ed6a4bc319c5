/* GL work that only takes time, for a background load. */
#pragma once

#include "driver/device/device.h"

/* Draws for about this long in the current context, and waits for it. False if a call failed. */
bool gl_keep_busy(Device *device, double seconds);
