/* Places stalls where they provoke races: directly before a write or a read whose bytes another
 * timeline goes on to use. Anywhere else they only cost time. */
#pragma once

#include "base/random.h"
#include "program/capabilities.h"

/* Whether a stall before this step can delay it. */
bool stalls_can_hold(const Step *step);
/* Adds a stall or two to a legal program that has none, which stays legal. False if it has no place
 * for one. */
bool stalls_add(Program *program, const Capabilities *capabilities, Random *random);
/* Returns whether there were any. */
bool stalls_remove(Program *program);
