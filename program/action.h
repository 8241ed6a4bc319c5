/* The step table. A verb says what a step means; an action is one API's way of doing it, chosen in
 * the text by the timeline, the operands and `via=`. Everything else is driven by these rows. */
#pragma once

#include "program/ability.h"
#include "program/bridge.h"

typedef enum {
    VERB_FILL,
    VERB_COPY,
    VERB_LAUNCH,
    VERB_CHECK,
    VERB_ACQUIRE,
    VERB_RELEASE,
    VERB_SIGNAL,
    VERB_WAIT,
    VERB_FLUSH,
    VERB_FINISH,
    VERB_BARRIER,
    VERB_REBIND,
    VERB_STALL,
    VERB_REPEAT,
    VERB_DONE,
    VERB_COUNT
} Verb;

extern const char *const verb_names[VERB_COUNT];

/* What an operand must be. Objects are KIND_BUFFER or KIND_IMAGE. */
typedef enum { KIND_NONE, KIND_BUFFER, KIND_IMAGE, KIND_ANY } Kind;

/* How GL reaches an operand, which decides the barrier bit that it needs after a shader write. */
typedef enum {
    USE_ALL, /* no single bit names this use */
    USE_FETCH,
    USE_IMAGE,
    USE_STORAGE,
    USE_TEXTURE_UPDATE,
    USE_FRAMEBUFFER,
    USE_PIXEL_BUFFER,
    USE_BUFFER_UPDATE,
    USE_CLIENT_MAPPED,
    USE_VERTICES,
    USE_INDICES,
    USE_UNIFORMS,
    USE_COUNT
} Use;

extern const char *const use_names[USE_COUNT];

typedef enum {
    TRAIT_UNIFORM = 1 << 0,      /* a fill that repeats one element or texel */
    TRAIT_SAME_FORMAT = 1 << 1,  /* two images need one format, not only one texel size */
    TRAIT_TWO_OBJECTS = 1 << 2,  /* source and target cannot be one object */
    TRAIT_SHADER_WRITE = 1 << 3, /* writes outside GL's command order */
    TRAIT_BINDS_SOURCE = 1 << 4, /* binds the operand, which counts as a rebind */
    TRAIT_BINDS_TARGET = 1 << 5,
    TRAIT_CONVERTS = 1 << 6,     /* texels that are not integers pass through floating point */
    TRAIT_BLOCKS = 1 << 7,       /* the host waits */
    TRAIT_FLUSHES = 1 << 8,      /* it flushes its timeline; a wait, only for a signal made there */
    TRAIT_NO_COMMAND = 1 << 9,   /* puts no command of the program's on the timeline */
    TRAIT_ALL_STREAMS = 1 << 10, /* a finish that covers the whole context */
    TRAIT_WORDS_ONLY = 1 << 11,  /* a buffer kernel that has 32-bit elements only */
    TRAIT_DESKTOP = 1 << 12,     /* OpenGL ES has no such call */
    TRAIT_MAPS = 1 << 13,        /* maps its operands for the length of the step */
    TRAIT_LINKED = 1 << 14,      /* a wait that makes its own API's fence or event from another's */
    TRAIT_IMPLICIT = 1 << 15,    /* an acquire or release that the driver orders against GL */
    TRAIT_PRODUCER = 1 << 16,    /* an acquire or release at the producer's end of a stream */
    TRAIT_IN_PLACE = 1 << 17,    /* source and target are one region */
    TRAIT_WITH_NEXT = 1 << 18,   /* a launch that the next step's kernel performs as well */
    TRAIT_ROWS = 1 << 19,        /* its buffer ranges can have rows with a pitch */
    TRAIT_RENEWS = 1 << 20,      /* a fill that replaces its object's storage */
    TRAIT_RENDERS = 1 << 21,     /* may convert the rest of its target's layer too */
    TRAIT_DOWNLOADS = 1 << 22,   /* a check whose call returns with the bytes in host memory */
    TRAIT_LAYERS = 1 << 23,      /* its operands can have several layers */
    TRAIT_RESPECIFIES = 1 << 24, /* a renewal that keeps its object's name */
    TRAIT_BY_DIMENSIONS = 1 << 25, /* its first two other calls are the 1D and 3D forms */
    TRAIT_LISTS = 1 << 26,         /* a semaphore step that hands over the objects in its list= */
    TRAIT_GATES = 1 << 27,         /* a stall that the host ends, and not device work */
    TRAIT_ROUNDS = 1 << 28,        /* a clear that rounds its colour, as a kernel does */
    TRAIT_DRAWS = 1 << 29,         /* even a driver on the CPU defers it */
    TRAIT_NO_CALL = 1 << 30,       /* calls no driver: `call` is the one that once gave a pointer */
} Trait;

typedef enum __attribute__((packed)) {
#define ACTION(name, ...) name,
#define TARGET_NEEDS(...)
#include "program/actions.def"
#undef ACTION
#undef TARGET_NEEDS
    ACTION_COUNT
} Action;
_Static_assert(sizeof(Action) == 1, "Step and the sync matrix's keys give an action one byte");

