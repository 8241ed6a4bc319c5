/* An OpenCL layer that aborts once one buffer has been filled in many different places. Each more
 * place is a rung with an edge of its own, which the model's features know nothing of. It is built
 * with and without -fsanitize=fuzzer-no-link, and loaded through OPENCL_LAYERS as a driver would
 * be.
 *
 * FENCEPOST_LADDER names a file that gets a line for each rung that is reached.
 * FENCEPOST_LADDER_PROBES names a library that is opened and closed again, as loaders do. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_BUFFERS = 256, RUNGS = 12 };

typedef struct {
    cl_mem buffer;
    size_t rung, offsets[RUNGS], sizes[RUNGS];
} Climber;

static cl_icd_dispatch below, ours;
static Climber climbers[MAX_BUFFERS];

/* NULL finds a free place. */
static Climber *find(cl_mem buffer) {
    size_t place = 0;
    while (place < MAX_BUFFERS - 1 && climbers[place].buffer != buffer)
        place++;
    return &climbers[place];
}

static void note(size_t rung) {
    static size_t highest;
    const char *path = getenv("FENCEPOST_LADDER");
    FILE *file = path && rung > highest ? fopen(path, "ae") : NULL;
    if (!file)
        return;
    highest = rung;
    fprintf(file, "%zu\n", rung);
    fclose(file);
}

#define RUNG(number)                                                                               \
    case number:                                                                                   \
        reached[number] = 1;                                                                       \
        break

static void climb(cl_mem buffer, size_t offset, size_t size) {
    static volatile char reached[RUNGS];
    Climber *climber = find(find(buffer)->buffer == buffer ? buffer : NULL);
    climber->buffer = buffer;
    /* Or a repeat block would be a short cut. */
    for (size_t i = 0; i < climber->rung; i++)
        if (climber->offsets[i] == offset && climber->sizes[i] == size)
            return;
    climber->offsets[climber->rung] = offset;
    climber->sizes[climber->rung] = size;
    note(++climber->rung);
    switch (climber->rung) {
        RUNG(1);
        RUNG(2);
        RUNG(3);
        RUNG(4);
        RUNG(5);
        RUNG(6);
        RUNG(7);
        RUNG(8);
        RUNG(9);
        RUNG(10);
        RUNG(11);
    default:
        abort();
    }
}

static cl_int fill(cl_command_queue queue, cl_mem buffer, const void *pattern, size_t pattern_size,
                   size_t offset, size_t size, cl_uint count, const cl_event *waits,
                   cl_event *event) {
    climb(buffer, offset, size);
    return below.clEnqueueFillBuffer(queue, buffer, pattern, pattern_size, offset, size, count,
                                     waits, event);
}

static cl_int release(cl_mem buffer) {
    memset(find(buffer), 0, sizeof *climbers);
    return below.clReleaseMemObject(buffer);
}

cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                      size_t *param_value_size_ret) {
    cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    if (param_name != CL_LAYER_API_VERSION || (param_value && param_value_size < sizeof version))
        return CL_INVALID_VALUE;
    if (param_value)
        memcpy(param_value, &version, sizeof version);
    if (param_value_size_ret)
        *param_value_size_ret = sizeof version;
    return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                   cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret) {
    const char *probed = getenv("FENCEPOST_LADDER_PROBES");
    if (probed) {
        void *library = dlopen(probed, RTLD_NOW);
        if (!library)
            abort();
        dlclose(library);
    }
    cl_uint known = sizeof below / sizeof(void *);
    *num_entries_ret = num_entries < known ? num_entries : known;
    memcpy(&below, target_dispatch, *num_entries_ret * sizeof(void *));
    ours = below;
    ours.clEnqueueFillBuffer = fill;
    ours.clReleaseMemObject = release;
    *layer_dispatch_ret = &ours;
    return CL_SUCCESS;
}
