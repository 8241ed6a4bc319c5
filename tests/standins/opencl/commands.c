/* Ordinary commands: each is checked for misuse, and noted for the order that it gives. */
#include "tests/standins/opencl/standin.h"

enum { MAX_KERNEL_ARGUMENTS = 8 };

/* For each index, from a kernel to the argument, if that could be a memory object. */
static Map arguments[MAX_KERNEL_ARGUMENTS];

static cl_int admit(cl_mem first, cl_mem second, cl_uint wait_count, const cl_event *waits) {
    cl_int status = events_admit(wait_count, waits, 0);
    status = status ? status : objects_admit(first);
    return status ? status : objects_admit(second);
}

static cl_int note(cl_int status, cl_bool blocking, cl_command_queue queue, WAIT_PARAMETERS) {
    if (!status)
        objects_follow(queue, WAITS);
    if (!status && blocking)
        objects_deliver(queue);
    return status;
}

/* The body of a command that has `queue` and WAIT_PARAMETERS. The rest are its other arguments. */
#define ENQUEUE(name, first, second, blocking, ...)                                                \
    cl_int refusal = admit(first, second, wait_count, waits);                                      \
    return refusal                                                                                 \
               ? refusal                                                                           \
               : note(below.name(queue, __VA_OPT__(__VA_ARGS__, ) WAITS), blocking, queue, WAITS)

static cl_int marker(cl_command_queue queue, WAIT_PARAMETERS) {
    ENQUEUE(clEnqueueMarkerWithWaitList, NULL, NULL, false);
}

static cl_int barrier(cl_command_queue queue, WAIT_PARAMETERS) {
    ENQUEUE(clEnqueueBarrierWithWaitList, NULL, NULL, false);
}

static cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                          size_t size, void *bytes, WAIT_PARAMETERS) {
    ENQUEUE(clEnqueueReadBuffer, buffer, NULL, blocking, buffer, blocking, offset, size, bytes);
}

static cl_int write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                           size_t size, const void *bytes, WAIT_PARAMETERS) {
    ENQUEUE(clEnqueueWriteBuffer, buffer, NULL, false, buffer, blocking, offset, size, bytes);
}

static cl_int fill_buffer(cl_command_queue queue, cl_mem buffer, const void *pattern,
                          size_t pattern_size, size_t offset, size_t size, WAIT_PARAMETERS) {
    ENQUEUE(clEnqueueFillBuffer, buffer, NULL, false, buffer, pattern, pattern_size, offset, size);
}

static cl_int copy_buffer(cl_command_queue queue, cl_mem source, cl_mem target, size_t from,
                          size_t to, size_t size, WAIT_PARAMETERS) {
    ENQUEUE(clEnqueueCopyBuffer, source, target, false, source, target, from, to, size);
}

#define RECT_PARAMETERS                                                                            \
    const size_t *from, const size_t *to, const size_t *region, size_t from_row,                   \
        size_t from_slice, size_t to_row, size_t to_slice
#define RECT from, to, region, from_row, from_slice, to_row, to_slice

static cl_int read_rect(cl_command_queue queue, cl_mem buffer, cl_bool blocking, RECT_PARAMETERS,
                        void *bytes, WAIT_PARAMETERS) {
    ENQUEUE(clEnqueueReadBufferRect, buffer, NULL, blocking, buffer, blocking, RECT, bytes);
}

static cl_int write_rect(cl_command_queue queue, cl_mem buffer, cl_bool blocking, RECT_PARAMETERS,
                         const void *bytes, WAIT_PARAMETERS) {
    ENQUEUE(clEnqueueWriteBufferRect, buffer, NULL, false, buffer, blocking, RECT, bytes);
}

static cl_int copy_rect(cl_command_queue queue, cl_mem source, cl_mem target, RECT_PARAMETERS,
                        WAIT_PARAMETERS) {
    ENQUEUE(clEnqueueCopyBufferRect, source, target, false, source, target, RECT);
}

static cl_int read_image(cl_command_queue queue, cl_mem image, cl_bool blocking,
                         const size_t *origin, const size_t *region, size_t row, size_t slice,
                         void *bytes, WAIT_PARAMETERS) {
    ENQUEUE(clEnqueueReadImage, image, NULL, blocking, image, blocking, origin, region, row, slice,
            bytes);
}

static cl_int write_image(cl_command_queue queue, cl_mem image, cl_bool blocking,
                          const size_t *origin, const size_t *region, size_t row, size_t slice,
                          const void *bytes, WAIT_PARAMETERS) {
    ENQUEUE(clEnqueueWriteImage, image, NULL, false, image, blocking, origin, region, row, slice,
            bytes);
}

