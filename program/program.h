/* A program in memory: timelines, objects and a flat list of steps. It owns its arrays and strings
 * until program_free. Nothing here checks anything: see validate.h and oracle/legality/. */
#pragma once

#include "program/action.h"
#include "program/format.h"

#include <stddef.h>

/* The limits on a program; docs/programs.md lists them for users. */
enum {
    PROGRAM_FORMAT = 1,
    MAX_TIMELINES = 32, /* with the host; a set of timelines is one uint32_t */
    MAX_CONTEXTS = 8,   /* per API */
    MAX_THREADS = 4,
    MAX_OBJECTS = 256,
    MAX_SYNCS = 1024,
    MAX_STREAMS = 8,
    MAX_FIFO_LENGTH = 16,
    MAX_VIEWS = 32,
    MAX_LAYERS = 256,
    MAX_3D_SIDE = 2048,
    MAX_BUFFER_TEXELS = 65536, /* of an image over a buffer */
    MAX_IMPORT_OFFSET = 64 << 20,
    MAX_LISTED = 8, /* objects that one semaphore step hands over */
    MAX_STEPS = 65536,
    MAX_EXECUTED_STEPS = 1000000,
    MAX_REPEAT_DEPTH = 4,
    MAX_IMAGE_SIDE = 16384,
    MAX_STALL_MICROSECONDS = 1000000,
    MAX_NAME_SIZE = 32, /* with the terminator */
    MAX_NOTES = 64,
    MAX_TEXT_SIZE = 16 << 20,
    MAX_OBJECT_SIZE = 1 << 30,
    /* Past this, a long program's later writes are checked through their consumers. */
    MAX_WITNESS_BYTES = 64 << 20,
};
_Static_assert(MAX_TIMELINES <= 32 && MAX_OBJECTS <= UINT8_MAX + 1 && MAX_SYNCS <= UINT16_MAX,
               "a set of timelines, and Step's fields, are too narrow for these limits");
#define MAX_MEMORY ((uint64_t)2 << 30)  /* objects, uploaded data and checked data together */
#define MAX_TRAFFIC ((uint64_t)1 << 38) /* bytes written by all executed steps */

enum { HOST_TIMELINE = 0, NO_TIMELINE = UINT8_MAX };
#define NO_STEP UINT32_MAX
/* The owner of imported memory that GL and OpenCL have both let go of. */
#define NO_OWNER API_COUNT

/* What a timeline's queue or stream is made as; see queues.h. */
typedef enum __attribute__((packed)) {
    QUEUE_PLAIN, /* a GL context, an in-order queue or a non-blocking stream */
    QUEUE_BLOCKING,
    QUEUE_PRIORITY,
    QUEUE_LEGACY,
    QUEUE_PER_THREAD,
    QUEUE_OUT_OF_ORDER,
    QUEUE_KIND_COUNT
} QueueKind;

typedef struct {
    Api api;
    uint8_t number;  /* in its name */
    uint8_t context; /* GL share group, or CL or CUDA context */
    QueueKind kind;
    uint32_t line;
} Timeline;

/* What OpenCL is told that its kernels will do with an object. */
typedef enum { ACCESS_READ_WRITE, ACCESS_READ_ONLY, ACCESS_WRITE_ONLY, ACCESS_COUNT } Access;

extern const char *const access_names[ACCESS_COUNT];

/* See object_flags.h. */
typedef enum {
    OBJECT_FLAG_NONE,
    OBJECT_FLAG_REGISTER_READ_ONLY,
    OBJECT_FLAG_MAP_READ_ONLY,
    OBJECT_FLAG_GATHER,
    OBJECT_FLAG_NO_SURFACE,
    OBJECT_FLAG_ALLOC_HOST,
    OBJECT_FLAG_HOST_READ_ONLY,
    OBJECT_FLAG_HOST_WRITE_ONLY,
    OBJECT_FLAG_HOST_NO_ACCESS,
    OBJECT_FLAG_COUNT
} ObjectFlag;

/* See setup.h. */
typedef enum {
    SETUP_UNWRITTEN,
    SETUP_WRITTEN_FIRST,
    SETUP_PARAMETERS_LAST,
    SETUP_DEFAULT_PARAMETERS,
    SETUP_LEVELS_REVERSED,
    SETUP_BY_NAME,
    SETUP_WRITE_DISCARD,
    SETUP_COUNT
} ObjectSetup;

