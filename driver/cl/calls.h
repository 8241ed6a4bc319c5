/* call_clFinish(dispatcher, queue) and the like, for every row of calls.def. */
#pragma once

#include "base/error.h"
#include "driver/device/library.h"
#include "driver/dispatch/call_table.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <CL/cl_egl.h>
#include <CL/cl_ext.h>
#include <CL/cl_gl.h>

enum { ORDER_SRGBA = 0x10C1 }; /* OpenCL 2.0's CL_sRGBA */

typedef void(CL_CALLBACK *ClBuildNotify)(cl_program, void *);
typedef void(CL_CALLBACK *ClMemoryNotify)(cl_mem, void *);
typedef void(CL_CALLBACK *ClContextNotify)(const char *, const void *, size_t, void *);

/* Finds the ICD loader and its functions. No call may be made until this has succeeded. */
bool cl_calls_load(Error *error);

/* An address in that library. */
const void *cl_calls_address(void);

#define CALL(type, name, failing, ...) DECLARE_CALL(type, call_##name, info_##name, __VA_ARGS__)
#define EXTENSION CALL
#define GL_SHARING CALL
#include "driver/cl/calls.def"
#undef CALL
#undef EXTENSION
#undef GL_SHARING

/* The same as cl_calls_load, for the GL_SHARING rows. */
bool cl_calls_load_gl_sharing(Error *error);

/* Finds the function of an EXTENSION row, which may not be called until this has succeeded. */
bool cl_call_find(Dispatch *dispatch, cl_platform_id platform, const Call *call);

/* For other tables of extension functions, which belong to a platform. Such a table defines its
 * calls with cl_error, and makes none until cl_calls_find has found them all. A loader may offer a
 * function that the driver lacks, so ask cl_has_extension first. */
const char *cl_error(Failing failing, int code);
bool cl_calls_find(Dispatch *dispatch, cl_platform_id platform, const EntryPoint *entries,
                   size_t count);

/* A command's count, wait list and event, which end its arguments but for a status. */
static inline Word *cl_wait_list_of(const Call *call, Word *arguments) {
    return arguments + call->count - 3 - (call->failing == FAILS_LAST);
}
