/* call_NAME functions for CUDA's EGL calls. One that the driver lacks fails as not supported. */
#pragma once

#include "driver/cuda/state.h"
#include "driver/gl/calls.h"

#include <cudaEGL.h>
#undef MAX_PLANES /* program/frames.h has one too */

/* CUDA has been opened. No call may be made before this. */
void cuda_egl_calls_load(void);

#define CUDA(name, ...) DECLARE_CALL(CUresult, call_##name, info_##name, __VA_ARGS__)
#include "driver/cuda/egl_calls.def"
/* The dispatcher passes words, so the frame goes by address. */
CUDA(cuEGLStreamProducerPresentFrame, CUeglStreamConnection *, const CUeglFrame *, CUstream *)
/* A time-out is a result, and no failure. */
CUDA(cuEGLStreamProducerReturnFrame, CUeglStreamConnection *, CUeglFrame *, CUstream *)
#undef CUDA