typedef enum __attribute__((packed)) {
    SHAPE_2D,
    SHAPE_1D,
    SHAPE_1D_ARRAY,
    SHAPE_2D_ARRAY,
    SHAPE_3D,
    SHAPE_CUBE,
    SHAPE_RECTANGLE,
    SHAPE_RENDERBUFFER,
    SHAPE_BUFFER, /* only a view has it */
    SHAPE_COUNT
} ImageShape;

/* How an object's storage is arranged. All zeros: a buffer, or a 2D image with one level. */
typedef struct {
    uint32_t offset;     /* in imported memory, before it is rounded up to Vulkan's alignment */
    uint16_t last_layer; /* of level 0. A cube's faces and a 3D image's slices are layers. */
    uint8_t last_level;
    uint8_t shared_level; /* of which the EGLImage is made */
    ImageShape shape;
    bool is_mutable; /* made by glTexImage */
    bool exact_fit;  /* imported memory ends where the object does */
} Layout;

/* A buffer is laid out as one row of one-byte texels, so that regions serve both kinds. */
typedef struct {
    char name[MAX_NAME_SIZE];
    Kind kind;
    Format format;
    uint32_t width, height;
    Layout layout;
    BridgeSet bridges;
    bool egl_image; /* each other share group has an EGLImage sibling */
    bool mapped;    /* imported memory that the host has mapped, and every share group imports */
    Access access;
    ObjectFlag flag;
    uint8_t setup;           /* a bit for each ObjectSetup */
    uint8_t stream, plane;   /* of a frame; its planes are consecutive objects */
    uint8_t home[API_COUNT]; /* the timeline that creates it in each API, or NO_TIMELINE */
    uint32_t line;
} Object;

typedef enum { LAYOUT_ARGB, LAYOUT_YUV420, LAYOUT_COUNT } FrameLayout;

/* An EGLStream; see frames.h. */
typedef struct {
    char name[MAX_NAME_SIZE];
    FrameLayout layout;
    uint32_t width, height;
    bool pitched;               /* its frames are pitched memory, and not arrays */
    uint32_t fifo;              /* 0 for a mailbox */
    uint8_t producer, consumer; /* timelines */
    uint32_t line;
} FrameStream;

/* A fence, event or semaphore. Signalling a fence or event again replaces it. */
typedef struct {
    char name[MAX_NAME_SIZE];
    SyncKind kind;
} Sync;

/* A rectangle of one surface (see surface.h), or the same one in several layers. It has no padding,
 * so that bytes compare. */
typedef struct {
    uint32_t object, x, y, width, height;
    uint32_t pitch;       /* of the rows of a buffer's range that has more than one; otherwise 0 */
    uint32_t layer_pitch; /* of such a range, if it has more layers of those rows; otherwise 0 */
    uint32_t layer;
    uint16_t more_layers;
    uint8_t level;
    uint8_t view; /* 1 + the index of the view that it is in, or 0 */
} Region;

typedef enum {
    VIEW_SUB_BUFFER,
    VIEW_BUFFER_IMAGE,
    VIEW_BUFFER_TEXTURE,
    VIEW_TEXTURE,
    VIEW_KIND_COUNT
} ViewKind;

/* One API's second name for a part of an object. For ordering, to use it is to use the object. */
typedef struct {
    char name[MAX_NAME_SIZE];
    ViewKind kind;
    Format format; /* unless it is a sub-buffer */
    Region of;
    uint32_t line;
} View;

typedef enum __attribute__((packed)) { KERNEL_ADD, KERNEL_XOR, KERNEL_COUNT } Kernel;

extern const char *const kernel_names[KERNEL_COUNT];

typedef enum __attribute__((packed)) {
    NUMBER_UNSIGNED,
    NUMBER_SIGNED,
    NUMBER_FLOAT,
    NUMBER_COUNT
} Number;

/* The condition that a step's invalid call breaks: see breach.h. */
typedef enum __attribute__((packed)) {
#define BREACH(name, ...) BREACH_##name,
#include "program/breaches.def"
#undef BREACH
    BREACH_COUNT
} Breach;
_Static_assert(BREACH_COUNT <= 32, "ActionInfo.breaches needs a bit for each breach");

/* What is created or destroyed round a step's call: see churn.h. */
typedef enum __attribute__((packed)) {
#define CHURN(name, ...) CHURN_##name,
#include "program/churns.def"
#undef CHURN
    CHURN_COUNT
} Churn;

