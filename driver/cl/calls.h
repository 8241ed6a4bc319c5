/* door_clFinish(door, queue) and the like, for every row of calls.def. */
#pragma once

#include "base/problem.h"
#include "driver/call_table.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <CL/cl_ext.h>

typedef void(CL_CALLBACK *ClBuildNotify)(cl_program, void *);
typedef void(CL_CALLBACK *ClMemoryNotify)(cl_mem, void *);
typedef void(CL_CALLBACK *ClContextNotify)(const char *, const void *, size_t, void *);

/* Finds the ICD loader and its functions. No call may be made until this has succeeded. */
bool cl_calls_load(Problem *problem);

#define CALL(type, name, failing, ...) DECLARE_CALL(type, door_##name, call_##name, __VA_ARGS__)
#include "driver/cl/calls.def"
#undef CALL
