/* cl-host: an OpenCL buffer over a GL buffer's persistent mapping. GL and the host may use the
 * memory while OpenCL has it mapped, so to unmap is to acquire and to map is to release (CL-4). */
#include "base/clock.h"
#include "driver/cl/state.h"
#include "driver/gl/state.h"
#include "driver/script.h"

#include <sched.h>

#define DESTRUCTION_SECONDS 0.5

static void open_bridge(Device *device, Flavour *flavour __attribute__((unused))) {
    if (gl_current->profile == PROFILE_ES && !epoxy_has_gl_extension("GL_EXT_buffer_storage"))
        door_fail(device->door, "glBufferStorageEXT", "OpenGL ES lacks GL_EXT_buffer_storage",
                  NULL);
}

static void map(Lane *lane, uint32_t object, const ClCommand *command, cl_bool blocking) {
    cl_int status = 0;
    void *mapped = door_clEnqueueMapBuffer(
        QUEUE(*command), lane->cl->objects[object], blocking, CL_MAP_READ | CL_MAP_WRITE, 0,
        lane->program->objects[object].width, WAIT_LIST(*command), &status);
    if (lane->door->script)
        script_line(lane->door, "CHECK($p == $p); /* as clEnqueueMapBuffer promises */", mapped,
                    lane->hosted[object]);
    if (mapped != lane->hosted[object])
        door_fail(lane->door, "clEnqueueMapBuffer", "the mapping is not at the host pointer", NULL);
}

static void share(Lane *lane, uint32_t object) {
    ClTimeline *home = cl_home(lane, object);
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
    lane_hand_over(lane, object, API_CL);
}

static void release(Lane *lane, const Operation *operation) {
    ClCommand command = cl_command_begin(lane, operation);
    map(lane, operation->step.target.object, &command, CL_FALSE);
    cl_command_end(&command);
    lane_hand_over(lane, operation->step.target.object, API_GL);
}

static atomic_uint destroyed;

static void CL_CALLBACK note_destruction(cl_mem buffer __attribute__((unused)),
                                         void *data __attribute__((unused))) {
    destroyed++;
}

/* GL may free the memory only once OpenCL has let go of it, which can be after the release returns.
 * A driver may put that off for as long as it likes, so one that once takes long is not waited for.
 */
static void release_and_wait(Door *door, cl_mem buffer) {
    static bool prompt = true;
    unsigned before = destroyed;
    if (door->script) {
        script_line(door, "release_and_await($w);", (Word)buffer);
        return;
    }
    door_clSetMemObjectDestructorCallback(door, buffer, note_destruction, NULL);
    door_clReleaseMemObject(door, buffer);
    for (double deadline = clock_now() + DESTRUCTION_SECONDS;
         prompt && !door->failed && destroyed == before; sched_yield())
        prompt = clock_now() < deadline;
}

static void unshare_buffer(Lane *lane, uint32_t object) {
    cl_mem buffer = lane->cl->objects[object];
    if (!buffer)
        return;
    if (lane->owners[object] != API_CL) {
        door_clEnqueueUnmapMemObject(lane->door, cl_home(lane, object)->queue, buffer,
                                     lane->hosted[object], NO_WAIT_LIST);
        cl_drain(lane, lane->program->objects[object].home[API_CL]);
    }
    /* An event can hold on to its command's buffers. */
    cl_release_events(lane);
    cl_release_views(lane, object);
    release_and_wait(lane->door, buffer);
    lane->cl->objects[object] = NULL;
}

static Performer *const performers[ACTION_COUNT] = {
    [CL_ACQUIRE_HOST] = acquire, [CL_RELEASE_HOST] = release};

const BridgeBackend cl_host_bridge = {
    .open = open_bridge, .share = share, .performers = performers, .unshare = unshare_buffer};
