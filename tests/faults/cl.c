/* Faults in OpenCL. */
#include "tests/faults/faults.h"
#include "tests/faults/lock.h"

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

/* The fault cl-order-XYZ loses a write to an image when it is the last of three in that order. The
 * letters stand for: w a write, f a fill, c a copy, u a copy from a buffer, k a kernel. */
enum { MAX_IMAGES = 1024, ORDER_LENGTH = 3 };
static struct {
    cl_mem image;
    char order[ORDER_LENGTH + 1];
} histories[MAX_IMAGES];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local cl_mem launch_target;

static bool completes_order(cl_mem image, char letter) {
    HOLD_TO_END_OF_BLOCK(lock);
    size_t slot = 0;
    while (slot < MAX_IMAGES - 1 && histories[slot].image && histories[slot].image != image)
        slot++;
    char *order = histories[slot].order;
    if (histories[slot].image != image)
        memset(order, '-', ORDER_LENGTH);
    histories[slot].image = image;
    memmove(order, order + 1, ORDER_LENGTH - 1);
    order[ORDER_LENGTH - 1] = letter;
    char name[32];
    snprintf(name, sizeof name, "cl-order-%s", order);
    return fault_is(name);
}

static void forget_histories(void) {
    HOLD_TO_END_OF_BLOCK(lock);
    for (size_t slot = 0; slot < MAX_IMAGES && histories[slot].image; slot++)
        histories[slot].image = NULL;
}

/* A program's objects are released together. */
cl_int clReleaseMemObject(cl_mem object) {
    forget_histories();
    return REAL(clReleaseMemObject)(object);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *bytes,
                      cl_int *status) {
    if (fault_is("cl-crash-on-sharing") && flags & CL_MEM_USE_HOST_PTR)
        raise(SIGSEGV);
    return REAL(clCreateBuffer)(context, flags, size, bytes, status);
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void *value) {
    if (index == 1 && size == sizeof(cl_mem))
        launch_target = *(const cl_mem *)value;
    return REAL(clSetKernelArg)(kernel, index, size, value);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t *offset, const size_t *global, const size_t *local,
                              WAIT_PARAMETERS) {
    if (dimensions == 2 && completes_order(launch_target, 'k'))
        return do_nothing(queue, WAITS);
    return REAL(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, global, local, WAITS);
}

cl_int clEnqueueWriteBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                                const size_t *origin, const size_t *host_origin,
                                const size_t *region, size_t pitch, size_t slice_pitch,
                                size_t host_pitch, size_t host_slice_pitch, const void *bytes,
                                WAIT_PARAMETERS) {
    if (fault_is("cl-slice-pitch-ignored") && origin[2] == 0)
        slice_pitch = 0;
    return REAL(clEnqueueWriteBufferRect)(queue, buffer, blocking, origin, host_origin, region,
                                          pitch, slice_pitch, host_pitch, host_slice_pitch, bytes,
                                          WAITS);
}

cl_int clEnqueueWriteImage(cl_command_queue queue, cl_mem image, cl_bool blocking,
                           const size_t *origin, const size_t *region, size_t row_pitch,
                           size_t slice_pitch, const void *bytes, WAIT_PARAMETERS) {
    if (completes_order(image, 'w'))
        return do_nothing(queue, WAITS);
    return REAL(clEnqueueWriteImage)(queue, image, blocking, origin, region, row_pitch, slice_pitch,
                                     bytes, WAITS);
}

cl_int clEnqueueCopyImage(cl_command_queue queue, cl_mem source, cl_mem target, const size_t *from,
                          const size_t *to, const size_t *region, WAIT_PARAMETERS) {
    if (completes_order(target, 'c'))
        return do_nothing(queue, WAITS);
    return REAL(clEnqueueCopyImage)(queue, source, target, from, to, region, WAITS);
}

cl_int clEnqueueCopyBufferToImage(cl_command_queue queue, cl_mem source, cl_mem target,
                                  size_t offset, const size_t *origin, const size_t *region,
                                  WAIT_PARAMETERS) {
    if (completes_order(target, 'u'))
        return do_nothing(queue, WAITS);
    return REAL(clEnqueueCopyBufferToImage)(queue, source, target, offset, origin, region, WAITS);
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem source, cl_mem target, size_t from,
                           size_t to, size_t size, WAIT_PARAMETERS) {
    if (fault_is("cl-short-copy") && size > 16)
        size -= 8;
    return REAL(clEnqueueCopyBuffer)(queue, source, target, from, to, size, WAITS);
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void *pattern,
                           size_t pattern_size, size_t offset, size_t size, WAIT_PARAMETERS) {
    size_t limit = 0;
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
    if (completes_order(image, 'f'))
        return do_nothing(queue, WAITS);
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