/* How often the generator picks an access, against the others that fit. A row asks for more if few
 * objects can take it, and for less if it is only one more way of doing what another does. */
typedef enum { WEIGHT_BY_TRAITS, WEIGHT_RARE, WEIGHT_USUAL, WEIGHT_COMMON } ActionWeight;

enum { MAX_OTHER_CALLS = 3 };

typedef struct {
    Api api;
    Verb verb;
    const char *via;  /* NULL where there is no choice; the first row that fits is the default */
    const char *call; /* the API function that does the work */
    Kind source, target;
    unsigned traits;
    Use source_use, target_use;
    SyncKind sync;
    /* If any: an operand has one of these, or where there is no operand, some object does. */
    BridgeSet bridges;
    Ability needs;
    const char *other_calls[MAX_OTHER_CALLS]; /* made beside `call`, or other names for it */
    unsigned
        breaches; /* a bit for each for which the specification requires one particular error */
    ActionWeight weight;
    /* How many of its calls, from the first, Fencepost also makes by itself. Of the rows that have
     * such a call, one is enough to say so. */
    unsigned unasked;
} ActionInfo;

extern const ActionInfo actions[ACTION_COUNT];

static inline bool action_has(Action action, unsigned traits) {
    return (actions[action].traits & traits) != 0;
}

/* Reads or writes an object's contents. */
static inline bool action_is_access(Action action) {
    return actions[action].verb <= VERB_CHECK;
}

static inline bool action_is_wait(Action action) {
    return actions[action].verb == VERB_WAIT || actions[action].verb == VERB_FINISH ||
           actions[action].verb == VERB_BARRIER;
}

static inline bool action_writes(Action action) {
    return actions[action].verb <= VERB_LAUNCH;
}

/* Deletes its object and makes it again, under a new name. */
static inline bool action_recreates(Action action) {
    return action_has(action, TRAIT_RENEWS) && !action_has(action, TRAIT_RESPECIFIES);
}

static inline bool action_transfers_ownership(Action action) {
    return actions[action].verb == VERB_ACQUIRE || actions[action].verb == VERB_RELEASE;
}

/* Exists only to make accesses legal. */
static inline bool action_is_synchronization(Action action) {
    return actions[action].verb >= VERB_ACQUIRE && actions[action].verb <= VERB_REBIND;
}

/* An access that keeps the host waiting for its operands. That orders nothing else. */
static inline bool action_awaits_operands(Action action) {
    return action_has(action, TRAIT_MAPS | TRAIT_DOWNLOADS);
}

/* As a wait with a flush and one without. */
bool actions_are_one_call(Action a, Action b);

/* An access that its own context does not order after earlier commands. */
static inline bool action_skips_gl_order(Action action) {
    return action == GL_FILL_UNSYNCHRONIZED;
}

static inline bool action_uses_surface(Action action, bool is_target) {
    return action == CUDA_LAUNCH_IMAGE || (action == CUDA_SAMPLE && is_target);
}

/* A launch that can scale, and take some of its source's channels. */
static inline bool action_samples(Action action) {
    return action == GL_SAMPLE || action == CL_SAMPLE || action == CUDA_SAMPLE;
}

/* A draw whose source has a binding point of its own, which is bound only when it changes. */
static inline bool action_keeps_binding(Action action) {
    return action >= GL_SAMPLE && action <= GL_DRAW_UNIFORMS;
}

static inline bool action_keeps_host_waiting(Action action) {
    return action_has(action, TRAIT_BLOCKS) || action_awaits_operands(action);
}

/* The bridges whose objects it cannot use, since it would map them. */
static inline BridgeSet action_unmappable(Action action) {
    return action_has(action, TRAIT_MAPS) ? apis[actions[action].api].unmappable : 0;
}

/* Whether it exists for a bridge with any of these Sharing traits. */
static inline bool action_is_for(Action action, unsigned sharing) {
    return (actions[action].bridges & bridges_with(sharing)) != 0;
}

/* An acquire or release that the driver orders against the home context's uses of its object. */
static inline bool action_orders_uses(Action action) {
    return action_has(action, TRAIT_IMPLICIT) && action_is_for(action, SHARING_ORDERS_USES);
}

static inline bool action_can_join(Action action) {
    return action_transfers_ownership(action) && action_is_for(action, SHARING_JOINS);
}

static inline bool action_is_block_mark(Action action) {
    return action == ACTION_REPEAT || action == ACTION_DONE;
}

/* The API's first action with this verb, or ACTION_COUNT. */
Action action_find(Api api, Verb verb);
/* The first of those with this via=, or ACTION_COUNT. */
Action action_find_via(Api api, Verb verb, const char *via);
/* The API's first way to check an object of this kind, or ACTION_COUNT. */
Action action_find_check(Api api, Kind kind);
/* The API's first wait that blocks the host and needs no flush before it. */
Action action_find_host_wait(Api api);
