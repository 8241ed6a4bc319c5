/* Gives a few steps of a finished program a breach: see program/breach.h. */
#pragma once

#include "base/random.h"
#include "program/program.h"

/* A breach asks for GL's error in mid-program, which can close the window of a race. */
enum { BREACHED_ONE_IN = 6 };

void breaches_add(Program *program, Random *random);
void breaches_remove(Program *program);
/* Removes those that no longer fit their steps. */
void breaches_settle(Program *program);
