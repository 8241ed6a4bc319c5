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

typedef enum {
    SYNC_NONE,
    SYNC_GL_FENCE,
    SYNC_EGL_FENCE,
    SYNC_CL_EVENT,
    SYNC_CUDA_EVENT,
    SYNC_NATIVE_FENCE,
    SYNC_SEMAPHORE
} SyncKind;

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
} Trait;

typedef enum __attribute__((packed)) {
    ACTION_REPEAT,
    ACTION_DONE,
    HOST_FILL,
    HOST_CHECK,
    HOST_FILL_IMPORTED_BUFFER,
    HOST_FILL_IMPORTED_IMAGE,
    HOST_CHECK_IMPORTED_BUFFER,
    HOST_CHECK_IMPORTED_IMAGE,
    HOST_FILL_GBM,
    HOST_CHECK_GBM,
    HOST_FILL_DMA_BUF,
    HOST_CHECK_DMA_BUF,

    GL_FILL_BUFFER,
    GL_CLEAR_BUFFER_RANGE,
    GL_FILL_IMAGE,
    GL_CLEAR_IMAGE,
    GL_CLEAR_ATTACHMENT,
    GL_COPY_BUFFER,
    GL_COPY_IMAGE,
    GL_BLIT,
    GL_COPY_TEX,
    GL_UNPACK,
    GL_PACK,
    GL_GET_IMAGE,
    GL_DISPATCH_BUFFER,
    GL_DISPATCH_IMAGE,
    GL_DRAW,
    GL_CHECK_BUFFER,
    GL_CHECK_READ_PIXELS,
    GL_CHECK_GET_IMAGE,
    GL_SIGNAL,
    GL_SIGNAL_EGL,
    GL_WAIT_DEVICE,
    GL_WAIT_HOST,
    GL_WAIT_HOST_FLUSH,
    GL_WAIT_EGL_DEVICE,
    GL_WAIT_EGL_HOST,
    GL_WAIT_EGL_HOST_FLUSH,
    GL_FLUSH,
    GL_FINISH,
    GL_BARRIER,
    GL_REBIND,
    GL_FILL_MAPPED,
    GL_COPY_MAPPED,
    GL_CHECK_MAPPED,
    GL_SIGNAL_NATIVE,
    GL_WAIT_NATIVE_DEVICE,
    GL_WAIT_NATIVE_HOST,
    GL_WAIT_NATIVE_POLL,
    GL_WAIT_CL_DEVICE,
    GL_WAIT_CL_HOST,
    GL_WAIT_CL_EGL_DEVICE,
    GL_WAIT_CL_EGL_HOST,
    GL_WAIT_CUDA_DEVICE,
    GL_WAIT_CUDA_HOST,
    GL_SIGNAL_SEMAPHORE,
    GL_WAIT_SEMAPHORE,
    GL_ACQUIRE_FRAME,
    GL_RELEASE_FRAME,
    GL_SAMPLE_FRAME,
    GL_STALL_DRAW,
    GL_STALL_WAIT,
    GL_STALL_UNMAP,
    GL_RESPECIFY_BUFFER,
    GL_RESPECIFY_IMAGE,
    GL_RECREATE_BUFFER,
    GL_RECREATE_IMAGE,
    GL_DOWNLOAD_BUFFER,
    GL_DOWNLOAD_IMAGE,

    CL_WRITE_BUFFER,
    CL_FILL_BUFFER,
    CL_WRITE_IMAGE,
    CL_FILL_IMAGE,
    CL_COPY_BUFFER,
    CL_COPY_IMAGE,
    CL_UNPACK,
    CL_PACK,
    CL_LAUNCH_BUFFER,
    CL_LAUNCH_IMAGE,
    CL_CHECK_BUFFER,
    CL_CHECK_IMAGE,
    CL_ACQUIRE_HOST,
    CL_RELEASE_HOST,
    CL_SIGNAL_MARKER,
    CL_SIGNAL_EVENT,
    CL_WAIT_BARRIER,
    CL_WAIT_LIST,
    CL_WAIT_HOST,
    CL_FLUSH,
    CL_FINISH,
    CL_STALL,
    CL_STALL_WAIT,
    CL_LAUNCH_WITH_NEXT,
    CL_LAUNCH_READ_WRITE,
    CL_ACQUIRE_GL,
    CL_RELEASE_GL,
    CL_ACQUIRE_GL_IMPLICIT,
    CL_RELEASE_GL_IMPLICIT,
    CL_WAIT_GL_LIST,
    CL_WAIT_GL_HOST,
    CL_ACQUIRE_EGL,
    CL_RELEASE_EGL,
    CL_WAIT_EGL_LIST,
    CL_WAIT_EGL_HOST,
    CL_ACQUIRE_IMPORTED,
    CL_RELEASE_IMPORTED,
    CL_SIGNAL_SEMAPHORE,
    CL_WAIT_SEMAPHORE,
    CL_BARRIER,
    CL_WRITE_RECT,
    CL_COPY_RECT,
    CL_RECREATE_BUFFER,
    CL_RECREATE_IMAGE,
    CL_READ_BUFFER,
    CL_READ_RECT,
    CL_READ_IMAGE,
    CL_FILL_MAPPED_BUFFER,
    CL_FILL_MAPPED_IMAGE,
    CL_REFILL_BUFFER,
    CL_REFILL_IMAGE,
    CL_CHECK_MAPPED_BUFFER,
    CL_CHECK_MAPPED_IMAGE,

    CUDA_WRITE_BUFFER,
    CUDA_MEMSET,
    CUDA_WRITE_IMAGE,
    CUDA_COPY_BUFFER,
    CUDA_COPY_IMAGE,
    CUDA_UNPACK,
    CUDA_PACK,
    CUDA_LAUNCH_BUFFER,
    CUDA_LAUNCH_IMAGE,
    CUDA_CHECK_BUFFER,
    CUDA_CHECK_IMAGE,
    CUDA_ACQUIRE_GL,
    CUDA_RELEASE_GL,
    CUDA_SIGNAL,
    CUDA_WAIT_DEVICE,
    CUDA_WAIT_HOST,
    CUDA_FINISH,
    CUDA_FINISH_CONTEXT,
    CUDA_STALL,
    CUDA_STALL_WAIT,
    CUDA_WAIT_EGL_DEVICE,
    CUDA_WAIT_EGL_HOST,
    CUDA_SIGNAL_SEMAPHORE,
    CUDA_WAIT_SEMAPHORE,
    CUDA_PRESENT_FRAME,
    CUDA_RETURN_FRAME,
    CUDA_ACQUIRE_FRAME,
    CUDA_RELEASE_FRAME,
    ACTION_COUNT
} Action;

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
} ActionInfo;

extern const ActionInfo actions[ACTION_COUNT];

static inline bool action_has(Action action, unsigned traits) {
    return (actions[action].traits & traits) != 0;
}

/* Reads or writes an object's contents. */
static inline bool action_is_access(Action action) {
    return actions[action].verb <= VERB_CHECK;
}

static inline bool action_writes(Action action) {
    return actions[action].verb <= VERB_LAUNCH;
}

static inline bool action_respecifies(Action action) {
    return action == GL_RESPECIFY_BUFFER || action == GL_RESPECIFY_IMAGE;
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

/* The bridges whose objects it cannot use, since it would map them. */
static inline BridgeSet action_unmappable(Action action) {
    return !action_has(action, TRAIT_MAPS) ? 0
           : actions[action].api == API_GL ? ONLY(CL_HOST) | ONLY(OPAQUE_FD)
                                           : ALL_BRIDGES;
}

static inline bool action_is_block_mark(Action action) {
    return action == ACTION_REPEAT || action == ACTION_DONE;
}

/* The API's first action with this verb, or ACTION_COUNT. */
Action action_find(Api api, Verb verb);
/* The API's first way to check an object of this kind, or ACTION_COUNT. */
Action action_find_check(Api api, Kind kind);
