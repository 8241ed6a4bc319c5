#if HAVE_CUDA
#include "driver/cuda/egl_calls.h"

#include "base/memory.h"
#include "driver/library.h"
#include "driver/script.h"

#define ENTRY(name) static __typeof__(&(name)) entry_##name;
#define CUDA(name, ...)                                                                            \
    ENTRY(name)                                                                                    \
    DEFINE_CALL(CUresult, call_##name, #name, FAILS_STATUS, cuda_error,                            \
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
    DEFINE_CALL(CUresult, call_##name, #name, FAILS_STATUS, error, INVOKE(wrapper, __VA_ARGS__),   \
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

CudaObject cuda_plane_of(const CUeglFrame *frame, uint32_t plane) {
    if (frame->frameType == CU_EGL_FRAME_TYPE_ARRAY)
        return (CudaObject){.array = frame->frame.pArray[plane]};
    return (CudaObject){.pointer = (CUdeviceptr)frame->frame.pPitch[plane],
                        .pitch = frame->pitch >> (plane > 0)};
}

CudaObject cuda_scripted_plane(Door *door, const CUeglFrame *frame, uint32_t plane, bool pitched) {
    Word variable = (Word)frame->frame.pArray[0];
    if (!pitched)
        return (CudaObject){.array =
                                (CUarray)script_wide(door, "$w.frame.pArray[$n]", variable, plane)};
    return (CudaObject){.pointer =
                            script_wide(door, "(CUdeviceptr)$w.frame.pPitch[$n]", variable, plane),
                        .pitch = script_wide(door, plane ? "$w.pitch / 2" : "$w.pitch", variable)};
}

void cuda_script_frame_check(Door *door, const CUeglFrame *frame, const Object *first_plane,
                             uint32_t planes, bool pitched) {
    script_line(door, "check_frame(&$w, CU_EGL_FRAME_TYPE_$s, $n, $n, $n, $n);",
                (Word)frame->frame.pArray[0], pitched ? "PITCH" : "ARRAY", first_plane->width,
                first_plane->height, formats[first_plane->format].channels, planes);
}

bool cuda_frame_fits(const CUeglFrame *frame, uint32_t width, uint32_t height, Format format) {
    return frame->width == width && frame->height == height &&
           frame->numChannels == formats[format].channels &&
           frame->cuFormat == cuda_array_format(format);
}
#endif
