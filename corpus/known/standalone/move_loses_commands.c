/* cc move_loses_commands.c -lepoxy -pthread
 * A second thread takes a context that does not flush on release, copies 2s into a buffer, and lets
 * the context go. The first takes it back and finishes. The copy is still pending, as if the thread
 * had simply stopped making calls, so the buffer must hold the 2s. */
#include "context.h"

#include <pthread.h>

static void enter(EGLContext context) {
    require(eglBindAPI(EGL_OPENGL_API) &&
                eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context),
            "eglMakeCurrent");
}

static void *copy_in(void *context) {
    enter(context);
    glCopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, 0, 0, BUFFER_SIZE);
    enter(EGL_NO_CONTEXT);
    return NULL;
}

int main(void) {
    const GLubyte two = 2;
    pthread_t thread;
    EGLContext context = enter_new_context(false);
    glBindBuffer(GL_COPY_READ_BUFFER, new_buffer());
    glClearBufferData(GL_COPY_READ_BUFFER, GL_R8UI, GL_RED_INTEGER, GL_UNSIGNED_BYTE, &two);
    new_buffer();
    enter(EGL_NO_CONTEXT);
    require(!pthread_create(&thread, NULL, copy_in, context) && !pthread_join(thread, NULL),
            "a thread");
    enter(context);
    return verdict(two, read_first_byte());
}
