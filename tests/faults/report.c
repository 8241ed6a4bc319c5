/* An OpenCL driver whose name and output look like markup, and whose copies between images leave
 * out the lower half. Preload build/tests/report-faults.so; there is no fault to choose. */
#include "tests/faults/faults.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>

static const char name[] = "</pre><script>document.title='ran'</script>\"'&amp;]]><b id=injected>";
static const char output[] =
    "</pre><img id=injected src=x> \x1b[31m \x01 \xff\xc0\x80 caf\xc3\xa9\n";

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
cl_int clGetDeviceInfo(cl_device_id device, cl_device_info query, size_t size, void *value,
                       size_t *needed) {
    if (query != CL_DEVICE_NAME)
        return REAL(clGetDeviceInfo)(device, query, size, value, needed);
    if (needed)
        *needed = sizeof name;
    if (value && size < sizeof name)
        return CL_INVALID_VALUE;
    if (value)
        memcpy(value, name, sizeof name);
    return CL_SUCCESS;
}

cl_int clEnqueueCopyImage(cl_command_queue queue, cl_mem source, cl_mem target, const size_t *from,
                          const size_t *to, const size_t *region, cl_uint wait_count,
                          const cl_event *waits, cl_event *event) {
    const size_t upper[] = {region[0], (region[1] + 1) / 2, region[2]};
    fputs(output, stderr);
    return REAL(clEnqueueCopyImage)(queue, source, target, from, to, upper, wait_count, waits,
                                    event);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
