/* Makes a race that showed by luck show every time, by stalling the step that was overtaken. A
 * stall changes only timing, so the program means what it did. This knows nothing of how programs
 * run. */
#pragma once

#include "finding/results.h"

/* Longer than a loaded machine keeps a thread waiting for the CPU. */
enum { PROVOKE_MICROSECONDS = 20000 };

/* Steps, counted from 1. */
typedef struct {
    uint32_t numbers[32];
    size_t count;
} StallPlaces;

/* The steps that are worth stalling, the likeliest first: those that the finding points to, unless
 * it is NULL, and then those whose bytes another timeline goes on to use. */
StallPlaces provoke_places(const Program *program, const Finding *finding);
/* Makes a copy with a stall before this step, in place of its other stalls unless `adds`. Returns
 * the stall's own number, or 0 with nothing to free if it cannot have one there. */
uint32_t provoke_stall(const Program *program, uint32_t number, bool adds, Program *stalled);

/* Whether the program fails in each of PROVOKE_RUNS runs, at least once with the signature that
 * `finding` has. It then holds that failure. */
typedef bool AlwaysFails(void *context, const Program *program, Finding *finding);

enum { PROVOKE_RUNS = 3 };

/* If one stall makes it fail every time, this replaces both the program and the finding,
 * and returns true. */
bool provoke(Program *program, Finding *finding, AlwaysFails *always_fails, void *context);
/* The answer of an AlwaysFails whose runs gave this result, which it frees. */
bool provoke_judge(ReplayResult *result, Finding *finding);
