/* call_clFinish(dispatch, queue) and the like, for every row of calls.def. */
#pragma once

#include "driver/device/library.h"
#include "driver/dispatch/call_table.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <CL/cl_egl.h>
#include <CL/cl_ext.h>
#include <CL/cl_gl.h>
#include <string.h>

enum { ORDER_SRGBA = 0x10C1 }; /* OpenCL 2.0's CL_sRGBA */

typedef void(CL_CALLBACK *ClBuildNotify)(cl_program, void *);
typedef void(CL_CALLBACK *ClEventNotify)(cl_event, cl_int, void *);
typedef void(CL_CALLBACK *ClMemoryNotify)(cl_mem, void *);
typedef void(CL_CALLBACK *ClContextNotify)(const char *, const void *, size_t, void *);
typedef struct ClSemaphore *ClSemaphore;

#define CALL DECLARED_CALL
#include "driver/cl/calls.def"
#undef CALL

const char *cl_error(const Call *call, int code);
/* Finds a call of an extension, which belongs to a platform. A loader may offer a function that the
 * driver lacks, so ask cl_has_extension first. */
bool cl_call_find(Dispatch *dispatch, cl_platform_id platform, const Call *call);

static inline bool cl_has_wait_list(const Call *call) {
    return strstr(call->argument_types, "const cl_event *, cl_event *");
}

/* A command's count, wait list and event, which end its arguments but for a status. */
static inline Word *cl_wait_list_of(const Call *call, Word *arguments) {
    return arguments + call->count - 3 - (call->failing == FAILS_LAST);
}
