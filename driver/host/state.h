/* The host back end's helpers, for bridges that map their objects. */
#pragma once

#include "driver/backend/backend.h"

/* Performs a fill or a check on an object whose first texel is at `base`, with its rows `pitch`
 * bytes apart. */
void host_access(Lane *lane, const Operation *operation, uint8_t *base, size_t pitch);
