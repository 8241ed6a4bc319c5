/* OpenGL 4.5 contexts on the first EGL device, for the programs in this folder. They depend on
 * nothing else of Fencepost's. Each exits 1 where its bug shows, 0 where it does not, and 2 if it
 * cannot run. */
#pragma once

#include <epoxy/egl.h>
#include <epoxy/gl.h>
#include <stdio.h>
#include <stdlib.h>

static EGLDisplay display;

static inline void require(bool holds, const char *what) {
    if (holds)
        return;
    fprintf(stderr, "cannot run: %s failed\n", what);
    exit(2);
}

/* Makes a context current. One that is not `flushing` has the release behaviour NONE. */
static inline EGLContext enter_new_context(bool flushing) {
    if (!display) {
        EGLDeviceEXT device = NULL;
        EGLint count = 0;
        require(eglQueryDevicesEXT(1, &device, &count) && count, "eglQueryDevicesEXT");
        display = eglGetPlatformDisplayEXT(EGL_PLATFORM_DEVICE_EXT, device, NULL);
        require(eglInitialize(display, NULL, NULL) && eglBindAPI(EGL_OPENGL_API), "eglInitialize");
    }
    const EGLint attributes[] = {EGL_CONTEXT_MAJOR_VERSION,
                                 4,
                                 EGL_CONTEXT_MINOR_VERSION,
                                 5,
                                 flushing ? EGL_NONE : EGL_CONTEXT_RELEASE_BEHAVIOR_KHR,
                                 EGL_CONTEXT_RELEASE_BEHAVIOR_NONE_KHR,
                                 EGL_NONE};
    EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, attributes);
    require(context && eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context),
            "eglCreateContext");
    return context;
}

/* A buffer of zeros, bound to GL_COPY_WRITE_BUFFER. */
enum { BUFFER_SIZE = 2048 };

static inline GLuint new_buffer(void) {
    static const GLubyte zeros[BUFFER_SIZE];
    GLuint buffer = 0;
    glGenBuffers(1, &buffer);
    glBindBuffer(GL_COPY_WRITE_BUFFER, buffer);
    glBufferData(GL_COPY_WRITE_BUFFER, BUFFER_SIZE, NULL, GL_DYNAMIC_COPY);
    glBufferSubData(GL_COPY_WRITE_BUFFER, 0, BUFFER_SIZE, zeros);
    glFinish();
    return buffer;
}

static inline GLubyte read_first_byte(void) {
    GLubyte bytes[BUFFER_SIZE];
    glFinish();
    glGetBufferSubData(GL_COPY_WRITE_BUFFER, 0, BUFFER_SIZE, bytes);
    return bytes[0];
}

static inline int verdict(int expected, int actual) {
    require(glGetError() == GL_NO_ERROR, "a GL call");
    printf("%s: expected %d, got %d\n", glGetString(GL_VERSION), expected, actual);
    return expected != actual;
}
