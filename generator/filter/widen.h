/* Generates a campaign's wide programs: see wide.h. */
#pragma once

#include "generator/filter/filter.h"

/* Makes one of at most `width` chains, which keeps to the attempt's filter and has none of its
 * triggers. `hits` is as in features.h, or NULL to generate blindly. False if a few tries gave
 * none; otherwise the caller frees the program. */
bool widen_generate(Attempt attempt, const uint8_t *hits, uint32_t width, Program *program);
