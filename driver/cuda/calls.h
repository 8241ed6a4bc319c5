/* call_cuInit(dispatch, 0) and the like, for every row of calls.def. Needs the CUDA Toolkit. */
#pragma once

#include "driver/device/library.h"
#include "driver/dispatch/call_table.h"

#include <cuda.h>

/* Only their types are used. cudaGL.h would need the system's GL headers, and cuCtxCreate takes
 * other arguments in each Toolkit. */
// NOLINTBEGIN(readability-redundant-declaration,readability-inconsistent-declaration-parameter-name)
CUresult cuGraphicsGLRegisterBuffer(CUgraphicsResource *, unsigned, unsigned);
CUresult cuGraphicsGLRegisterImage(CUgraphicsResource *, unsigned, unsigned, unsigned);
CUresult cuCtxCreate_v2(CUcontext *, unsigned, CUdevice);
// NOLINTEND(readability-redundant-declaration,readability-inconsistent-declaration-parameter-name)

#define CALL DECLARED_CALL
#include "driver/cuda/calls.def"
#undef CALL

const char *cuda_error(const Call *call, int code);
