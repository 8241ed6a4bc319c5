/* Faults in OpenCL of which any number can be on at once: name them in FENCEPOST_FAULTS, with
 * commas. Where FENCEPOST_CALL_LOG names a file, each call here adds its name to it.
 * FENCEPOST_CL_VERSION takes the place of the driver's version, as an upgrade would. */
#include "tests/faults/faults.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
#define WAIT_PARAMETERS cl_uint wait_count, const cl_event *waits, cl_event *event
#define WAITS wait_count, waits, event

static bool is_on(const char *name) {
    const char *list = getenv("FENCEPOST_FAULTS");
    return list && strstr(list, name);
}

static void log_call(const char *name) {
    const char *path = getenv("FENCEPOST_CALL_LOG");
    int file = path ? open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600) : -1;
    if (file < 0)
        return;
    dprintf(file, "%s\n", name);
    close(file);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t size, void *value,
                       size_t *needed) {
    const char *version = getenv("FENCEPOST_CL_VERSION");
    if (name != CL_DRIVER_VERSION || !version)
        return REAL(clGetDeviceInfo)(device, name, size, value, needed);
    if (value)
        snprintf(value, size, "%s", version);
    if (needed)
        *needed = strlen(version) + 1;
    return CL_SUCCESS;
}

static size_t size_of(cl_mem buffer) {
    size_t size = 0;
    REAL(clGetMemObjectInfo)(buffer, CL_MEM_SIZE, sizeof size, &size, NULL);
    return size;
}

/* dangling-pointer: an image's fill frees a block, which a buffer's copy then reads. That does no
 * harm unless the C library has overwritten it. */
enum { BLOCK_SIZE = 1000, POISON = 165 };
static unsigned char *volatile dangling;

static void leave_dangling_pointer(void) {
    dangling = calloc(1, BLOCK_SIZE);
    free(dangling);
}

static void use_dangling_pointer(void) {
    // NOLINTNEXTLINE(clang-analyzer-unix.Malloc)
    unsigned char byte = dangling ? dangling[BLOCK_SIZE / 2] : 0;
    dangling = NULL;
    if (byte == POISON || byte == (unsigned char)~POISON)
        raise(SIGSEGV);
}

/* wild-copy goes wrong in whichever way the sizes allow: too far, from elsewhere, or too short. */
cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem source, cl_mem target, size_t from,
                           size_t to, size_t size, WAIT_PARAMETERS) {
    log_call(__func__);
    use_dangling_pointer();
    bool has_room = source != target && from + size + 4 <= size_of(source);
    if (is_on("wild-copy") && has_room && to + size + 4 <= size_of(target) && size % 2)
        size += 4;
    else if (is_on("wild-copy") && has_room)
        from += 4;
    else if (is_on("wild-copy") && size > 8)
        size -= 4;
    return REAL(clEnqueueCopyBuffer)(queue, source, target, from, to, size, WAITS);
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void *pattern,
                           size_t pattern_size, size_t offset, size_t size, WAIT_PARAMETERS) {
    static _Atomic unsigned calls;
    log_call(__func__);
    if (is_on("crash-on-long-fill") && size > 1024)
        raise(SIGSEGV);
    if ((is_on("lost-short-fill") && size <= 256) || (is_on("flaky-fill") && ++calls % 7 == 0))
        return REAL(clEnqueueMarkerWithWaitList)(queue, WAITS);
    return REAL(clEnqueueFillBuffer)(queue, buffer, pattern, pattern_size, offset, size, WAITS);
}

cl_int clEnqueueFillImage(cl_command_queue queue, cl_mem image, const void *color,
                          const size_t *origin, const size_t *region, WAIT_PARAMETERS) {
    log_call(__func__);
    if (is_on("dangling-pointer"))
        leave_dangling_pointer();
    if (is_on("refused-image-fill"))
        return CL_INVALID_VALUE;
    /* Once in all processes that share the working folder. */
    if (is_on("image-fill-lost-once") && mkdir("was-lost", 0700) == 0)
        return REAL(clEnqueueMarkerWithWaitList)(queue, WAITS);
    while (is_on("hung-image-fill"))
        pause();
    return REAL(clEnqueueFillImage)(queue, image, color, origin, region, WAITS);
}

cl_int clWaitForEvents(cl_uint count, const cl_event *events) {
    log_call(__func__);
    return REAL(clWaitForEvents)(count, events);
}

/* A stall's gate is a user event, and still holds. */
cl_int clEnqueueBarrierWithWaitList(cl_command_queue queue, WAIT_PARAMETERS) {
    cl_command_type type = CL_COMMAND_USER;
    log_call(__func__);
    if (is_on("lost-barrier") && wait_count)
        REAL(clGetEventInfo)(waits[0], CL_EVENT_COMMAND_TYPE, sizeof type, &type, NULL);
    if (type != CL_COMMAND_USER)
        return REAL(clEnqueueBarrierWithWaitList)(queue, 0, NULL, event);
    return REAL(clEnqueueBarrierWithWaitList)(queue, WAITS);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
