/* The OpenCL back end's state and shared helpers, for its own files and for bridges. */
#pragma once

#include "base/memory.h"
#include "driver/backend/backend.h"
#include "driver/backend/host_log.h"
#include "driver/cl/calls.h"
#include "program/queues.h"
#include "program/subresource.h"

enum { ELEMENT_SIZES = 3, MAX_PROGRAM_KERNELS = 9 };

typedef enum {
    KERNELS_PLAIN,
    KERNELS_TYPED,
    KERNELS_READ_WRITE,
    KERNELS_SAMPLED,
    KERNELS_SHAPED, /* and one more for each ImageShape */
    KERNELS_COUNT = KERNELS_SHAPED + SHAPE_COUNT
} ClKernelFamily;

typedef struct {
    cl_kernel handle;
    size_t group_side; /* a work-group has this many items squared */
} ClKernel;

/* Contexts, with their kernels and queues, last as long as the process, unless they were made from
 * GL. */
typedef struct {
    cl_context handle;
    cl_program programs[KERNELS_COUNT];
    /* Two threads may not set one kernel's arguments at once. */
    ClKernel kernels[MAX_THREADS][KERNELS_COUNT][MAX_PROGRAM_KERNELS];
    cl_command_queue queues[MAX_TIMELINES];
    cl_command_queue out_of_order[MAX_TIMELINES];
    cl_command_queue helpers[MAX_TIMELINES]; /* for `stall via=wait`, by timeline */
    size_t users;                            /* the timelines of lanes that have not ended */
} ClContext;

typedef struct ClDevice {
    cl_platform_id platform;
    cl_device_id handle;
    cl_bool has_images;
    int major_version;
    ClContext contexts[MAX_CONTEXTS];
    struct ClGlContext *gl_contexts;                /* the contexts that were made from GL's */
    bool refuses_gl[PLATFORM_COUNT][PROFILE_COUNT]; /* so that cl-egl uses plain contexts */
} ClDevice;

/* The part of a log that one check fills. */
typedef struct {
    cl_mem buffer;
    size_t offset, size;
} ClSlot;

enum { MAX_PENDING_CALLBACKS = 64 };

typedef struct {
    ClContext *context;
    cl_command_queue queue;
    cl_mem log;
    LIST(ClSlot) slots; /* in place of `log`, on an out-of-order queue */
    HostLog host_log;
    struct Callback *callbacks[MAX_PENDING_CALLBACKS]; /* that have yet to be checked */
    size_t callback_count;
    bool out_of_order;
    cl_event last;   /* of the last command that was asked for one */
    cl_event *waits; /* for the next command */
    size_t wait_count, wait_capacity;
} ClTimeline;

typedef struct ClLane {
    ClTimeline timelines[MAX_TIMELINES];
    cl_mem *objects;
    cl_mem **parts;              /* by object, in its place where it has several */
    cl_command_queue *releasers; /* by object: the queue that last gave it back to GL */
    cl_mem views[MAX_VIEWS];
    cl_event *events;           /* by sync */
    cl_context *event_contexts; /* the same */
} ClLane;

/* The arguments that start and end every clEnqueue call. */
typedef struct {
    Dispatch *dispatch;
    ClTimeline *timeline;
    cl_event *event;
} ClCommand;

#define QUEUE(command) (command).dispatch, (command).timeline->queue
#define WAIT_LIST(command)                                                                         \
    (cl_uint)(command).timeline->wait_count,                                                       \
        (command).timeline->wait_count ? (command).timeline->waits : NULL, (command).event
#define NO_WAIT_LIST 0, NULL, NULL
#define ORIGIN(region) ((const size_t[]){(region).x, (region).y, (region).layer})
#define EXTENT(region) ((const size_t[]){(region).width, (region).height, region_depth(region)})

static inline ClTimeline *cl_home(Lane *lane, uint32_t object) {
    return &lane->cl->timelines[lane->program->objects[object].home[API_CL]];
}

/* One for each part of the object: see program/subresource.h. */
static inline cl_mem *cl_parts(const Lane *lane, uint32_t object) {
    return lane->cl->parts[object] ? lane->cl->parts[object] : &lane->cl->objects[object];
}

static inline cl_uint cl_part_count(const Lane *lane, uint32_t object) {
    return subresource_count(&lane->program->objects[object], API_CL);
}

/* The region is as the program has it, and not yet located. */
static inline const cl_mem *cl_memory_of(const Lane *lane, Region region) {
    return region.view
               ? &lane->cl->views[region.view - 1]
               : cl_parts(lane, region.object) + subresource_index(lane->program, region, API_CL);
}

