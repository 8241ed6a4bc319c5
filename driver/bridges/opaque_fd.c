/* opaque-fd: Vulkan's memory and binary semaphores, imported into GL, OpenCL and CUDA. GL gives an
 * object up by listing it in a signal, and takes it back by listing it in a wait (EXT-3, EXT-4). An
 * object with share=mapped stays GL's, and the host uses it through Vulkan's mapping. */
#include "driver/bridges/opaque_fd.h"

#include "base/memory.h"
#include "driver/cl/state.h"
#include "driver/gl/state.h"
#include "driver/host/state.h"
#include "program/overrun.h"

#include <stdlib.h>

#define IMPORTER_HOST NULL
#define IMPORTER_GL (&gl_importer)
#define IMPORTER_CL (&cl_importer)
#if HAVE_CUDA
#define IMPORTER_CUDA (&cuda_importer)
#else
#define IMPORTER_CUDA NULL
#endif

const Importer *const importers[API_COUNT] = {
#define API(name, ...) IMPORTER_##name,
#include "program/apis.def"
};

/* Imports are by API, and then by share group or context. */
typedef struct {
    VkSemaphore handle;
    Word imports[API_COUNT][MAX_CONTEXTS];
} Semaphore;

typedef struct {
    Allocation allocation;
    Import imports[API_COUNT][MAX_CONTEXTS];
    Semaphore *_Atomic carrier; /* whose signal listed it, until something waits for that */
    Semaphore spare;            /* with which `reclaim` brings it back, if it has no carrier */
} Shared;

typedef struct {
    Shared *objects;
    Semaphore *semaphores; /* by sync */
} OpaqueLane;

static OpaqueLane *state_of(const Lane *lane) {
    return lane->bridged[BRIDGE_OPAQUE_FD];
}

static Import *memory_at(const Lane *lane, uint32_t object, uint8_t timeline) {
    const Timeline *place = &lane->program->timelines[timeline];
    return &state_of(lane)->objects[object].imports[place->api][place->context];
}

static Word *semaphore_at(const Lane *lane, Semaphore *semaphore, uint8_t timeline) {
    const Timeline *place = &lane->program->timelines[timeline];
    return &semaphore->imports[place->api][place->context];
}

static const Importer *importer_at(const Lane *lane, uint8_t timeline) {
    return importers[lane->program->timelines[timeline].api];
}

/* Creates and imports it, as far as that is still to be done. */
static Word provide(Lane *lane, Semaphore *semaphore, uint8_t timeline) {
    Word *import = semaphore_at(lane, semaphore, timeline);
    if (!semaphore->handle)
        semaphore->handle = vulkan_new_semaphore(lane->dispatch, exporter_of(lane->device));
    if (!*import && !lane->dispatch->failed)
        *import = importer_at(lane, timeline)->import_semaphore(lane, timeline, semaphore->handle);
    return *import;
}

static void begin(Lane *lane) {
    const Program *program = lane->program;
    OpaqueLane *state = lane->bridged[BRIDGE_OPAQUE_FD] = memory_zeroed(1, sizeof *state);
    state->objects = memory_zeroed(program->object_count, sizeof *state->objects);
    state->semaphores = memory_zeroed(program->sync_count, sizeof *state->semaphores);
    for (const Step *step = program->steps; step < program->steps + program->step_count; step++)
        if (actions[step->action].sync == SYNC_SEMAPHORE)
            provide(lane, &state->semaphores[step->sync], step->timeline);
}

static void import_into(Lane *lane, uint32_t object, uint8_t timeline, const Allocation *from) {
    Import *import = memory_at(lane, object, timeline);
    if (!import->view && !lane->dispatch->failed)
        *import = importer_at(lane, timeline)->import_memory(lane, timeline, object, from);
}

static SharedHandle export_object(Lane *lane, uint32_t object) {
    return (SharedHandle){.allocation = &state_of(lane)->objects[object].allocation};
}

static void create(Lane *lane, uint32_t index) {
    const Object *object = &lane->program->objects[index];
    Object padded = *object;
    padded.width += overrun_padding(lane->program, index);
    state_of(lane)->objects[index].allocation =
        vulkan_allocate(lane->dispatch, exporter_of(lane->device), &padded);
    import_into(lane, index, object->home[API_GL], export_object(lane, index).allocation);
}

static bool imports(const Lane *lane, uint32_t object, size_t timeline) {
    return timeline != HOST_TIMELINE && lane->used >> timeline & 1U && !lane->dispatch->failed &&
           program_reaches(lane->program, (uint8_t)timeline, &lane->program->objects[object]);
}

