/* Faults that show only now and then, or in company. Each counts calls and looks at no clock, so
 * that a busy machine changes nothing. Preload build/tests/flaky.so, alone or before faults.so, and
 * name one in FENCEPOST_FLAKY. All but the last three lose a clEnqueueFillBuffer:
 *
 *   always    every one
 *   rare      every 10,000th
 *   tenth     every tenth
 *   first     a process's first
 *   crowded   any, while three buffers of 776 bytes are alive
 *   many      any, while 14 buffers over the host's memory are alive
 *   spoiled   any, once the process has filled an image
 *   race      clWaitForEvents returns at once while a queue is held back. A stall does that, and so
 *             does this driver for every 50th fill, until the next clFinish.
 *   garbled   every tenth clEnqueueCopyBuffer spoils the first bytes of its copy
 *   overtaken a clEnqueueFillBuffer is put off until the next clFinish
 */
#include "tests/faults/faults.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdatomic.h>

enum { CROWD_SIZE = 776, CROWD = 3, MANY_BUFFERS = 14 };

static atomic_int closed_gates, crowd, buffers;
static unsigned fills;
static bool spoiled;
static cl_event own_gate;

static struct {
    cl_command_queue queue; /* or NULL */
    cl_mem buffer;
    unsigned char pattern[128];
    size_t pattern_size, offset, size;
} late_fill;

static void issue_late_fill(void) {
    if (late_fill.queue)
        REAL(clEnqueueFillBuffer)
    (late_fill.queue, late_fill.buffer, late_fill.pattern, late_fill.pattern_size, late_fill.offset,
     late_fill.size, 0, NULL, NULL);
    late_fill.queue = NULL;
}

static bool flaky_is(const char *name) {
    const char *chosen = getenv("FENCEPOST_FLAKY");
    return chosen && strcmp(chosen, name) == 0;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
cl_event clCreateUserEvent(cl_context context, cl_int *status) {
    closed_gates++;
    return REAL(clCreateUserEvent)(context, status);
}

cl_int clSetUserEventStatus(cl_event event, cl_int status) {
    closed_gates--;
    return REAL(clSetUserEventStatus)(event, status);
}

cl_int clWaitForEvents(cl_uint count, const cl_event *events) {
    return flaky_is("race") && closed_gates ? CL_SUCCESS : REAL(clWaitForEvents)(count, events);
}

cl_int clFinish(cl_command_queue queue) {
    issue_late_fill();
    if (own_gate) {
        clSetUserEventStatus(own_gate, CL_COMPLETE);
        REAL(clReleaseEvent)(own_gate);
        own_gate = NULL;
    }
    return REAL(clFinish)(queue);
}

static void hold_back(cl_command_queue queue) {
    cl_context context = NULL;
    REAL(clGetCommandQueueInfo)(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL);
    own_gate = clCreateUserEvent(context, NULL);
    REAL(clEnqueueBarrierWithWaitList)(queue, 1, &own_gate, NULL);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *bytes,
                      cl_int *status) {
    buffers += (flags & CL_MEM_USE_HOST_PTR) != 0;
    crowd += size == CROWD_SIZE;
    return REAL(clCreateBuffer)(context, flags, size, bytes, status);
}

cl_int clReleaseMemObject(cl_mem object) {
    size_t size = 0;
    REAL(clGetMemObjectInfo)(object, CL_MEM_SIZE, sizeof size, &size, NULL);
    cl_mem_object_type type = 0;
    cl_mem_flags flags = 0;
    cl_mem parent = NULL;
    REAL(clGetMemObjectInfo)(object, CL_MEM_FLAGS, sizeof flags, &flags, NULL);
    REAL(clGetMemObjectInfo)(object, CL_MEM_TYPE, sizeof type, &type, NULL);
    REAL(clGetMemObjectInfo)(object, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem), &parent, NULL);
    buffers -= type == CL_MEM_OBJECT_BUFFER && !parent && flags & CL_MEM_USE_HOST_PTR;
    crowd -= size == CROWD_SIZE;
    return REAL(clReleaseMemObject)(object);
}

cl_int clEnqueueFillImage(cl_command_queue queue, cl_mem image, const void *color,
                          const size_t *origin, const size_t *region, cl_uint wait_count,
                          const cl_event *waits, cl_event *event) {
    spoiled = true;
    return REAL(clEnqueueFillImage)(queue, image, color, origin, region, wait_count, waits, event);
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem source, cl_mem target, size_t from,
                           size_t to, size_t size, cl_uint wait_count, const cl_event *waits,
                           cl_event *event) {
    static unsigned copies;
    cl_int status =
        REAL(clEnqueueCopyBuffer)(queue, source, target, from, to, size, wait_count, waits, event);
    if (flaky_is("garbled") && ++copies % 10 == 0)
        REAL(clEnqueueFillBuffer)(queue, target, "\xa5", 1, to, size < 8 ? size : 8, 0, NULL, NULL);
    return status;
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void *pattern,
                           size_t pattern_size, size_t offset, size_t size, cl_uint wait_count,
                           const cl_event *waits, cl_event *event) {
    fills++;
    if (flaky_is("overtaken") && !wait_count && !event) {
        issue_late_fill();
        late_fill = (__typeof__(late_fill)){queue, buffer, {0}, pattern_size, offset, size};
        memcpy(late_fill.pattern, pattern, pattern_size);
        return CL_SUCCESS;
    }
    if (flaky_is("race") && fills % 50 == 0 && !own_gate)
        hold_back(queue);
    if (flaky_is("always") || (flaky_is("rare") && fills % 10000 == 0) ||
        (flaky_is("tenth") && fills % 10 == 0) || (flaky_is("first") && fills == 1) ||
        (flaky_is("crowded") && crowd >= CROWD) || (flaky_is("many") && buffers >= MANY_BUFFERS) ||
        (flaky_is("spoiled") && spoiled))
        return REAL(clEnqueueMarkerWithWaitList)(queue, wait_count, waits, event);
    return REAL(clEnqueueFillBuffer)(queue, buffer, pattern, pattern_size, offset, size, wait_count,
                                     waits, event);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
