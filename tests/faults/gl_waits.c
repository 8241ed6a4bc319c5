/* GL's waits, lost one kind at a time. Each still flushes what the real one would. */
#include "tests/faults/faults.h"

#include <epoxy/egl.h>
#include <epoxy/gl.h>

#define UNUSED __attribute__((unused))

static void lose_wait(GLsync fence UNUSED, GLbitfield flags UNUSED, GLuint64 timeout UNUSED) {
}

static GLenum lose_client_wait(GLsync fence UNUSED, GLbitfield flags, GLuint64 timeout UNUSED) {
    if (flags & GL_SYNC_FLUSH_COMMANDS_BIT)
        glFlush();
    return GL_CONDITION_SATISFIED;
}

static EGLBoolean lose_egl_wait(EGLDisplay display UNUSED, EGLSync fence UNUSED,
                                EGLint flags UNUSED) {
    return EGL_TRUE;
}

static void lose_finish(void) {
    glFlush();
}

__attribute__((constructor)) static void plant(void) {
    if (fault_is("gl-lost-glWaitSync"))
        glWaitSync = lose_wait;
    if (fault_is("gl-lost-glClientWaitSync"))
        glClientWaitSync = lose_client_wait;
    if (fault_is("gl-lost-eglWaitSync"))
        eglWaitSync = lose_egl_wait;
    if (fault_is("gl-lost-glFinish"))
        glFinish = lose_finish;
}
