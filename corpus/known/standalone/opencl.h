/* The first OpenCL GPU, and its platform's extension functions. */
#pragma once

#include "context.h"

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_gl.h>

static cl_platform_id platform;

static inline cl_device_id find_opencl_gpu(void) {
    cl_platform_id platforms[8];
    cl_device_id gpu = NULL;
    cl_uint count = 0;
    clGetPlatformIDs(8, platforms, &count);
    for (cl_uint i = 0; i < count && !platform; i++)
        if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_GPU, 1, &gpu, NULL) == CL_SUCCESS)
            platform = platforms[i];
    require(platform != NULL, "finding an OpenCL GPU");
    return gpu;
}

static inline void *opencl_function(const char *name) {
    void *function = clGetExtensionFunctionAddressForPlatform(platform, name);
    require(function != NULL, name);
    return function;
}
