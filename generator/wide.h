/* Wide programs: independent chains of steps on shared timelines, merged context by context so that
 * their hand-offs coincide. A GPU then switches between contexts once for all of them. */
#pragma once

#include "program/capabilities.h"

/* With lines of the usual length, the text of that many steps is an input that libFuzzer takes. */
enum { MAX_WIDTH = 256, MAX_WIDE_STEPS = 8192 };

typedef struct {
    Program program;
    size_t width;   /* how many chains it has */
    uint8_t *chain; /* for each step, the index of the chain that it came from */
} Wide;

/* False for a program with streams, threads, invalid calls or a leak check, or in sync mode. */
bool wide_can_take(const Program *chain);
/* Merges up to MAX_WIDTH legal programs that the device can run, with their blocks unrolled. The
 * first gives its modes and its salt, and only its stalls stay. A chain is left out if it has
 * another profile, if there is no room, or if the whole would be illegal or beyond the
 * capabilities. False, with nothing to free, if none can join the first. */
bool wide_merge(const Program *chains, size_t count, const Capabilities *capabilities, Wide *wide);
void wide_free(Wide *wide);
