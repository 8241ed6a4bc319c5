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

/* Maps the resource, sets every byte, and unmaps it. `delay`, unless NULL, runs first on the
 * stream. */
static inline void set_from_cuda(void *resource, void *stream, void (*delay)(void *),
                                 unsigned char value) {
    unsigned long long pointer = 0;
    size_t size = 0;
    CUDA("cuGraphicsMapResources", (unsigned, void **, void *), 1, &resource, stream);
    CUDA("cuGraphicsResourceGetMappedPointer_v2", (unsigned long long *, size_t *, void *),
         &pointer, &size, resource);
    if (delay)
        CUDA("cuLaunchHostFunc", (void *, void (*)(void *), void *), stream, delay, NULL);
    CUDA("cuMemsetD8Async", (unsigned long long, unsigned char, size_t, void *), pointer, value,
         size, stream);
    CUDA("cuGraphicsUnmapResources", (unsigned, void **, void *), 1, &resource, stream);
}
