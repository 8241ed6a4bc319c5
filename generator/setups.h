/* Varies how a finished program's objects and contexts are made: see program/setup.h. */
#pragma once

#include "base/random.h"
#include "program/capabilities.h"

/* Chooses them all afresh. Most programs get the usual ones. */
void setups_choose(Program *program, const Capabilities *capabilities, Random *random);
