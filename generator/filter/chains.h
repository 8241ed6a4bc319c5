/* Generates the programs that give a rare fault many chances. A chain is a new program that is
 * repeated for many rounds, with witnesses. */
#pragma once

#include "generator/filter/filter.h"

/* Makes a wide program (see wide.h) of at most `width` chains, which keeps to the attempt's filter
 * and has none of its triggers. `hits` is as in features.h, or NULL to generate blindly. False if a
 * few tries gave none; otherwise the caller frees the program. */
bool chains_generate(Attempt attempt, const uint8_t *hits, uint32_t width, Program *program);
/* The same for one chain alone, with a brief stall in each round. In a wide program, the other
 * chains' waits would supply an edge that the driver has lost. */
bool chains_generate_stalled_loop(Attempt attempt, const uint8_t *hits, Program *program);
