/* What the executor asks of each API and each bridge. They hold no policy: a program is legal and
 * within the capabilities before it gets here. Private to driver/. */
#pragma once

#include "driver/device/device.h"
#include "kernels/launch_arguments.h"
#include "oracle/plan.h"
#include "program/surface.h"

/* One program's run. The executor keeps its lane from run to run, and a back end may keep
 * allocations in its part. With threads, each has a copy of this with its own dispatcher and
 * device. They never issue steps of one timeline or sync at once, so what a step changes is kept by
 * those. */
typedef struct Lane {
    Device *device;
    Dispatch *dispatch;
    const Plan *plan;
    const Program *program;
    Platform platform; /* of its GL contexts */
    uint32_t used;     /* timelines, as a bit for each */
    uint8_t *staging;  /* the data of every fill */
    Api *owners;       /* the API that can read each object now, or NO_OWNER */
    uint8_t **hosted;  /* each object's address on the host, where it has one */
    struct HostLane *host;
    struct GlLane *gl;
    struct ClLane *cl;
    struct CudaLane *cuda;
    void *bridged[BRIDGE_COUNT]; /* what each bridge keeps from its `begin` to its `end` */
} Lane;

typedef void StepFn(Lane *lane, const Operation *operation);

/* Objects and logs are read by two paths, so that a faulty read is not taken for a faulty write. */
typedef struct {
    const char *advice; /* what to install when it has no device */
    void (*list)(Dispatch *dispatch, Listing *listing);
    /* Fills in this API's part of the description, or fails the dispatcher. */
    void (*open)(Device *device, int index);

    void (*begin)(Lane *lane);
    /* Gives a timeline its context or queue, and its log with these first contents. */
    void (*attach)(Lane *lane, uint8_t timeline, const uint8_t *log, size_t size);
    void (*create)(Lane *lane, uint32_t object);
    void (*create_view)(Lane *lane, size_t view); /* every object has been shared */
    /* Checks what the API says of an object or view that it has, once all are made. */
    void (*query)(Lane *lane, Region whole);
    void (*drop_view)(Lane *lane, size_t view); /* in mid-program */
    /* Performs a step within the churn of queues, contexts or events that it asks for. */
    void (*churn)(Lane *lane, const Operation *operation, StepFn *perform);
    /* `bytes` lasts until the next drain. */
    void (*write)(Lane *lane, uint32_t object, const uint8_t *bytes);
    StepFn *const *step_fns; /* by Action; NULL where a bridge has the function */
    StepFn *renew;           /* for every action with TRAIT_RENEWS */
    /* Returns when all of the timeline's work is complete and visible. It waits in two ways, since
     * a wait that returned early here would be blamed on some step. */
    void (*drain)(Lane *lane, uint8_t timeline);
    /* These two need every timeline drained. */
    void (*read_log)(Lane *lane, uint8_t timeline, size_t offset, size_t size, int path,
                     uint8_t *bytes);
    void (*read)(Lane *lane, uint32_t object, int path, uint8_t *bytes);
    /* What path 0 calls; the host has none. `object` is NULL for a log. */
    const char *(*read_call)(const Lane *lane, const Object *object);
    /* Once it is drained: destroys what its steps have made, and leaves nothing bound. */
    void (*tidy)(Lane *lane);
    /* Destroys what the lane has in this API, however far its set-up got. */
    void (*end)(Lane *lane);
    /* Frees what it has kept in the lane from run to run. */
    void (*retire)(Lane *lane);
    /* Lets go of whichever of these timelines this thread has current. NULL if any may share it. */
    void (*leave)(Lane *lane, uint32_t timelines);
} Backend;

/* What an exporter gives to its importers. It stays the exporter's. */
typedef union {
    unsigned name; /* GL's */
    void *egl_image;
    uint8_t *address;
    const struct Allocation *allocation; /* Vulkan's, which gives each importer an fd of its own */
} SharedHandle;

/* Any function may be NULL. Those that take a lane are called only if its program has the bridge,
 * and those that take an object only if that has it. */
typedef struct {
    /* Called for each GL configuration that is to have the bridge, with a context of it current.
     * Adds the formats and abilities that work there, or fails the dispatcher with what is missing.
     */
    void (*open)(Device *device, GlConfig *gl_config);
    void (*begin)(Lane *lane);                   /* every timeline is attached */
    void (*create)(Lane *lane, uint32_t object); /* in place of its API's */
    /* The two halves of sharing an object, which has storage and no contents yet. A bridge has both
     * or neither. The export is all that the exporter does, and its handle is all that the import
     * may take from it. */
    SharedHandle (*export_object)(Lane *lane, uint32_t object);
    void (*import_object)(Lane *lane, uint32_t object, SharedHandle handle);
    /* In place of `import_object` in mid-program, where that would wait for a timeline. */
    void (*import_anew)(Lane *lane, uint32_t object, SharedHandle handle);
    /* Drops the import and makes it again in mid-program, while the exporter has the object. */
    void (*reimport)(Lane *lane, uint32_t object);
    /* Undoes the import and `create` in mid-program, so that the storage can be replaced. */
    void (*withdraw)(Lane *lane, uint32_t object);
    /* Performs a fill in a mapping of its own, which discards the old contents. */
    void (*discard)(Lane *lane, const Operation *fill, StepFn *perform);
    StepFn *const *step_fns; /* by Action */
    /* After the last step and a drain: gives each of its objects that has no owner to GL. */
    void (*reclaim)(Lane *lane);
    /* These two come before the APIs' `end`, however far the set-up got. */
    void (*unshare)(Lane *lane, uint32_t object);
    void (*end)(Lane *lane);
    /* After the APIs' `end`, for what their objects stood on. */
    void (*dispose)(Lane *lane);
} BridgeBackend;

/* One for each row of program/apis.def and bridges.def, or the tables below do not compile. */
extern const Backend backend_HOST, backend_GL, backend_CL, backend_CUDA;
extern const BridgeBackend bridge_CL_HOST, bridge_GL_GL, bridge_CUDA_GL, bridge_CL_GL,
    bridge_CUDA_EGL, bridge_CL_EGL, bridge_EGL_STREAM, bridge_OPAQUE_FD, bridge_DMA_BUF;
extern const Backend *const backends[API_COUNT];
extern const BridgeBackend *const bridge_backends[BRIDGE_COUNT];

static inline const uint8_t *lane_staged(const Lane *lane, const Operation *fill) {
    return lane->staging + fill->offset;
}

static inline const Object *lane_object(const Lane *lane, Region region) {
    return &lane->program->objects[region.object];
}

static inline Surface lane_surface(const Lane *lane, Region region) {
    return region_surface(lane->program, region);
}

/* Notes that an acquire, a release or a semaphore has passed the object on, unless it failed. */
static inline void lane_hand_over(Lane *lane, uint32_t object, Api owner) {
    if (!lane->dispatch->failed)
        lane->owners[object] = owner;
}

static inline uint32_t groups_for(uint32_t items, uint32_t group) {
    return (items + group - 1) / group;
}

/* For each of the object's bridges, these withdraw it, or create, export and import it. */
void lane_withdraw(Lane *lane, uint32_t object);
void lane_share_anew(Lane *lane, uint32_t object);
/* Whether the timeline will be stalled in this way. */
bool lane_stalls_by(const Lane *lane, uint8_t timeline, Action stall);
/* How many earlier timelines are in the same API and context, which picks its queue. */
size_t lane_rank(const Lane *lane, uint8_t timeline);
LaunchArguments lane_launch_arguments(const Lane *lane, const Step *launch);
