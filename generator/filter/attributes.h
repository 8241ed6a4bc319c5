/* What can be said of a step beyond its row in the step table: of its objects, its geometry, what
 * came before it, and its program. docs/aiming.md lists these for users, as features. */
#pragma once

#include "oracle/plan.h"
#include "program/breach.h"
#include "program/churn.h"

/* Where two would serve alike, a trigger takes the earlier. */
typedef enum {
    /* Of an object, and of a step on it. */
    ATTRIBUTE_BUFFER,
    ATTRIBUTE_IMAGE,
    ATTRIBUTE_PRIVATE,
    ATTRIBUTE_SHARED,
    ATTRIBUTE_BRIDGES,
    ATTRIBUTE_EGL_IMAGE = ATTRIBUTE_BRIDGES + BRIDGE_COUNT,
    ATTRIBUTE_MAPPED,
    ATTRIBUTE_READ_ONLY,
    ATTRIBUTE_WRITE_ONLY,
    ATTRIBUTE_FLAGS, /* all but none */
    ATTRIBUTE_IN_GL = ATTRIBUTE_FLAGS + OBJECT_FLAG_COUNT - 1,
    ATTRIBUTE_IN_CL,
    ATTRIBUTE_IN_CUDA,
    ATTRIBUTE_SHAPES, /* all but that of a buffer */
    ATTRIBUTE_MIPMAPPED = ATTRIBUTE_SHAPES + SHAPE_BUFFER,
    ATTRIBUTE_MUTABLE,
    ATTRIBUTE_SHARED_LEVEL,
    ATTRIBUTE_IMPORT_OFFSET,
    ATTRIBUTE_EXACT_FIT,
    ATTRIBUTE_SETUPS,
    ATTRIBUTE_FORMATS = ATTRIBUTE_SETUPS + SETUP_COUNT,
    ATTRIBUTE_CHANNEL_TYPES = ATTRIBUTE_FORMATS + FORMAT_COUNT,
    ATTRIBUTE_TEXEL_SIZES = ATTRIBUTE_CHANNEL_TYPES + CHANNEL_TYPE_COUNT,
    /* Of the program. */
    ATTRIBUTE_CORE = ATTRIBUTE_TEXEL_SIZES + 5,
    ATTRIBUTE_ES,
    ATTRIBUTE_COMPATIBILITY,
    ATTRIBUTE_FIRST_OF_STEPS,
    ATTRIBUTE_THREADS = ATTRIBUTE_FIRST_OF_STEPS,
    ATTRIBUTE_UNFLUSHED,
    ATTRIBUTE_STALLED,
    ATTRIBUTE_EXCUSED,
    ATTRIBUTE_LEAKS,
    ATTRIBUTE_KEPT,
    /* Of a step alone. */
    ATTRIBUTE_WHOLE,
    ATTRIBUTE_PART,
    ATTRIBUTE_ONE_OBJECT,
    ATTRIBUTE_TWO_OBJECTS,
    ATTRIBUTE_TWO_FORMATS,
    ATTRIBUTE_SCALED,
    ATTRIBUTE_VIEW_KINDS,
    ATTRIBUTE_FROM_VIEW = ATTRIBUTE_VIEW_KINDS + VIEW_KIND_COUNT,
    ATTRIBUTE_TO_VIEW,
    ATTRIBUTE_REINTERPRETED,
    ATTRIBUTE_FROM_SIBLING,
    ATTRIBUTE_TO_SIBLING,
    ATTRIBUTE_UPPER_LEVEL,
    ATTRIBUTE_UPPER_LAYER,
    ATTRIBUTE_SEVERAL_LAYERS,
    ATTRIBUTE_PITCHED,
    ATTRIBUTE_PADDING_OUTSIDE,
    ATTRIBUTE_OFFSET,
    ATTRIBUTE_UNALIGNED,
    ATTRIBUTE_OVER,
    ATTRIBUTE_UP_TO = ATTRIBUTE_OVER + 7,
    ATTRIBUTE_TYPED = ATTRIBUTE_UP_TO + 7,
    ATTRIBUTE_LITERAL,
    ATTRIBUTE_EXCESS,
    ATTRIBUTE_JOINED,
    ATTRIBUTE_CONCURRENT,
    ATTRIBUTE_HAND_OFF,
    ATTRIBUTE_IN_FLIGHT,
    ATTRIBUTE_AFTER_FILL,
    ATTRIBUTE_AFTER_COPY,
    ATTRIBUTE_AFTER_LAUNCH,
    ATTRIBUTE_REPEAT,
    ATTRIBUTE_BREACH,
    ATTRIBUTE_BREACH_CLASSES,
    ATTRIBUTE_BREACH_KINDS = ATTRIBUTE_BREACH_CLASSES + BREACH_CLASS_COUNT, /* all but none */
    ATTRIBUTE_CHURN = ATTRIBUTE_BREACH_KINDS + BREACH_COUNT - 1, /* any; and then each kind */
    ATTRIBUTE_QUEUE_KINDS = ATTRIBUTE_CHURN + CHURN_COUNT,       /* all but the plain one */
    ATTRIBUTE_COUNT = ATTRIBUTE_QUEUE_KINDS + QUEUE_KIND_COUNT - 1
} Attribute;

