#include "driver/gl/calls.h"

#include "base/memory.h"
#include "driver/dispatch/error_names.h"

static const ErrorName names[] = {
    ERROR_NAME(GL_INVALID_ENUM),
    ERROR_NAME(GL_INVALID_VALUE),
    ERROR_NAME(GL_INVALID_OPERATION),
    ERROR_NAME(GL_OUT_OF_MEMORY),
    ERROR_NAME(GL_INVALID_FRAMEBUFFER_OPERATION),
    ERROR_NAME(GL_CONTEXT_LOST),
    ERROR_NAME(EGL_NOT_INITIALIZED),
    ERROR_NAME(EGL_BAD_ACCESS),
    ERROR_NAME(EGL_BAD_ALLOC),
    ERROR_NAME(EGL_BAD_ATTRIBUTE),
    ERROR_NAME(EGL_BAD_CONFIG),
    ERROR_NAME(EGL_BAD_CONTEXT),
    ERROR_NAME(EGL_BAD_DISPLAY),
    ERROR_NAME(EGL_BAD_MATCH),
    ERROR_NAME(EGL_BAD_PARAMETER),
    ERROR_NAME(EGL_CONTEXT_LOST),
    ERROR_NAME(EGL_BAD_DEVICE_EXT),
};

static const char *gl_error(const Call *call, int code) {
    if (call->failing == FAILS_EGL_ERROR)
        code = eglGetError();
    else if (call->failing != FAILS_STATUS)
        code = (int)glGetError();
    return code == GL_NO_ERROR || code == EGL_SUCCESS ? NULL
                                                      : error_name(names, COUNT_OF(names), code);
}

#define CALL_ERROR gl_error
#define CALL(group, type, name, failing, needs, kinds, ...)                                        \
    DEFINE_CALL(CALLS_##group, type, info_##name, #name, failing, kinds, NULL, NULL,               \
                INVOKE(name, __VA_ARGS__), __VA_ARGS__)
#include "driver/gl/calls.def"
