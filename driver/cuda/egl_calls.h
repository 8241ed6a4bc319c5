/* call_NAME functions for CUDA's EGL calls. One that the driver lacks fails as not supported. */
#pragma once

#include "driver/cuda/state.h"
#include "driver/gl/calls.h"

#include <cudaEGL.h>
#undef MAX_PLANES /* program/frames.h has one too */

/* CUDA has been opened. No call may be made before this. */
void cuda_egl_calls_load(void);

#define CALL DECLARED_CALL
#define WRAPPED DECLARED_CALL
#include "driver/cuda/egl_calls.def"
#undef CALL
#undef WRAPPED
