/* cc two_threads_read.c -lepoxy -pthread
 * Two contexts on two threads copy from one texture at once. Both must get its texels. */
#include "context.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

enum { WIDTH = 24, HEIGHT = 10, SIZE = 4 * WIDTH * HEIGHT, ROUNDS = 500 };

static GLuint shared;
static GLubyte texels[SIZE];
static atomic_int arrivals, wrong_copies;

/* It spins, so that both threads go on at the same moment. */
static void meet(void) {
    int goal = arrivals++ / 2 * 2 + 2;
    while (arrivals < goal)
        continue;
}

static GLuint new_texture(void) {
    GLuint texture = 0;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexStorage2D(GL_TEXTURE_2D, 1, GL_RGBA8UI, WIDTH, HEIGHT);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    return texture;
}

static void copy_together(GLuint own) {
    GLubyte copied[SIZE];
    meet();
    glBindTexture(GL_TEXTURE_2D, shared);
    glCopyImageSubData(shared, GL_TEXTURE_2D, 0, 0, 0, 0, own, GL_TEXTURE_2D, 0, 0, 0, 0, WIDTH,
                       HEIGHT, 1);
    glFinish();
    glBindTexture(GL_TEXTURE_2D, own);
    glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA_INTEGER, GL_UNSIGNED_BYTE, copied);
    wrong_copies += memcmp(copied, texels, SIZE) != 0;
    meet();
}

static void *follow(void *context) {
    require(eglBindAPI(EGL_OPENGL_API) &&
                eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context),
            "eglMakeCurrent");
    GLuint own = new_texture();
    for (int round = 0; round < ROUNDS; round++)
        copy_together(own);
    return NULL;
}

int main(void) {
    const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 4, EGL_CONTEXT_MINOR_VERSION, 5, EGL_NONE};
    EGLContext first = enter_new_context(true);
    EGLContext second = eglCreateContext(display, EGL_NO_CONFIG_KHR, first, version);
    pthread_t thread = 0;
    require(second && !pthread_create(&thread, NULL, follow, second), "starting a thread");
    GLuint own = new_texture();
    for (int round = 0; round < ROUNDS; round++) {
        memset(texels, round % 255 + 1, SIZE);
        shared = new_texture();
        glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, WIDTH, HEIGHT, GL_RGBA_INTEGER, GL_UNSIGNED_BYTE,
                        texels);
        glFinish();
        copy_together(own);
        glDeleteTextures(1, &shared);
    }
    pthread_join(thread, NULL);
    return verdict(0, wrong_copies);
}
