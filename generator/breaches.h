/* Gives a few steps of a finished program a breach: see program/breach.h. */
#pragma once

#include "base/random.h"
#include "program/capabilities.h"

/* A breach asks for GL's error in mid-program, which can close the window of a race. */
enum { BREACHED_ONE_IN = 6 };

/* Adds no breach that is unsafe on these devices: see program/overrun.h. */
void breaches_add(Program *program, const Capabilities *capabilities, Random *random);
/* Removes the breaches that no longer fit their steps, or are unsafe. */
void breaches_drop_unfit(Program *program, const Capabilities *capabilities);