static inline cl_mem_flags cl_access_flags(Access access) {
    return access == ACCESS_READ_ONLY    ? CL_MEM_READ_ONLY
           : access == ACCESS_WRITE_ONLY ? CL_MEM_WRITE_ONLY
                                         : CL_MEM_READ_WRITE;
}

/* gl_contexts.c. Releases the contexts made from GL's that have gone unused for longest. */
void cl_trim_gl_contexts(Device *device);

/* devices.c */
void cl_list(Dispatch *dispatch, Listing *listing);
void cl_open(Device *device, int index);
/* Whether the open device lists it. */
bool cl_has_extension(Device *device, const char *name);
cl_context cl_new_context(Device *device);
cl_command_queue cl_new_queue(Device *device, cl_context context,
                              cl_command_queue_properties properties);
/* These two work after a failure too, and do nothing with NULL. */
void cl_drop_queue(Dispatch *dispatch, cl_command_queue queue);
void cl_drop_memory(Dispatch *dispatch, cl_mem memory);
/* Creates the context on first use. */
ClContext *cl_context_at(Device *device, size_t index);
/* The same for a queue. */
cl_command_queue cl_queue_at(Device *device, ClContext *context, size_t rank);
cl_image_format cl_format(Format format);
/* 0 for a shape that OpenCL lacks. */
cl_mem_object_type cl_image_type(ImageShape shape);

/* objects.c. A view keeps its buffer alive, so these go first. */
void cl_release_views(Lane *lane, uint32_t object);

/* kernels.c */
/* Builds the family's program, unless the context has it. */
void cl_build(Device *device, ClContext *context, ClKernelFamily family);
/* Builds what the timeline's launches need. */
void cl_prepare_launches(Lane *lane, uint8_t timeline);
StepFn cl_launch;

/* events.c: every command of the program's is issued between these two. */
ClCommand cl_command_begin(Lane *lane, const Operation *operation);
void cl_command_end(const ClCommand *command);
StepFn cl_signal, cl_wait, cl_barrier, cl_stall;
void cl_prepare_stalls(Lane *lane, uint8_t timeline);
/* Waits as the step says, on the host or before the next command, and takes over the event. */
void cl_wait_for(Lane *lane, const Step *wait, cl_event event);
void cl_drain(Lane *lane, uint8_t timeline);
/* Takes over the event, for the wait list of the next command. */
void cl_list_event(ClTimeline *timeline, cl_event event);
/* The event may be NULL, and is so afterwards. */
void cl_release_event(Dispatch *dispatch, cl_event *event);
void cl_release_events(Lane *lane);

/* callbacks.c */
/* The step's timeline has room for it. It completes and releases `next`, which may be NULL. */
void cl_add_callback(Lane *lane, const Step *step, cl_event event, cl_int type, cl_event next);
/* Checks the timeline's callbacks from the `first` on, whose events have all ended. */
void cl_await_callbacks(Lane *lane, uint8_t index, size_t first);

/* churn.c */
void cl_drop_view(Lane *lane, size_t view);
void cl_churn(Lane *lane, const Operation *operation, StepFn *perform);

/* out_of_order.c */
/* Gives the timeline its queue, and its log as one buffer for each check. */
void cl_attach_out_of_order(Lane *lane, uint8_t index, const uint8_t *log);
/* The slot that starts at this offset in the log. */
const ClSlot *cl_slot_at(const ClTimeline *timeline, size_t offset);

/* sharing.c: a timeline's context, which is made from a GL context if it shares with one. */
ClContext *cl_context_of(Lane *lane, uint8_t timeline);

/* steps.c */
extern StepFn *const cl_step_fns[ACTION_COUNT];
StepFn cl_recreate;
/* The region with the coordinates that OpenCL gives it: a 1D array's layers are its rows, and a
 * cube's are images of their own. */
Region cl_located(const Lane *lane, Region region);
/* A rectangle starts in a later row and layer where it then stays within its pitches. A pitch of 0
 * stands for rows or layers with no padding. */
Region cl_as_rectangle(Region range);

/* host_steps.c */
StepFn cl_read, cl_use_mapping;

/* queries.c. `whole` is all of the first layer of a part, or all of a view. */
void cl_check_queries(Lane *lane, Region whole);
bool cl_image_has_format(Dispatch *dispatch, cl_mem image, cl_image_format wanted);
