/* Makes the invalid copy of a step's call: see program/breach.h. Back ends know nothing of it,
 * since the invalid is made at the dispatcher from the valid call's arguments. */
#pragma once

#include "driver/backend/backend.h"

/* Runs the performer, and breaches the operation's call when that comes by. */
void breach_perform(Lane *lane, const Operation *operation, StepFn *step_fn);
