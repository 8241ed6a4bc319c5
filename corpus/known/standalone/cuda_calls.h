/* The few CUDA driver calls that these programs make, looked up at run time so that they build
 * without the Toolkit. */
#pragma once

#include "context.h"

#include <dlfcn.h>

static inline void *cuda_function(const char *name) {
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    void *function = library ? dlsym(library, name) : NULL;
    require(function != NULL, name);
    return function;
}

#define CUDA(name, types, ...)                                                                     \
    require(((int(*) types)cuda_function(name))(__VA_ARGS__) == 0,                                 \
            name) // NOLINT(bugprone-macro-parentheses)

/* Makes the first device's primary context current, and returns a non-blocking stream. */
static inline void *start_cuda(void) {
    void *context = NULL;
    void *stream = NULL;
    CUDA("cuInit", (unsigned), 0);
    CUDA("cuDevicePrimaryCtxRetain", (void **, int), &context, 0);
    CUDA("cuCtxSetCurrent", (void *), context);
    CUDA("cuStreamCreate", (void **, unsigned), &stream, 1);
    return stream;
}

static inline unsigned long long map(void *resource, void *stream) {
    unsigned long long pointer = 0;
    size_t size = 0;
    CUDA("cuGraphicsMapResources", (unsigned, void **, void *), 1, &resource, stream);
    CUDA("cuGraphicsResourceGetMappedPointer_v2", (unsigned long long *, size_t *, void *),
         &pointer, &size, resource);
    return pointer;
}

static inline void set_and_unmap(void *resource, void *stream, unsigned long long pointer,
                                 unsigned char value) {
    CUDA("cuMemsetD8Async", (unsigned long long, unsigned char, size_t, void *), pointer, value,
         BUFFER_SIZE, stream);
    CUDA("cuGraphicsUnmapResources", (unsigned, void **, void *), 1, &resource, stream);
}
