/* Invalid calls are a finite table: a call, the condition that it breaks, and the kind of operand.
 * The sweep tries each entry once, in a program of its own. So a driver that accepts one ends no
 * program that was looking for something else. */
#pragma once

#include "base/random.h"
#include "program/capabilities.h"

/* The bytes of the record of what has been tried, which starts zeroed. */
enum { SWEEP_SIZE = 1 << 17 };

/* For a generated program. If it has invalid calls, it becomes that of an entry which one of its
 * steps offers and which has not been tried; or failing that, it loses them. */
void sweep_take_turn(Program *program, const Capabilities *capabilities, uint8_t *swept,
                     Random *random);