/* Fields that the action does not use are zero. */
typedef struct {
    Action action;
    uint8_t timeline;
    uint8_t thread; /* of the host, that issues it */
    Kernel kernel;
    uint8_t element;      /* bytes per element, when a kernel or a clear works on a buffer */
    Number number;        /* what those bytes are */
    uint8_t vector_log2;  /* of how many of them an OpenCL work-item takes at once */
    uint8_t channel;      /* of a sampled source, that becomes the target's first */
    uint8_t literal_size; /* 0: the fill writes salted data */
    Excess excess;
    uint16_t sync;
    Region source, target;
    uint32_t amount; /* seed, kernel constant, barrier's set of Use, microseconds or repeat count */
    uint8_t literal[MAX_TEXEL_SIZE];
    uint8_t listed[MAX_LISTED], listed_count; /* the objects of a semaphore step in GL */
    bool trails;    /* a witness on an out-of-order queue, which waits for its write's event */
    bool with_next; /* see program_can_join_next */
    Breach breach;
    Churn churn;
    uint32_t line;
} Step;

typedef enum { CHECK_STEP, CHECK_SYNC, CHECK_END, CHECK_MODE_COUNT } CheckMode;
typedef enum { WITNESS_NORMAL, WITNESS_DENSE, WITNESS_SPARSE, WITNESS_COUNT } WitnessDensity;

typedef enum { PROFILE_CORE, PROFILE_ES, PROFILE_COUNT } Profile;

extern const char *const profile_names[PROFILE_COUNT];
extern const char *const check_mode_names[CHECK_MODE_COUNT];
extern const char *const witness_names[WITNESS_COUNT];

typedef struct {
    CheckMode check;
    WitnessDensity witnesses;
    Profile profile;      /* of all its GL contexts */
    bool compatibility;   /* with PROFILE_CORE: they have the compatibility profile instead */
    bool unflushed_moves; /* its threads' GL contexts have the release behaviour NONE */
    bool measures_leaks;
    bool keeps_objects; /* from one run to the next, where its steps allow */
    /* A read-back that is wrong passes if another way of reading gives the right bytes. */
    bool excuses_misreads;
    bool has_salt;
    uint64_t salt;
    char *notes[MAX_NOTES]; /* a finding's "driver ..." and "symptom ..." lines */
    size_t note_count;
    Timeline timelines[MAX_TIMELINES];
    size_t timeline_count;
    FrameStream streams[MAX_STREAMS];
    size_t stream_count;
    View views[MAX_VIEWS];
    size_t view_count;
    const uint8_t *frame_file; /* borrowed: what whole frames are filled with, or NULL */
    Object *objects;
    size_t object_count, object_capacity;
    Sync *syncs;
    size_t sync_count, sync_capacity;
    Step *steps;
    size_t step_count, step_capacity;
} Program;

/* An empty program, which has only the host's timeline. */
void program_init(Program *program);
void program_copy(Program *copy, const Program *program);
void program_free(Program *program);

/* These return the new index. The caller keeps to the limits. */
uint8_t program_add_timeline(Program *program, Timeline timeline);
uint32_t program_add_object(Program *program, const Object *object);
uint16_t program_add_sync(Program *program, const char *name, SyncKind kind);

void program_insert_step(Program *program, size_t index, Step step);
void program_remove_step(Program *program, size_t index);
/* Returns whether there were any. */
bool program_remove_steps_if(Program *program, bool (*unwanted)(Action));
/* Adds "KEY text" as one plain line; past MAX_NOTES it does nothing. */
void program_add_note(Program *program, const char *key, const char *text);
void program_clear_notes(Program *program);

/* Whether the next step's call can pass this step's object too. It does if the step has
 * `with_next`, and the program no threads. */
bool program_can_join_next(const Program *program, size_t index);

static inline bool program_has_compatibility(const Program *program) {
    return program->compatibility && program->profile == PROFILE_CORE;
}

BridgeSet program_bridges(const Program *program);
/* The timelines that run a step or create an object, as a bit for each. */
uint32_t program_used_timelines(const Program *program);
/* The APIs of those timelines, as a bit for each. */
unsigned program_used_apis(const Program *program);
static inline bool program_same_context(const Program *program, size_t a, size_t b) {
    return program->timelines[a].api == program->timelines[b].api &&
           program->timelines[a].context == program->timelines[b].context;
}
/* The timelines of this one's context, as a bit for each. */
uint32_t program_context_timelines(const Program *program, size_t timeline);
/* Whether the object exists where the timeline runs. Ownership is the checker's matter. */
bool program_reaches(const Program *program, uint8_t timeline, const Object *object);

/* The GL timeline from which an OpenCL timeline's context is made: the home of its first cl-gl
 * object, or else of its first cl-egl one. NO_TIMELINE if it has neither. */
