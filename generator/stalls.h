/* Places stalls where they provoke races: directly before a write or a read whose bytes another
 * timeline goes on to use. Anywhere else they only cost time. */
#pragma once

#include "base/random.h"
#include "program/capabilities.h"

/* One program in this many has stalls, which make it several times slower. */
enum { STALLED_ONE_IN = 4 };

/* Whether a stall before this step can delay it. */
bool stalls_can_hold(const Step *step);
/* Adds a stall or two to a legal program that has none, if any place suits. It stays legal. */
void stalls_add(Program *program, const Capabilities *capabilities, Random *random);
/* Returns whether there were any. */
bool stalls_remove(Program *program);