static cl_int fill_image(cl_command_queue queue, cl_mem image, const void *color,
                         const size_t *origin, const size_t *region, WAIT_PARAMETERS) {
    ENQUEUE(clEnqueueFillImage, image, NULL, false, image, color, origin, region);
}

static cl_int copy_image(cl_command_queue queue, cl_mem source, cl_mem target, const size_t *from,
                         const size_t *to, const size_t *region, WAIT_PARAMETERS) {
    ENQUEUE(clEnqueueCopyImage, source, target, false, source, target, from, to, region);
}

static cl_int pack(cl_command_queue queue, cl_mem source, cl_mem target, const size_t *origin,
                   const size_t *region, size_t offset, WAIT_PARAMETERS) {
    ENQUEUE(clEnqueueCopyImageToBuffer, source, target, false, source, target, origin, region,
            offset);
}

static cl_int unpack(cl_command_queue queue, cl_mem source, cl_mem target, size_t offset,
                     const size_t *origin, const size_t *region, WAIT_PARAMETERS) {
    ENQUEUE(clEnqueueCopyBufferToImage, source, target, false, source, target, offset, origin,
            region);
}

static cl_int unmap(cl_command_queue queue, cl_mem object, void *mapped, WAIT_PARAMETERS) {
    ENQUEUE(clEnqueueUnmapMemObject, object, NULL, false, object, mapped);
}

static void *map(cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags,
                 size_t offset, size_t size, WAIT_PARAMETERS, cl_int *result) {
    void *mapped = NULL;
    cl_int status = admit(buffer, NULL, wait_count, waits);
    if (!status)
        mapped =
            below.clEnqueueMapBuffer(queue, buffer, blocking, flags, offset, size, WAITS, &status);
    note(status, blocking, queue, WAITS);
    if (result)
        *result = status;
    return mapped;
}

static void *map_image(cl_command_queue queue, cl_mem image, cl_bool blocking, cl_map_flags flags,
                       const size_t *origin, const size_t *region, size_t *row, size_t *slice,
                       WAIT_PARAMETERS, cl_int *result) {
    void *mapped = NULL;
    cl_int status = admit(image, NULL, wait_count, waits);
    if (!status)
        mapped = below.clEnqueueMapImage(queue, image, blocking, flags, origin, region, row, slice,
                                         WAITS, &status);
    note(status, blocking, queue, WAITS);
    if (result)
        *result = status;
    return mapped;
}

static cl_int set_argument(cl_kernel kernel, cl_uint index, size_t size, const void *value) {
    if (index < MAX_KERNEL_ARGUMENTS)
        map_put(&arguments[index], kernel,
                value && size == sizeof(cl_mem) ? *(const cl_mem *)value : NULL);
    return below.clSetKernelArg(kernel, index, size, value);
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                     const size_t *offset, const size_t *global, const size_t *local,
                     WAIT_PARAMETERS) {
    for (size_t i = 0; i < MAX_KERNEL_ARGUMENTS; i++) {
        cl_int status = objects_admit(map_get(&arguments[i], kernel));
        if (status)
            return status;
    }
    ENQUEUE(clEnqueueNDRangeKernel, NULL, NULL, false, kernel, dimensions, offset, global, local);
}

static cl_int finish(cl_command_queue queue) {
    cl_int status = below.clFinish(queue);
    if (!status)
        objects_deliver(queue);
    return status;
}

void commands_install(cl_icd_dispatch *table) {
    table->clEnqueueMarkerWithWaitList = marker;
    table->clEnqueueBarrierWithWaitList = barrier;
    table->clEnqueueReadBuffer = read_buffer;
    table->clEnqueueWriteBuffer = write_buffer;
    table->clEnqueueFillBuffer = fill_buffer;
    table->clEnqueueCopyBuffer = copy_buffer;
    table->clEnqueueReadBufferRect = read_rect;
    table->clEnqueueWriteBufferRect = write_rect;
    table->clEnqueueCopyBufferRect = copy_rect;
    table->clEnqueueMapImage = map_image;
    table->clEnqueueReadImage = read_image;
    table->clEnqueueWriteImage = write_image;
    table->clEnqueueFillImage = fill_image;
    table->clEnqueueCopyImage = copy_image;
    table->clEnqueueCopyImageToBuffer = pack;
    table->clEnqueueCopyBufferToImage = unpack;
    table->clEnqueueUnmapMemObject = unmap;
    table->clEnqueueMapBuffer = map;
    table->clSetKernelArg = set_argument;
    table->clEnqueueNDRangeKernel = launch;
    table->clFinish = finish;
}
