/* What can be said of a step beyond its row in the step table: of its objects, its geometry, what
 * came before it, and its program. docs/aiming.md lists these for users, as features. */
#pragma once

#include "oracle/plan.h"
#include "program/breach.h"
#include "program/churn.h"

/* Where two would serve alike, steering takes the earlier. */
typedef enum {
    /* Of an object, and of a step on it. */
    ASPECT_BUFFER,
    ASPECT_IMAGE,
    ASPECT_PRIVATE,
    ASPECT_SHARED,
    ASPECT_BRIDGES,
    ASPECT_EGL_IMAGE = ASPECT_BRIDGES + BRIDGE_COUNT,
    ASPECT_MAPPED,
    ASPECT_READ_ONLY,
    ASPECT_WRITE_ONLY,
    ASPECT_FLAGS, /* all but none */
    ASPECT_IN_GL = ASPECT_FLAGS + OBJECT_FLAG_COUNT - 1,
    ASPECT_IN_CL,
    ASPECT_IN_CUDA,
    ASPECT_SHAPES, /* all but that of a buffer */
    ASPECT_MIPMAPPED = ASPECT_SHAPES + SHAPE_BUFFER,
    ASPECT_MUTABLE,
    ASPECT_SHARED_LEVEL,
    ASPECT_IMPORT_OFFSET,
    ASPECT_EXACT_FIT,
    ASPECT_FORMATS,
    ASPECT_CHANNEL_TYPES = ASPECT_FORMATS + FORMAT_COUNT,
    ASPECT_TEXEL_SIZES = ASPECT_CHANNEL_TYPES + CHANNEL_TYPE_COUNT,
    /* Of the program. */
    ASPECT_CORE = ASPECT_TEXEL_SIZES + 5,
    ASPECT_ES,
    ASPECT_FIRST_OF_STEPS,
    ASPECT_THREADS = ASPECT_FIRST_OF_STEPS,
    ASPECT_UNFLUSHED,
    ASPECT_STALLED,
    ASPECT_LEAKS,
    /* Of a step alone. */
    ASPECT_WHOLE,
    ASPECT_PART,
    ASPECT_ONE_OBJECT,
    ASPECT_TWO_OBJECTS,
    ASPECT_VIEW_KINDS,
    ASPECT_FROM_VIEW = ASPECT_VIEW_KINDS + VIEW_KIND_COUNT,
    ASPECT_TO_VIEW,
    ASPECT_REINTERPRETED,
    ASPECT_FROM_SIBLING,
    ASPECT_TO_SIBLING,
    ASPECT_UPPER_LEVEL,
    ASPECT_UPPER_LAYER,
    ASPECT_SEVERAL_LAYERS,
    ASPECT_PITCHED,
    ASPECT_OFFSET,
    ASPECT_UNALIGNED,
    ASPECT_OVER,
    ASPECT_UP_TO = ASPECT_OVER + 7,
    ASPECT_TYPED = ASPECT_UP_TO + 7,
    ASPECT_LITERAL,
    ASPECT_EXCESS,
    ASPECT_HAND_OFF,
    ASPECT_AFTER_FILL,
    ASPECT_AFTER_COPY,
    ASPECT_AFTER_LAUNCH,
    ASPECT_REPEAT,
    ASPECT_BREACH,
    ASPECT_BREACH_CLASSES,
    ASPECT_CHURN = ASPECT_BREACH_CLASSES + BREACH_CLASS_COUNT, /* any; and then each kind */
    ASPECT_QUEUE_KINDS = ASPECT_CHURN + CHURN_COUNT,           /* all but the plain one */
    ASPECT_COUNT = ASPECT_QUEUE_KINDS + QUEUE_KIND_COUNT - 1
} Aspect;

enum { ASPECT_SET_WORDS = (ASPECT_COUNT + 63) / 64 };

/* A zeroed set is empty. */
typedef struct {
    uint64_t words[ASPECT_SET_WORDS];
} AspectSet;

static inline bool aspect_set_has(AspectSet set, unsigned aspect) {
    return set.words[aspect / 64] >> aspect % 64 & 1U;
}

static inline AspectSet aspect_set_with(AspectSet set, unsigned aspect) {
    set.words[aspect / 64] |= (uint64_t)1 << aspect % 64;
    return set;
}

static inline AspectSet aspect_set_union(AspectSet set, AspectSet more) {
    for (size_t i = 0; i < ASPECT_SET_WORDS; i++)
        set.words[i] |= more.words[i];
    return set;
}

/* Leaves out those from `first` to just before `end`. */
static inline AspectSet aspect_set_without(AspectSet set, unsigned first, unsigned end) {
    for (unsigned aspect = first; aspect < end; aspect++)
        set.words[aspect / 64] &= ~((uint64_t)1 << aspect % 64);
    return set;
}

static inline bool aspect_set_covers(AspectSet set, AspectSet part) {
    uint64_t missing = 0;
    for (size_t i = 0; i < ASPECT_SET_WORDS; i++)
        missing |= part.words[i] & ~set.words[i];
    return !missing;
}

static inline bool aspect_set_is_empty(AspectSet set) {
    return aspect_set_covers((AspectSet){0}, set);
}

/* Those that the declarations settle. */
static inline AspectSet aspects_declared(AspectSet set) {
    return aspect_set_without(set, ASPECT_FIRST_OF_STEPS, ASPECT_COUNT);
}

static inline AspectSet aspects_without_breach(AspectSet set) {
    return aspect_set_without(set, ASPECT_BREACH, ASPECT_CHURN);
}

static inline AspectSet aspects_without_churn(AspectSet set) {
    return aspect_set_without(set, ASPECT_CHURN, ASPECT_QUEUE_KINDS);
}

static inline bool aspects_have_breach(AspectSet set) {
    return !aspect_set_covers(aspects_without_breach(set), set);
}

/* Stands where an action would, for the calls that make, fill, read and destroy an object. */
enum { DECLARATION = ACTION_COUNT };

/* One operation of a plan, or one of its objects. */
typedef struct {
    AspectSet aspects;
    uint32_t action; /* or DECLARATION */
} Deed;

const char *aspect_name(Aspect aspect);
AspectSet aspects_of_object(const Program *program, uint32_t index);
/* One for each operation, and then one for each object. The caller frees them. */
Deed *aspects_of_plan(const Plan *plan);

static inline size_t deed_count(const Plan *plan) {
    return plan->count + plan->program->object_count;
}
