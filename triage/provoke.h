/* Makes a race that showed by luck show every time, by stalling the step that was overtaken. A
 * stall changes only timing, so the program means what it did. This knows nothing of how programs
 * run. */
#pragma once

#include "triage/replay.h"

/* Whether the program fails in each of PROVOKE_RUNS runs, at least once with the signature that
 * `finding` has. It then holds that failure. */
typedef bool AlwaysFails(void *context, const Program *program, Finding *finding);

enum { PROVOKE_RUNS = 3 };

/* If one stall makes it fail every time, this replaces both the program and the finding,
 * and returns true. */
bool provoke(Program *program, Finding *finding, AlwaysFails *always_fails, void *context);
/* The answer of an AlwaysFails whose runs gave this result, which it frees. */
bool provoke_judge(ReplayResult *result, Finding *finding);
