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

static const char *gl_error(Failing failing, int code) {
    if (failing == FAILS_EGL_ERROR)
        code = eglGetError();
    else if (failing != FAILS_STATUS)
        code = (int)glGetError();
    return code == GL_NO_ERROR || code == EGL_SUCCESS ? NULL
                                                      : error_name(names, COUNT_OF(names), code);
}

#define CALL(type, name, failing, ...)                                                             \
    DEFINE_CALL(type, info_##name, #name, failing, gl_error, INVOKE(name, __VA_ARGS__), __VA_ARGS__)
#define VOID(name, ...)                                                                            \
    DEFINE_CALL(void, info_##name, #name, FAILS_GL_ERROR, gl_error,                                \
                (INVOKE(name, __VA_ARGS__), 0), __VA_ARGS__)
#include "driver/gl/calls.def"
