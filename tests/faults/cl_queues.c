/* Faults that only out-of-order OpenCL queues have. */
#include "tests/faults/faults.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
#define WAIT_PARAMETERS cl_uint wait_count, const cl_event *waits, cl_event *event

cl_int clEnqueueBarrierWithWaitList(cl_command_queue queue, WAIT_PARAMETERS) {
    if (fault_is("barrier-is-a-marker") && !wait_count)
        return REAL(clEnqueueMarkerWithWaitList)(queue, 0, NULL, event);
    return REAL(clEnqueueBarrierWithWaitList)(queue, wait_count, waits, event);
}

/* The driver takes the queue's own events to be complete by their turn, as on any other queue. */
cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t *offset, const size_t *global, const size_t *local,
                              WAIT_PARAMETERS) {
    cl_event *kept = calloc(wait_count + 1, sizeof(cl_event));
    cl_uint count = 0;
    for (cl_uint i = 0; i < wait_count; i++) {
        cl_command_queue source = NULL;
        REAL(clGetEventInfo)
        (waits[i], CL_EVENT_COMMAND_QUEUE, sizeof(cl_command_queue), &source, NULL);
        if (source != queue || !fault_is("own-events-ignored"))
            kept[count++] = waits[i];
    }
    cl_int status = REAL(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, global, local,
                                                 count, count ? kept : NULL, event);
    free(kept);
    return status;
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
