/* Places stalls where they provoke races: directly before an access that another timeline must wait
 * for. Anywhere else they only cost time. */
#pragma once

#include "base/random.h"
#include "program/program.h"

/* Adds a stall or two to a legal program, which stays legal. False if it has no place for one. */
bool stalls_add(Program *program, Random *random);
/* Returns whether there were any. */
bool stalls_remove(Program *program);
