/* What the tests on real drivers share: a rig with every bridge that works here. */
#pragma once

#include "tests/unit/support.h"
#include "triage/rig.h"

/* Skips the running test, saying why, unless these bridges work. */
Rig *rig_with(BridgeSet needed);
/* A generated program for one bridge, with its seed as its salt. */
Trial *generated_trial(const Rig *opened, Bridge bridge, uint64_t seed);
Trial *written_trial(const char *body);
