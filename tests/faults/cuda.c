/* Faults in CUDA. */
#include "tests/faults/faults.h"

#if HAVE_CUDA
#include <cuda.h>

static bool stuck; /* as a context is after a kernel's fault */

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
CUresult cuMemcpyDtoDAsync(CUdeviceptr target, CUdeviceptr source, size_t size, CUstream stream) {
    if (fault_is("cuda-short-copy") && size > 16)
        size -= 8;
    return REAL(cuMemcpyDtoDAsync)(target, source, size, stream);
}

CUresult cuMemsetD32Async(CUdeviceptr target, unsigned value, size_t count, CUstream stream) {
    stuck |= fault_is("cuda-sticky");
    if (fault_is("cuda-lost-write"))
        return CUDA_SUCCESS;
    return REAL(cuMemsetD32Async)(target, value, count, stream);
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
    return stuck ? CUDA_ERROR_ILLEGAL_ADDRESS : REAL(cuEventRecord)(event, stream);
}

CUresult cuStreamSynchronize(CUstream stream) {
    return stuck ? CUDA_ERROR_ILLEGAL_ADDRESS : REAL(cuStreamSynchronize)(stream);
}

CUresult cuEventSynchronize(CUevent event) {
    if (stuck)
        return CUDA_ERROR_ILLEGAL_ADDRESS;
    return fault_is("cuda-early-wait") ? CUDA_SUCCESS : REAL(cuEventSynchronize)(event);
}

CUresult cuGraphicsUnmapResources(unsigned count, CUgraphicsResource *resources, CUstream stream) {
    /* The default stream does not wait for non-blocking ones. */
    return REAL(cuGraphicsUnmapResources)(count, resources,
                                          fault_is("cuda-wrong-stream") ? NULL : stream);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
#endif
