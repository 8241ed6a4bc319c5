/* Faults in CUDA's sharing through EGL. */
#include "tests/faults/faults.h"

#if HAVE_CUDA
#include <epoxy/egl.h>

#include <cudaEGL.h>

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
CUresult cuGraphicsResourceGetMappedEglFrame(CUeglFrame *frame, CUgraphicsResource resource,
                                             unsigned index, unsigned level) {
    CUresult result = REAL(cuGraphicsResourceGetMappedEglFrame)(frame, resource, index, level);
    CUDA_ARRAY3D_DESCRIPTOR shape = {
        frame->width,    frame->height,      0,
        frame->cuFormat, frame->numChannels, CUDA_ARRAY3D_SURFACE_LDST};
    if (!result && fault_is("cuda-egl-unshared"))
        return REAL(cuArray3DCreate)(&frame->frame.pArray[0], &shape);
    if (!result && fault_is("stream-swapped-planes") && frame->planeCount == 3) {
        void *second = frame->frame.pPitch[1];
        frame->frame.pPitch[1] = frame->frame.pPitch[2];
        frame->frame.pPitch[2] = second;
    }
    return result;
}

/* Holds the process's second frame back until after its third. */
CUresult cuEGLStreamProducerPresentFrame(CUeglStreamConnection *connection, CUeglFrame frame,
                                         CUstream *stream) {
    static CUeglFrame held;
    static int count;
    count += fault_is("stream-out-of-order");
    if (count == 2) {
        held = frame;
        return CUDA_SUCCESS;
    }
    CUresult result = REAL(cuEGLStreamProducerPresentFrame)(connection, frame, stream);
    return count == 3 && !result ? REAL(cuEGLStreamProducerPresentFrame)(connection, held, stream)
                                 : result;
}

/* No fault: the specification allows a time-out, which the producer must retry. */
CUresult cuEGLStreamProducerReturnFrame(CUeglStreamConnection *connection, CUeglFrame *frame,
                                        CUstream *stream) {
    static int count;
    if (fault_is("stream-times-out") && ++count % 3)
        return CUDA_ERROR_LAUNCH_TIMEOUT;
    return REAL(cuEGLStreamProducerReturnFrame)(connection, frame, stream);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

static EGLBoolean skip_wait(EGLDisplay display __attribute__((unused)),
                            EGLSync sync __attribute__((unused)),
                            EGLint flags __attribute__((unused))) {
    return EGL_TRUE;
}

/* Libraries start in the reverse of their order in LD_PRELOAD, so this goes over a stand-in that
 * comes after it. */
__attribute__((constructor)) static void plant(void) {
    if (fault_is("egl-lost-wait"))
        eglWaitSync = skip_wait;
}
#endif
