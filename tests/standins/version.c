/* Another version of the OpenCL driver: the one in STANDIN_CL_VERSION. */
#include "tests/faults/faults.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
cl_int clGetDeviceInfo(cl_device_id device, cl_device_info query, size_t size, void *value,
                       size_t *needed) {
    const char *version = getenv("STANDIN_CL_VERSION");
    if (query != CL_DRIVER_VERSION || !version)
        return REAL(clGetDeviceInfo)(device, query, size, value, needed);
    if (needed)
        *needed = strlen(version) + 1;
    if (value && size <= strlen(version))
        return CL_INVALID_VALUE;
    if (value)
        memcpy(value, version, strlen(version) + 1);
    return CL_SUCCESS;
}
