/* door_NAME functions for CUDA's EGL calls. One that the driver lacks fails as not supported. */
#pragma once

#include "driver/cuda/state.h"
#include "driver/gl/calls.h"

#include <cudaEGL.h>
#undef MAX_PLANES /* program/frames.h has one too */

/* CUDA has been opened. No call may be made before this. */
void cuda_egl_calls_load(void);

#define CUDA(name, ...) DECLARE_CALL(CUresult, door_##name, call_##name, __VA_ARGS__)
#include "driver/cuda/egl_calls.def"
/* The doorway passes words, so the frame goes by address. */
CUDA(cuEGLStreamProducerPresentFrame, CUeglStreamConnection *, const CUeglFrame *, CUstream *)
/* A time-out is a result, and no failure. */
CUDA(cuEGLStreamProducerReturnFrame, CUeglStreamConnection *, CUeglFrame *, CUstream *)
#undef CUDA

/* One plane of a frame, as steps use it. Chroma planes have half the first plane's pitch. */
CudaObject cuda_plane_of(const CUeglFrame *frame, uint32_t plane);
/* The same in a rehearsal, where a frame is a variable and its kind has to be foreseen. */
CudaObject cuda_scripted_plane(Door *door, const CUeglFrame *frame, uint32_t plane, bool pitched);
/* Has the exported file check that, and the frame's shape. */
void cuda_script_frame_check(Door *door, const CUeglFrame *frame, const Object *first_plane,
                             uint32_t planes, bool pitched);
/* Whether the frame's first plane has the image's size and texels. */
bool cuda_frame_fits(const CUeglFrame *frame, uint32_t width, uint32_t height, Format format);
