/* call_cuInit(dispatcher, 0) and the like, for every row of calls.def. Needs the CUDA Toolkit. */
#pragma once

#include "base/error.h"
#include "driver/dispatch/call_table.h"

#include <cuda.h>

/* Only their types are used. cudaGL.h would need the system's GL headers, and cuCtxCreate takes
 * other arguments in each Toolkit. */
// NOLINTBEGIN(readability-redundant-declaration,readability-inconsistent-declaration-parameter-name)
CUresult cuGraphicsGLRegisterBuffer(CUgraphicsResource *, unsigned, unsigned);
CUresult cuGraphicsGLRegisterImage(CUgraphicsResource *, unsigned, unsigned, unsigned);
CUresult cuCtxCreate_v2(CUcontext *, unsigned, CUdevice);
// NOLINTEND(readability-redundant-declaration,readability-inconsistent-declaration-parameter-name)

/* Finds the driver and its functions. No call may be made until this has succeeded. */
bool cuda_calls_load(Error *error);
const char *cuda_error(Failing failing, int code);
/* An address inside the driver's library. */
const void *cuda_calls_address(void);

#define CUDA(name, ...) DECLARE_CALL(CUresult, call_##name, info_##name, __VA_ARGS__)
#include "driver/cuda/calls.def"
#undef CUDA
