/* Rings: one object in slots, which a producer writes while a consumer reads the one before. What
 * comes out needs repair.h to become legal. */
#pragma once

#include "generator/access.h"

/* Appends two laps round a buffer, or round an image's layers, if some object suits. */
void ring_add(const Draft *draft);