uint8_t program_gl_partner(const Program *program, uint8_t timeline);

/* An object with no name, size or home yet. */
Object object_blank(Kind kind);
/* Whether this is its name, or that of its frame. */
bool object_is_named(const Object *object, const char *name);
/* The API that creates the object, and owns it at the start and after each release. */
Api object_origin(const Object *object);

/* The timeline that creates it there. */
static inline uint8_t object_home(const Object *object) {
    return object->home[object_origin(object)];
}

/* Whether it has a bridge with any of these Sharing traits. */
static inline bool object_is(const Object *object, unsigned sharing) {
    return (object->bridges & bridges_with(sharing)) != 0;
}

static inline bool object_passes_by_semaphore(const Object *object) {
    return object_is(object, SHARING_SEMAPHORES) && !object->mapped;
}

/* The APIs in which it has a home. */
ApiSet object_apis(const Object *object);

static inline bool object_has(const Object *object, Bridge bridge) {
    return bridge_set_has(object->bridges, bridge);
}

/* The bridge by which an API imports it; BRIDGE_COUNT if there is none. */
Bridge object_bridge_to(const Object *object, Api importer);

/* Every GL share group has a name for it. */
static inline bool object_spans_groups(const Object *object) {
    return object->egl_image || object->mapped || object_is(object, SHARING_ALL_GROUPS);
}

/* Another API or share group has a name of its own for it, which stands on GL's. */
static inline bool object_is_wrapped(const Object *object) {
    return object->bridges & ~bridges_with(SHARING_NATIVE) || object->egl_image;
}

static inline bool object_is_imported(const Object *object) {
    return object_is(object, SHARING_IMPORTED);
}

static inline uint32_t object_texel_size(const Object *object) {
    return object->kind == KIND_IMAGE ? format_texel_size(object->format) : 1;
}

/* Of all its levels and layers. */
size_t object_size(const Object *object);

/* All of the object's first surface, which stands for the object in a step that takes it whole. */
static inline Region region_whole(const Program *program, uint32_t object) {
    return (Region){object, 0, 0, program->objects[object].width, program->objects[object].height};
}

size_t region_size(const Program *program, Region region);
bool region_equal(Region a, Region b);
/* Two regions in different views of one object are taken to, and so are rows that interleave. */
bool region_overlaps(Region a, Region b);

static inline bool step_has_source(const Step *step) {
    return actions[step->action].source != KIND_NONE;
}

static inline bool step_has_target(const Step *step) {
    return actions[step->action].target != KIND_NONE;
}

/* What a step writes or hands over, or else what it checks. */
static inline Region step_subject(const Step *step) {
    return step_has_target(step) ? step->target : step->source;
}

/* Its timeline, or for a finish of a whole context all that are there, as a bit for each. */
uint32_t step_timelines(const Program *program, const Step *step);
/* The bridges of its operands. */
BridgeSet step_bridges(const Program *program, const Step *step);
bool step_lists(const Step *step, uint32_t object);
/* Whether the object is an operand, or listed. */
bool step_touches(const Step *step, uint32_t object);
/* An acquire, a release, or a semaphore step with a list; and whether it passes this object on. */
static inline bool step_can_hand_over(const Step *step) {
    return action_transfers_ownership(step->action) || step->listed_count;
}
bool step_hands_over(const Program *program, const Step *step, uint32_t object);
/* Whether it replaces storage that others stand on, which must then be shared anew. */
static inline bool step_shares_anew(const Program *program, const Step *step) {
    return action_has(step->action, TRAIT_RENEWS) &&
           object_is_wrapped(&program->objects[step->target.object]);
}
/* Whether two accesses use one object, and at least one of them writes it. */
bool step_conflicts(const Step *a, const Step *b);
/* Whether `element` applies: a kernel or a clear on a buffer. */
bool step_has_element(const Step *step);
/* The bytes that one work-item takes from a buffer, to which its ranges are aligned. */
static inline uint32_t step_vector_size(const Step *step) {
    return (uint32_t)step->element << step->vector_log2;
}
/* Whether its type is one that only OpenCL kernels have. */
static inline bool step_is_typed(const Step *step) {
    return step->number != NUMBER_UNSIGNED || step->vector_log2 || step->element > 4;
}
/* The bytes in what a uniform fill repeats. */
uint32_t step_unit_size(const Program *program, const Step *step);
/* The bytes in what a kernel works on: a buffer's element, or an image's channel. */
uint32_t step_operand_size(const Program *program, const Step *step);
