/* cl-host: an OpenCL buffer over a GL buffer's persistent mapping. GL and the host may use the
 * memory while OpenCL has it mapped, so to unmap is to acquire and to map is to release (CL-4). */
#include "driver/cl/state.h"

static void map(Lane *lane, uint32_t object, const ClCommand *command, cl_bool blocking) {
    cl_int status = 0;
    void *mapped = door_clEnqueueMapBuffer(
        QUEUE(*command), lane->cl->objects[object], blocking, CL_MAP_READ | CL_MAP_WRITE, 0,
        lane->program->objects[object].width, WAIT_LIST(*command), &status);
    if (mapped != lane->hosted[object])
        door_fail(lane->door, "clEnqueueMapBuffer", "the mapping is not at the host pointer", NULL);
}

static ClTimeline *home_of(Lane *lane, uint32_t object) {
    return &lane->cl->timelines[lane->program->objects[object].home[API_CL]];
}

static void share(Lane *lane, uint32_t object) {
    ClTimeline *home = home_of(lane, object);
    cl_int status = 0;
    lane->cl->objects[object] =
        door_clCreateBuffer(lane->door, home->context->handle, CL_MEM_USE_HOST_PTR,
                            lane->program->objects[object].width, lane->hosted[object], &status);
    map(lane, object, &(ClCommand){lane->door, home}, CL_TRUE);
}

static void acquire(Lane *lane, const Operation *operation) {
    uint32_t object = operation->step.target.object;
    ClCommand command = cl_command_begin(lane, operation);
    door_clEnqueueUnmapMemObject(QUEUE(command), lane->cl->objects[object], lane->hosted[object],
                                 WAIT_LIST(command));
    cl_command_end(&command);
}

static void release(Lane *lane, const Operation *operation) {
    ClCommand command = cl_command_begin(lane, operation);
    map(lane, operation->step.target.object, &command, CL_FALSE);
    cl_command_end(&command);
}

static void unshare(Lane *lane, uint32_t object) {
    if (!lane->cl->objects[object] || lane->owners[object] == API_CL)
        return;
    cl_command_queue queue = home_of(lane, object)->queue;
    door_clEnqueueUnmapMemObject(lane->door, queue, lane->cl->objects[object], lane->hosted[object],
                                 NO_WAIT_LIST);
    cl_drain(lane, lane->program->objects[object].home[API_CL]);
}

const BridgeBackend cl_host_bridge = {
    .share = share, .acquire = acquire, .release = release, .unshare = unshare};
