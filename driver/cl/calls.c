#include "driver/cl/calls.h"

#include "base/memory.h"
#include "driver/dispatch/error_names.h"

#include <string.h>

static const ErrorName names[] = {
    ERROR_NAME(CL_DEVICE_NOT_FOUND),
    ERROR_NAME(CL_DEVICE_NOT_AVAILABLE),
    ERROR_NAME(CL_MEM_OBJECT_ALLOCATION_FAILURE),
    ERROR_NAME(CL_OUT_OF_RESOURCES),
    ERROR_NAME(CL_OUT_OF_HOST_MEMORY),
    ERROR_NAME(CL_MEM_COPY_OVERLAP),
    ERROR_NAME(CL_IMAGE_FORMAT_MISMATCH),
    ERROR_NAME(CL_IMAGE_FORMAT_NOT_SUPPORTED),
    ERROR_NAME(CL_MAP_FAILURE),
    ERROR_NAME(CL_MISALIGNED_SUB_BUFFER_OFFSET),
    ERROR_NAME(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
    ERROR_NAME(CL_INVALID_VALUE),
    ERROR_NAME(CL_INVALID_DEVICE),
    ERROR_NAME(CL_INVALID_CONTEXT),
    ERROR_NAME(CL_INVALID_COMMAND_QUEUE),
    ERROR_NAME(CL_INVALID_HOST_PTR),
    ERROR_NAME(CL_INVALID_MEM_OBJECT),
    ERROR_NAME(CL_INVALID_IMAGE_SIZE),
    ERROR_NAME(CL_INVALID_KERNEL_ARGS),
    ERROR_NAME(CL_INVALID_WORK_DIMENSION),
    ERROR_NAME(CL_INVALID_WORK_GROUP_SIZE),
    ERROR_NAME(CL_INVALID_EVENT_WAIT_LIST),
    ERROR_NAME(CL_INVALID_EVENT),
    ERROR_NAME(CL_INVALID_OPERATION),
    ERROR_NAME(CL_INVALID_BUFFER_SIZE),
    ERROR_NAME(CL_INVALID_PLATFORM),
    ERROR_NAME(CL_INVALID_PROPERTY),
    ERROR_NAME(CL_INVALID_ARG_VALUE),
    ERROR_NAME(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR),
    ERROR_NAME(CL_INVALID_MIP_LEVEL),
    ERROR_NAME(CL_INVALID_GL_OBJECT),
    ERROR_NAME(CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR),
    ERROR_NAME(CL_INVALID_EGL_OBJECT_KHR),
    ERROR_NAME(CL_EGL_RESOURCE_NOT_ACQUIRED_KHR),
    ERROR_NAME(CL_PLATFORM_NOT_FOUND_KHR),
};

const char *cl_error(Failing failing __attribute__((unused)), int code) {
    return error_name(names, COUNT_OF(names), code);
}

#define CALL(type, name, failing, ...)                                                             \
    static __typeof__(&(name)) entry_##name;                                                       \
    DEFINE_CALL(type, info_##name, #name, failing, cl_error, INVOKE(entry_##name, __VA_ARGS__),    \
                __VA_ARGS__)
#define EXTENSION CALL
#define GL_SHARING CALL
#include "driver/cl/calls.def"
#undef CALL
#undef EXTENSION
#undef GL_SHARING

bool cl_calls_load(Error *error) {
    static const EntryPoint entries[] = {
#define CALL(type, name, ...) {#name, &entry_##name},
#define EXTENSION(...)
#define GL_SHARING(...)
#include "driver/cl/calls.def"
#undef CALL
#undef GL_SHARING
    };
    return library_load("libOpenCL.so.1", entries, COUNT_OF(entries), error);
}

bool cl_calls_load_gl_sharing(Error *error) {
    static const EntryPoint entries[] = {
#define CALL(...)
#define GL_SHARING(type, name, ...) {#name, &entry_##name},
#include "driver/cl/calls.def"
#undef EXTENSION
#undef GL_SHARING
    };
    return library_load("libOpenCL.so.1", entries, COUNT_OF(entries), error);
}

const void *cl_calls_address(void) {
    return (const void *)entry_clGetPlatformInfo;
}

bool cl_calls_find(Dispatch *dispatch, cl_platform_id platform, const EntryPoint *entries,
                   size_t count) {
    for (size_t i = 0; i < count; i++) {
        void *address =
            call_clGetExtensionFunctionAddressForPlatform(dispatch, platform, entries[i].symbol);
        if (!address)
            return false;
        memcpy(entries[i].pointer, &address, sizeof address);
    }
    return true;
}

bool cl_call_find(Dispatch *dispatch, cl_platform_id platform, const Call *call) {
    static const EntryPoint entries[] = {
#define GL_SHARING(...)
#define EXTENSION(type, name, ...) {#name, &entry_##name},
#include "driver/cl/calls.def"
    };
    for (size_t i = 0; i < COUNT_OF(entries); i++)
        if (strcmp(entries[i].symbol, call->name) == 0)
            return cl_calls_find(dispatch, platform, &entries[i], 1);
    return false;
}