static void import_object(Lane *lane, uint32_t object, SharedHandle handle) {
    for (size_t timeline = 0; timeline < lane->program->timeline_count; timeline++)
        if (imports(lane, object, timeline))
            import_into(lane, object, (uint8_t)timeline, handle.allocation);
}

static void use_mapping(Lane *lane, const Operation *operation) {
    uint32_t object = step_subject(&operation->step).object;
    const Allocation *allocation = &state_of(lane)->objects[object].allocation;
    host_access(lane, operation, allocation->mapping, allocation->pitch);
}

/* CUDA has no acquire, and may use whatever neither GL nor OpenCL holds (EXT-6). */
static void leave_unheld(Lane *lane, uint32_t object) {
    bool in_cuda = lane->program->objects[object].home[API_CUDA] != NO_TIMELINE;
    lane_hand_over(lane, object, in_cuda ? API_CUDA : NO_OWNER);
}

static void signal_with(Lane *lane, const Operation *operation, Semaphore *semaphore) {
    const Step *step = &operation->step;
    importer_at(lane, step->timeline)
        ->signal(lane, operation, *semaphore_at(lane, semaphore, step->timeline));
    for (size_t i = 0; i < step->listed_count; i++) {
        state_of(lane)->objects[step->listed[i]].carrier = semaphore;
        lane_hand_over(lane, step->listed[i], NO_OWNER);
    }
}

static void wait_with(Lane *lane, const Operation *operation, Semaphore *semaphore) {
    const Step *step = &operation->step;
    Shared *objects = state_of(lane)->objects;
    importer_at(lane, step->timeline)
        ->wait(lane, operation, *semaphore_at(lane, semaphore, step->timeline));
    for (uint32_t i = 0; i < lane->program->object_count; i++) {
        if (objects[i].carrier == semaphore) {
            objects[i].carrier = NULL;
            leave_unheld(lane, i);
        }
    }
    for (size_t i = 0; i < step->listed_count; i++)
        lane_hand_over(lane, step->listed[i], API_GL);
}

static void signal_semaphore(Lane *lane, const Operation *operation) {
    signal_with(lane, operation, &state_of(lane)->semaphores[operation->step.sync]);
}

static void wait_for_semaphore(Lane *lane, const Operation *operation) {
    wait_with(lane, operation, &state_of(lane)->semaphores[operation->step.sync]);
}

static void acquire(Lane *lane, const Operation *operation) {
    cl_acquire_imported(lane, operation);
    lane_hand_over(lane, operation->step.target.object, API_CL);
}

static void release(Lane *lane, const Operation *operation) {
    cl_release_imported(lane, operation);
    leave_unheld(lane, operation->step.target.object);
}

/* The signal comes from OpenCL where that may have been the last to write (EXT-7). */
static Semaphore *signal_spare(Lane *lane, uint32_t object) {
    const uint8_t *home = lane->program->objects[object].home;
    Semaphore *spare = &state_of(lane)->objects[object].spare;
    Api api = home[API_CL] != NO_TIMELINE ? API_CL : API_GL;
    provide(lane, spare, home[api]);
    provide(lane, spare, home[API_GL]);
    signal_with(lane, &(Operation){.step.timeline = home[api]}, spare);
    backends[api]->drain(lane, home[api]);
    return spare;
}

/* A semaphore takes one wait for each signal (EXT-5), so that wait lists all the objects that the
 * semaphore carries. They are in the share group that signalled. */
static void reclaim(Lane *lane) {
    const Program *program = lane->program;
    const Shared *objects = state_of(lane)->objects;
    for (uint32_t i = 0; i < program->object_count && !lane->dispatch->failed; i++) {
        if (lane->owners[i] != NO_OWNER || !object_has(&program->objects[i], BRIDGE_OPAQUE_FD))
            continue;
        Semaphore *carrier = objects[i].carrier;
        Step wait = {.timeline = program->objects[i].home[API_GL]};
        for (uint32_t j = i; j < program->object_count; j++)
            if (j == i || (carrier && objects[j].carrier == carrier))
                wait.listed[wait.listed_count++] = (uint8_t)j;
        wait_with(lane, &(Operation){wait}, carrier ? carrier : signal_spare(lane, i));
        backend_GL.drain(lane, wait.timeline);
    }
}

static void drop_semaphore(Lane *lane, Semaphore *semaphore, uint8_t timeline) {
    Word *import = semaphore_at(lane, semaphore, timeline);
    if (*import)
        importer_at(lane, timeline)->drop_semaphore(lane, timeline, *import);
    *import = 0;
}

static void drop_memory(Lane *lane, uint32_t object, uint8_t timeline) {
    Import *import = memory_at(lane, object, timeline);
    if (import->memory || import->view)
        importer_at(lane, timeline)->drop_memory(lane, timeline, object, *import);
    *import = (Import){0};
}

