/* cl-host: an OpenCL buffer over a GL buffer's persistent mapping. GL and the host may use the
 * memory while OpenCL has it mapped, so to unmap is to acquire and to map is to release (CL-4). */
#include "driver/bridges/cl_host_memory.h"
#include "driver/cl/state.h"
#include "driver/dispatch/script.h"
#include "driver/gl/state.h"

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

static void share_on(Lane *lane, uint32_t object, ClTimeline *timeline) {
    cl_int status = 0;
    lane->cl->objects[object] =
        call_clCreateBuffer(lane->dispatch, timeline->context->handle, CL_MEM_USE_HOST_PTR,
                            lane->program->objects[object].width, lane->hosted[object], &status);
    map(lane, object, &(ClCommand){lane->dispatch, timeline}, CL_TRUE);
}

static void share(Lane *lane, uint32_t object) {
    share_on(lane, object, cl_home(lane, object));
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

/* In mid-program, so that no timeline is waited for. All commands on the buffer are complete. */
static ClTimeline new_side_queue(Lane *lane, uint32_t object) {
    ClContext *context = cl_home(lane, object)->context;
    cl_int status = 0;
    return (ClTimeline){context, call_clCreateCommandQueue(lane->dispatch, context->handle,
                                                           lane->device->cl->handle, 0, &status)};
}

static void end_side_queue(Dispatch *dispatch, const ClTimeline *side) {
    dispatch_begin_clean_up(dispatch);
    if (side->queue)
        call_clReleaseCommandQueue(dispatch, side->queue);
    dispatch_end_clean_up(dispatch);
}

static void withdraw(Lane *lane, uint32_t object) {
    /* The unmap gives OpenCL the memory (GL-13). GL's work on it is ordered before this step. */
    gl_drain(lane, lane->program->objects[object].home[API_GL]);
    ClTimeline side = new_side_queue(lane, object);
    call_clEnqueueUnmapMemObject(lane->dispatch, side.queue, lane->cl->objects[object],
                                 lane->hosted[object], NO_WAIT_LIST);
    call_clFinish(lane->dispatch, side.queue);
    end_side_queue(lane->dispatch, &side);
    if (side.queue)
        cl_host_memory_retire(lane, object);
}

static void share_anew(Lane *lane, uint32_t object) {
    ClTimeline side = new_side_queue(lane, object);
    share_on(lane, object, &side);
    end_side_queue(lane->dispatch, &side);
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

const BridgeBackend cl_host_bridge = {
    .open = open_bridge,
    .begin = cl_host_memory_begin,
    .share = share,
    .reshare = share_anew,
    .withdraw = withdraw,
    .step_fns = step_fns,
    .unshare = unshare_buffer,
    .end = cl_host_memory_end,
};
