/* Makes a program as small as a predicate lets it be: its steps, objects, timelines, threads,
 * rounds and geometry. This knows nothing of how programs run, or of what the predicate looks for.
 */
#pragma once

#include "program/capabilities.h"

typedef enum { SHRINK_REFUSE, SHRINK_ACCEPT, SHRINK_STOP } ShrinkAnswer;

enum { MAX_SUSPECT_STEPS = 3 };
/* A longer program is cut chain by chain. Its steps say nothing of a trigger until it has been. */
enum { MOST_NARROW_STEPS = 128 };

typedef struct {
    /* Each candidate is legal, within the capabilities, smaller than the last that was accepted,
     * and offered only once. */
    ShrinkAnswer (*test)(void *context, const Program *candidate);
    void *context;
    const Capabilities *capabilities;
    uint32_t
        suspects[MAX_SUSPECT_STEPS]; /* steps that are likely to be needed, from 1; 0 for none */
} ShrinkOptions;

/* Replaces a legal program with the last candidate that was accepted. False if it was stopped. */
bool shrink(Program *program, const ShrinkOptions *options);
