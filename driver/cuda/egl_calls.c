#if HAVE_CUDA
#include "driver/cuda/egl_calls.h"

#include "base/memory.h"
#include "driver/device/library.h"

#define ENTRY(name) static __typeof__(&(name)) entry_##name;
#define CUDA(name, ...)                                                                            \
    ENTRY(name)                                                                                    \
    DEFINE_CALL(CUresult, info_##name, #name, FAILS_STATUS, cuda_error,                            \
                entry_##name ? INVOKE(entry_##name, __VA_ARGS__) : CUDA_ERROR_NOT_SUPPORTED,       \
                __VA_ARGS__)
#include "driver/cuda/egl_calls.def"
#undef CUDA

ENTRY(cuEGLStreamProducerPresentFrame)
ENTRY(cuEGLStreamProducerReturnFrame)

static CUresult present(CUeglStreamConnection *connection, const CUeglFrame *frame,
                        CUstream *stream) {
    return entry_cuEGLStreamProducerPresentFrame
               ? entry_cuEGLStreamProducerPresentFrame(connection, *frame, stream)
               : CUDA_ERROR_NOT_SUPPORTED;
}

static CUresult take_back(CUeglStreamConnection *connection, CUeglFrame *frame, CUstream *stream) {
    return entry_cuEGLStreamProducerReturnFrame
               ? entry_cuEGLStreamProducerReturnFrame(connection, frame, stream)
               : CUDA_ERROR_NOT_SUPPORTED;
}

static const char *error_but_time_out(Failing failing, int code) {
    return code == CUDA_ERROR_LAUNCH_TIMEOUT ? NULL : cuda_error(failing, code);
}

#define WRAPPED(name, wrapper, error, ...)                                                         \
    DEFINE_CALL(CUresult, info_##name, #name, FAILS_STATUS, error, INVOKE(wrapper, __VA_ARGS__),   \
                __VA_ARGS__)
WRAPPED(cuEGLStreamProducerPresentFrame, present, cuda_error, CUeglStreamConnection *,
        const CUeglFrame *, CUstream *)
WRAPPED(cuEGLStreamProducerReturnFrame, take_back, error_but_time_out, CUeglStreamConnection *,
        CUeglFrame *, CUstream *)

void cuda_egl_calls_load(void) {
    static const EntryPoint entries[] = {
#define CUDA(name, ...) {#name, &entry_##name},
#include "driver/cuda/egl_calls.def"
        CUDA(cuEGLStreamProducerPresentFrame, ) CUDA(cuEGLStreamProducerReturnFrame, )};
    for (size_t i = 0; i < COUNT_OF(entries); i++)
        library_load("libcuda.so.1", &entries[i], 1, NULL);
}
#endif
