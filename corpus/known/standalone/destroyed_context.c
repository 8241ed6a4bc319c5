/* cc destroyed_context.c -lepoxy
 * A context with the release behaviour NONE is released and destroyed. Other contexts must go on
 * working. Where the bug shows, this one dies of SIGSEGV instead of exiting 1. */
#include "context.h"

enum { ROUNDS = 1000 };

int main(void) {
    EGLContext first = enter_new_context(false);
    glGetString(GL_VERSION);
    eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    eglDestroyContext(display, first);
    EGLContext others[] = {enter_new_context(false), enter_new_context(false)};
    int right = 0;
    for (int round = 0; round < ROUNDS; round++) {
        eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, others[round % 2]);
        GLuint buffer = new_buffer();
        right += read_first_byte() == 0;
        glDeleteBuffers(1, &buffer);
    }
    return verdict(ROUNDS, right);
}
