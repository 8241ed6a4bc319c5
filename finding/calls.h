/* The calls that a reader of a finding needs, picked from the trace of one run. */
#pragma once

#include "finding/finding.h"

#include <jansson.h>

/* A longer program's trace is not read by anyone, and may take minutes to print. */
enum { MOST_TRACED_STEPS = 2000 };

/* A new array, each item of which has a `place`, such as "set-up" or "step 2", and a `call` with
 * its arguments. It has what makes the objects, the steps, and the failing call wherever it is. */
json_t *calls_from_trace(const char *trace, const Finding *finding);