/* The first timeline of a share group or context drops all that is there. */
static void drop_imports(Lane *lane, Api api) {
    const Program *program = lane->program;
    OpaqueLane *state = state_of(lane);
    for (size_t index = 0; index < program->timeline_count; index++) {
        uint8_t timeline = (uint8_t)index;
        if (!(lane->used >> timeline & 1U) || program->timelines[timeline].api != api)
            continue;
        for (uint32_t i = 0; i < program->object_count; i++) {
            drop_memory(lane, i, timeline);
            drop_semaphore(lane, &state->objects[i].spare, timeline);
        }
        for (size_t i = 0; i < program->sync_count; i++)
            drop_semaphore(lane, &state->semaphores[i], timeline);
    }
}

static void unbind_and_drain(Lane *lane, uint8_t timeline) {
    Api api = lane->program->timelines[timeline].api;
    if (api == API_GL) {
        gl_enter(lane, timeline);
        gl_unbind_all(lane);
    }
    backends[api]->drain(lane, timeline);
}

/* Imported memory goes only once all work on it is complete (LIFE-13, LIFE-14). */
static void withdraw(Lane *lane, uint32_t object) {
    Allocation *allocation = &state_of(lane)->objects[object].allocation;
    for (size_t timeline = 0; timeline < lane->program->timeline_count; timeline++)
        if (imports(lane, object, timeline))
            unbind_and_drain(lane, (uint8_t)timeline);
    gl_delete_everywhere(lane, object);
    for (size_t timeline = 0; timeline < lane->program->timeline_count; timeline++)
        if (imports(lane, object, timeline))
            drop_memory(lane, object, (uint8_t)timeline);
    if (lane->dispatch->failed)
        return;
    vulkan_free(lane->dispatch, exporter_of(lane->device), allocation);
    *allocation = (Allocation){0};
}

static void unshare_object(Lane *lane, uint32_t object) {
    if (lane->owners[object] != API_CL)
        return;
    Step step = {.timeline = lane->program->objects[object].home[API_CL], .target.object = object};
    cl_release_imported(lane, &(Operation){step});
    backend_CL.drain(lane, step.timeline);
}

static void end(Lane *lane) {
    drop_imports(lane, API_CUDA);
    /* An event can hold on to what its command used. */
    if (program_used_apis(lane->program) >> API_CL & 1U)
        cl_release_events(lane);
    drop_imports(lane, API_CL);
}

static void dispose(Lane *lane) {
    const Exporter *exporter = exporter_of(lane->device);
    OpaqueLane *state = state_of(lane);
    drop_imports(lane, API_GL);
    for (size_t i = 0; i < lane->program->object_count; i++) {
        vulkan_free(lane->dispatch, exporter, &state->objects[i].allocation);
        vulkan_destroy_semaphore(lane->dispatch, exporter, state->objects[i].spare.handle);
    }
    for (size_t i = 0; i < lane->program->sync_count; i++)
        vulkan_destroy_semaphore(lane->dispatch, exporter, state->semaphores[i].handle);
    free(state->objects);
    free(state->semaphores);
    free(state);
    lane->bridged[BRIDGE_OPAQUE_FD] = NULL;
}

static StepFn *const step_fns[ACTION_COUNT] = {
    [HOST_FILL_IMPORTED_BUFFER] = use_mapping,
    [HOST_FILL_IMPORTED_IMAGE] = use_mapping,
    [HOST_CHECK_IMPORTED_BUFFER] = use_mapping,
    [HOST_CHECK_IMPORTED_IMAGE] = use_mapping,
    [GL_SIGNAL_SEMAPHORE] = signal_semaphore,
    [GL_WAIT_SEMAPHORE] = wait_for_semaphore,
    [CL_ACQUIRE_IMPORTED] = acquire,
    [CL_RELEASE_IMPORTED] = release,
    [CL_SIGNAL_SEMAPHORE] = signal_semaphore,
    [CL_WAIT_SEMAPHORE] = wait_for_semaphore,
    [CUDA_SIGNAL_SEMAPHORE] = signal_semaphore,
    [CUDA_WAIT_SEMAPHORE] = wait_for_semaphore,
};

const BridgeBackend bridge_OPAQUE_FD = {
    .open = opaque_fd_open,
    .begin = begin,
    .create = create,
    .export_object = export_object,
    .import_object = import_object,
    .withdraw = withdraw,
    .step_fns = step_fns,
    .reclaim = reclaim,
    .unshare = unshare_object,
    .end = end,
    .dispose = dispose,
};
