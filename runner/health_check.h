/* Tells a device that has stopped working from a bug in one program: on such a device, even the
 * least program fails. */
#pragma once

#include "runner/runner.h"

/* Makes a buffer of this size in each API, and reads it back. */
bool health_check(Runner *runner, uint32_t size, Error *error);
