/* A bug that depends on the data, or is too rare to minimize, fits another trigger to each of its
 * programs. What several of them have in common is nearer to its cause. */
#pragma once

#include "finding/known.h"

/* For a variant that is about to join the bug. It is sure if it fails with a wait after every step.
 */
void widen_trigger(const KnownBug *bug, Variant *variant, bool is_sure);
