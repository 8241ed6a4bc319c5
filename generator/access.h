/* Chooses the steps that read and write: a timeline, an action, operands and their geometry. What
 * comes out is valid, and needs repair.h to become legal. */
#pragma once

#include "base/random.h"
#include "program/capabilities.h"

/* What every part of the generator works on. All three are borrowed. */
typedef struct {
    Program *program;
    const Capabilities *capabilities;
    Random *random;
} Draft;

enum { ANY_OBJECT = MAX_OBJECTS };

/* A new access that uses `object`, or any object. False if a few tries gave none. */
bool access_choose(const Draft *draft, uint32_t object, Step *step);
/* Chooses new regions and data for a step, keeping its action and objects. */
bool access_reshape(const Draft *draft, Step *step);
/* Chooses a new timeline and action for a step, keeping its objects. */
bool access_reassign(const Draft *draft, Step *step);
