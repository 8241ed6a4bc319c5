/* Drivers that leak, and one that only seems to. Preload build/tests/leak-faults.so. */
#include "tests/faults/faults.h"

#include <fcntl.h>
#include <sys/mman.h>

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

static void *_Atomic volatile lost;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void *pattern,
                           size_t pattern_size, size_t offset, size_t size, cl_uint wait_count,
                           const cl_event *waits, cl_event *event) {
    static _Atomic unsigned cached;
    if (fault_is("fill-leaks-descriptors"))
        open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (fault_is("fill-leaks-references"))
        REAL(clRetainCommandQueue)(queue);
    if (fault_is("fill-leaks-heap") || (fault_is("fill-has-a-cache") && cached++ < 600))
        lost = malloc(4000);
    if (fault_is("fill-leaks-mappings"))
        lost = mmap(NULL, 8192, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return REAL(clEnqueueFillBuffer)(queue, buffer, pattern, pattern_size, offset, size, wait_count,
                                     waits, event);
}

cl_mem clCreateImage(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                     const cl_image_desc *shape, void *bytes, cl_int *status) {
    if (fault_is("image-leaks-descriptors"))
        open("/dev/null", O_RDONLY | O_CLOEXEC);
    return REAL(clCreateImage)(context, flags, format, shape, bytes, status);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
