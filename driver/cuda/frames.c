#if HAVE_CUDA
#include "driver/cuda/frames.h"

#include "driver/dispatch/script.h"

/* A CUeglFrame has only its first plane's pitch (STR-12). */
CudaObject cuda_plane_of(const CUeglFrame *frame, uint32_t plane) {
    if (frame->frameType == CU_EGL_FRAME_TYPE_ARRAY)
        return (CudaObject){.array = frame->frame.pArray[plane]};
    return (CudaObject){.pointer = (CUdeviceptr)frame->frame.pPitch[plane],
                        .pitch = frame->pitch >> (plane > 0)};
}

CudaObject cuda_scripted_plane(Dispatch *dispatch, const CUeglFrame *frame, uint32_t plane,
                               bool pitched) {
    Word variable = (Word)frame->frame.pArray[0];
    if (!pitched)
        return (CudaObject){
            .array = (CUarray)script_wide(dispatch, "$w.frame.pArray[$n]", variable, plane)};
    return (CudaObject){
        .pointer = script_wide(dispatch, "(CUdeviceptr)$w.frame.pPitch[$n]", variable, plane),
        .pitch = script_wide(dispatch, plane ? "$w.pitch / 2" : "$w.pitch", variable)};
}

void cuda_script_frame_check(Dispatch *dispatch, const CUeglFrame *frame, const Object *first_plane,
                             uint32_t planes, bool pitched, const char *colors) {
    script_line(
        dispatch,
        "check_frame(&$w, CU_EGL_FRAME_TYPE_$s, $n, $n, $n, $n, $n, CU_EGL_COLOR_FORMAT_$s);",
        (Word)frame->frame.pArray[0], pitched ? "PITCH" : "ARRAY", first_plane->width,
        first_plane->height, formats[first_plane->format].channels, planes,
        (int)cuda_array_format(first_plane->format), colors);
}

bool cuda_frame_fits(const CUeglFrame *frame, uint32_t width, uint32_t height, Format format) {
    return frame->width == width && frame->height == height &&
           frame->numChannels == formats[format].channels &&
           frame->cuFormat == cuda_array_format(format);
}
#endif
