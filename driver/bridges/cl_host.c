/* cl-host: an OpenCL buffer over a GL buffer's persistent mapping. GL and the host may use the
 * memory while OpenCL has it mapped, so to unmap is to acquire and to map is to release (CL-4). */
#include "driver/bridges/cl_host_memory.h"
#include "driver/cl/state.h"
#include "driver/dispatch/script.h"
#include "driver/gl/state.h"
#include "program/overrun.h"

static void open_bridge(Device *device, GlConfig *gl_config __attribute__((unused))) {
    if (gl_current->profile == PROFILE_ES && !epoxy_has_gl_extension("GL_EXT_buffer_storage"))
        dispatch_fail(device->dispatch, "glBufferStorageEXT",
                      "OpenGL ES lacks GL_EXT_buffer_storage", NULL);
}

static void map(Lane *lane, uint32_t object, const ClCommand *command, cl_bool blocking) {
    cl_int status = 0;
    void *mapped = call_clEnqueueMapBuffer(
        QUEUE(*command), lane->cl->objects[object], blocking, CL_MAP_READ | CL_MAP_WRITE, 0,
        lane->program->objects[object].width, WAIT_LIST(*command), &status);
    if (lane->dispatch->script)
        script_line(lane->dispatch, "CHECK($p == $p); /* as clEnqueueMapBuffer promises */", mapped,
                    lane->hosted[object]);
    if (mapped != lane->hosted[object])
        dispatch_fail(lane->dispatch, "clEnqueueMapBuffer",
                      "the mapping is not at the host pointer", NULL);
}

static void create(Lane *lane, uint32_t index) {
    Dispatch *dispatch = lane->dispatch;
    const Object *object = &lane->program->objects[index];
    GLsizeiptr size = object->width + overrun_padding(lane->program, index);
    GLbitfield access =
        GL_MAP_READ_BIT | GL_MAP_WRITE_BIT | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;
    gl_enter_home(lane, index);
    *gl_name_slot(lane, object->home[API_GL], index) = gl_new_buffer(dispatch);
    (lane->program->profile == PROFILE_ES ? call_glBufferStorageEXT : call_glBufferStorage)(
        dispatch, GL_COPY_WRITE_BUFFER, size, NULL, access | GL_DYNAMIC_STORAGE_BIT);
    lane->hosted[index] = call_glMapBufferRange(dispatch, GL_COPY_WRITE_BUFFER, 0, size, access);
}

static SharedHandle export_object(Lane *lane, uint32_t object) {
    return (SharedHandle){.address = lane->hosted[object]};
}

static void import_on(Lane *lane, uint32_t object, SharedHandle handle, ClTimeline *timeline) {
    cl_int status = 0;
    lane->cl->objects[object] =
        call_clCreateBuffer(lane->dispatch, timeline->context->handle, CL_MEM_USE_HOST_PTR,
                            lane->program->objects[object].width, handle.address, &status);
    map(lane, object, &(ClCommand){lane->dispatch, timeline}, CL_TRUE);
}

static void import_object(Lane *lane, uint32_t object, SharedHandle handle) {
    import_on(lane, object, handle, cl_home(lane, object));
}

static void acquire(Lane *lane, const Operation *operation) {
    uint32_t object = operation->step.target.object;
    ClCommand command = cl_command_begin(lane, operation);
    call_clEnqueueUnmapMemObject(QUEUE(command), lane->cl->objects[object], lane->hosted[object],
                                 WAIT_LIST(command));
    cl_command_end(&command);
    lane_hand_over(lane, object, API_CL);
}

static void release(Lane *lane, const Operation *operation) {
    ClCommand command = cl_command_begin(lane, operation);
    map(lane, operation->step.target.object, &command, CL_FALSE);
    cl_command_end(&command);
    lane_hand_over(lane, operation->step.target.object, API_GL);
}

/* A temporary queue, so that no timeline is waited for in mid-program. All commands on the buffer
 * are complete. */
static ClTimeline new_side_queue(Lane *lane, uint32_t object) {
    ClContext *context = cl_home(lane, object)->context;
    return (ClTimeline){context, cl_new_queue(lane->device, context->handle, 0)};
}

static void withdraw(Lane *lane, uint32_t object) {
    /* The unmap gives OpenCL the memory (GL-13). GL's work on it is ordered before this step. */
    gl_drain(lane, lane->program->objects[object].home[API_GL]);
    ClTimeline side = new_side_queue(lane, object);
    call_clEnqueueUnmapMemObject(lane->dispatch, side.queue, lane->cl->objects[object],
                                 lane->hosted[object], NO_WAIT_LIST);
    call_clFinish(lane->dispatch, side.queue);
    cl_drop_queue(lane->dispatch, side.queue);
    if (side.queue)
        cl_host_memory_retire(lane, object);
}

static void import_anew(Lane *lane, uint32_t object, SharedHandle handle) {
    ClTimeline side = new_side_queue(lane, object);
    import_on(lane, object, handle, &side);
    cl_drop_queue(lane->dispatch, side.queue);
}

static void unshare_buffer(Lane *lane, uint32_t object) {
    cl_mem buffer = lane->cl->objects[object];
    if (buffer && lane->owners[object] != API_CL) {
        call_clEnqueueUnmapMemObject(lane->dispatch, cl_home(lane, object)->queue, buffer,
                                     lane->hosted[object], NO_WAIT_LIST);
        cl_drain(lane, lane->program->objects[object].home[API_CL]);
    }
    /* An event can hold on to its command's buffers. */
    cl_release_events(lane);
    cl_release_views(lane, object);
    cl_host_memory_await(lane, object);
}

static StepFn *const step_fns[ACTION_COUNT] = {
    [CL_ACQUIRE_HOST] = acquire, [CL_RELEASE_HOST] = release};

const BridgeBackend bridge_CL_HOST = {
    .open = open_bridge,
    .begin = cl_host_memory_begin,
    .create = create,
    .export_object = export_object,
    .import_object = import_object,
    .import_anew = import_anew,
    .withdraw = withdraw,
    .step_fns = step_fns,
    .unshare = unshare_buffer,
    .end = cl_host_memory_end,
};
