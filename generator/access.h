/* Chooses the steps that read and write: a timeline, an action, operands and their geometry. What
 * comes out is valid, and needs repair.h to become legal. */
#pragma once

#include "base/random.h"
#include "program/capabilities.h"

/* What every part of the generator works on. All of it is borrowed. */
typedef struct {
    Program *program;
    const Capabilities *capabilities;
    Random *random;
    const GlConfig *gl_config; /* that the program keeps to */
} Draft;

static inline bool draft_has(const Draft *draft, Ability ability) {
    return capabilities_have(draft->capabilities, draft->gl_config, ability);
}

enum { ANY_OBJECT = MAX_OBJECTS };

/* A new access that uses `object`, or any object. False if a few tries gave none. */
bool access_choose(const Draft *draft, uint32_t object, Step *step);
/* Chooses new regions and data for a step, keeping its action and objects. */
bool access_reshape(const Draft *draft, Step *step);
/* Chooses a new timeline and action for a step, keeping its objects. */
bool access_reassign(const Draft *draft, Step *step);
/* Now and then, a second launch that one kernel could perform together with this access. */
bool access_choose_twin(const Draft *draft, const Step *first, Step *twin);
/* Whether the step is valid, and within what the device and repair can do. */
bool access_is_possible(const Draft *draft, const Step *step);
