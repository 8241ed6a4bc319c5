/* Faults in OpenCL. */
#include "tests/faults/faults.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
#define WAIT_PARAMETERS cl_uint wait_count, const cl_event *waits, cl_event *event
#define WAITS wait_count, waits, event

static cl_int do_nothing(cl_command_queue queue, WAIT_PARAMETERS) {
    return REAL(clEnqueueMarkerWithWaitList)(queue, WAITS);
}

/* For the fault that takes an order of steps: how far each of a few buffers has got through it. */
typedef enum { UNTOUCHED, FILLED, LAUNCHED } Stage;
enum { TRACKED = 251 };
static Stage stages[TRACKED];
static cl_mem tracked[TRACKED], launch_target;

static Stage *stage_of(cl_mem buffer) {
    size_t slot = (uintptr_t)buffer / 16 % TRACKED;
    if (tracked[slot] != buffer)
        stages[slot] = UNTOUCHED;
    tracked[slot] = buffer;
    return &stages[slot];
}

cl_int clReleaseMemObject(cl_mem object) {
    *stage_of(object) = UNTOUCHED;
    return REAL(clReleaseMemObject)(object);
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void *value) {
    if (index == 1 && size == sizeof(cl_mem))
        launch_target = *(const cl_mem *)value;
    return REAL(clSetKernelArg)(kernel, index, size, value);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t *offset, const size_t *global, const size_t *local,
                              WAIT_PARAMETERS) {
    Stage *stage = stage_of(launch_target);
    *stage = *stage == FILLED ? LAUNCHED : UNTOUCHED;
    return REAL(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, global, local, WAITS);
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                            size_t size, const void *bytes, WAIT_PARAMETERS) {
    *stage_of(buffer) = UNTOUCHED;
    return REAL(clEnqueueWriteBuffer)(queue, buffer, blocking, offset, size, bytes, WAITS);
}

cl_int clEnqueueCopyBufferToImage(cl_command_queue queue, cl_mem source, cl_mem target,
                                  size_t offset, const size_t *origin, const size_t *region,
                                  WAIT_PARAMETERS) {
    if (fault_is("cl-fill-launch-unpack") && *stage_of(source) == LAUNCHED)
        return do_nothing(queue, WAITS);
    return REAL(clEnqueueCopyBufferToImage)(queue, source, target, offset, origin, region, WAITS);
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem source, cl_mem target, size_t from,
                           size_t to, size_t size, WAIT_PARAMETERS) {
    *stage_of(target) = UNTOUCHED;
    if (fault_is("cl-short-copy") && size > 16)
        size -= 8;
    return REAL(clEnqueueCopyBuffer)(queue, source, target, from, to, size, WAITS);
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void *pattern,
                           size_t pattern_size, size_t offset, size_t size, WAIT_PARAMETERS) {
    size_t limit = 0;
    *stage_of(buffer) = FILLED;
    if (fault_is("cl-lost-write"))
        return do_nothing(queue, WAITS);
    REAL(clGetMemObjectInfo)(buffer, CL_MEM_SIZE, sizeof limit, &limit, NULL);
    if (fault_is("cl-overrun") && offset + size + 4 <= limit)
        size += 4;
    return REAL(clEnqueueFillBuffer)(queue, buffer, pattern, pattern_size, offset, size, WAITS);
}

cl_int clWaitForEvents(cl_uint count, const cl_event *events) {
    return fault_is("cl-early-wait") ? CL_SUCCESS : REAL(clWaitForEvents)(count, events);
}

static bool is_user_event(cl_event event) {
    cl_command_type type = 0;
    REAL(clGetEventInfo)(event, CL_EVENT_COMMAND_TYPE, sizeof type, &type, NULL);
    return type == CL_COMMAND_USER;
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue queue, WAIT_PARAMETERS) {
    if (fault_is("cl-lost-barrier") && wait_count && !is_user_event(waits[0]))
        return REAL(clEnqueueBarrierWithWaitList)(queue, 0, NULL, event);
    return REAL(clEnqueueBarrierWithWaitList)(queue, WAITS);
}

static void CL_CALLBACK crash(cl_event event __attribute__((unused)),
                              cl_int status __attribute__((unused)),
                              void *data __attribute__((unused))) {
    raise(SIGSEGV);
}

cl_int clEnqueueFillImage(cl_command_queue queue, cl_mem image, const void *color,
                          const size_t *origin, const size_t *region, WAIT_PARAMETERS) {
    cl_event done = NULL;
    if (fault_is("cl-error"))
        return CL_INVALID_VALUE;
    if (fault_is("cl-abort")) {
        fputs("the driver's last words\n", stderr);
        abort();
    }
    if (fault_is("cl-exit"))
        exit(0);
    while (fault_is("cl-hang"))
        pause();
    if (!fault_is("cl-late-crash"))
        return REAL(clEnqueueFillImage)(queue, image, color, origin, region, WAITS);
    /* On the driver's own thread, when the command has run. */
    cl_int status =
        REAL(clEnqueueFillImage)(queue, image, color, origin, region, wait_count, waits, &done);
    REAL(clSetEventCallback)(done, CL_RUNNING, crash, NULL);
    if (event)
        *event = done;
    return status;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