enum { ATTRIBUTE_SET_WORDS = (ATTRIBUTE_COUNT + 63) / 64 };

/* A zeroed set is empty. */
typedef struct {
    uint64_t words[ATTRIBUTE_SET_WORDS];
} AttributeSet;

static inline bool attribute_set_has(AttributeSet set, unsigned attribute) {
    return set.words[attribute / 64] >> attribute % 64 & 1U;
}

static inline AttributeSet attribute_set_with(AttributeSet set, unsigned attribute) {
    set.words[attribute / 64] |= (uint64_t)1 << attribute % 64;
    return set;
}

static inline AttributeSet attribute_set_union(AttributeSet set, AttributeSet more) {
    for (size_t i = 0; i < ATTRIBUTE_SET_WORDS; i++)
        set.words[i] |= more.words[i];
    return set;
}

/* Leaves out those from `first` to just before `end`. */
static inline AttributeSet attribute_set_without(AttributeSet set, unsigned first, unsigned end) {
    for (unsigned attribute = first; attribute < end; attribute++)
        set.words[attribute / 64] &= ~((uint64_t)1 << attribute % 64);
    return set;
}

static inline AttributeSet attribute_set_only(AttributeSet set, unsigned first, unsigned end) {
    return attribute_set_without(attribute_set_without(set, 0, first), end, ATTRIBUTE_COUNT);
}

static inline AttributeSet attribute_set_both(AttributeSet set, AttributeSet other) {
    for (size_t i = 0; i < ATTRIBUTE_SET_WORDS; i++)
        set.words[i] &= other.words[i];
    return set;
}

static inline unsigned attribute_set_count(AttributeSet set) {
    unsigned count = 0;
    for (size_t i = 0; i < ATTRIBUTE_SET_WORDS; i++)
        count += (unsigned)__builtin_popcountll(set.words[i]);
    return count;
}

static inline bool attribute_set_covers(AttributeSet set, AttributeSet part) {
    uint64_t missing = 0;
    for (size_t i = 0; i < ATTRIBUTE_SET_WORDS; i++)
        missing |= part.words[i] & ~set.words[i];
    return !missing;
}

static inline bool attribute_set_equal(AttributeSet a, AttributeSet b) {
    return attribute_set_covers(a, b) && attribute_set_covers(b, a);
}

static inline bool attribute_set_is_empty(AttributeSet set) {
    return attribute_set_covers((AttributeSet){0}, set);
}

/* Those that the declarations settle. */
static inline AttributeSet attributes_declared(AttributeSet set) {
    return attribute_set_without(set, ATTRIBUTE_FIRST_OF_STEPS, ATTRIBUTE_COUNT);
}

static inline AttributeSet attributes_without_breach(AttributeSet set) {
    return attribute_set_without(set, ATTRIBUTE_BREACH, ATTRIBUTE_CHURN);
}

static inline AttributeSet attributes_without_churn(AttributeSet set) {
    return attribute_set_without(set, ATTRIBUTE_CHURN, ATTRIBUTE_QUEUE_KINDS);
}

static inline bool attributes_have_breach(AttributeSet set) {
    return !attribute_set_covers(attributes_without_breach(set), set);
}

static inline bool attributes_have_churn(AttributeSet set) {
    return !attribute_set_covers(attributes_without_churn(set), set);
}

/* Those that the plainest program lacks, such as a view or a bridge. A minimized program has one
 * only if its failure needs it. */
AttributeSet attributes_unusual(AttributeSet set);

/* Leaves out those that follow from the others. */
AttributeSet attributes_without_implied(AttributeSet set);

/* Stands where an action would, for the calls that make, fill, read and destroy an object. */
enum { DECLARATION = ACTION_COUNT };

/* One operation of a plan, or one of its objects. */
typedef struct {
    AttributeSet attributes;
    uint32_t action;  /* or DECLARATION */
    uint64_t objects; /* that it touches, as a bit for each index modulo 64 */
} StepAttributes;

const char *attribute_name(Attribute attribute);
AttributeSet attributes_of_object(const Program *program, uint32_t index);
/* One for each operation, and then one for each object. The caller frees them. */
StepAttributes *attributes_of_plan(const Plan *plan);

static inline size_t step_attributes_count(const Plan *plan) {
    return plan->count + plan->program->object_count;
}
