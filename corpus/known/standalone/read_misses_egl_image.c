/* cc read_misses_egl_image.c -lepoxy
 * CUDA writes 2s into a texture through its EGLImage, and the host waits for that. GL binds the
 * texture again and reads it. It must see the 2s. */
#include "cuda_calls.h"

#include <string.h>

enum { SIDE = 16, ROW = 4 * SIDE };

/* CUDA_MEMCPY2D, and two values of CUmemorytype. */
enum { HOST_MEMORY = 1, ARRAY_MEMORY = 3 };
typedef struct {
    struct {
        size_t x_in_bytes, y;
        unsigned memory;
        void *host;
        unsigned long long device;
        void *array;
        size_t pitch;
    } from, to;
    size_t width_in_bytes, height;
} Copy2D;

int main(void) {
    GLubyte texels[SIDE * ROW] = {0};
    GLuint texture = 0;
    void *resource = NULL;
    void *frame[16] = {0}; /* a CUeglFrame, which starts with its array */
    EGLContext context = enter_new_context(true);
    start_cuda();
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexStorage2D(GL_TEXTURE_2D, 1, GL_RGBA8, SIDE, SIDE);
    EGLImage image =
        eglCreateImage(display, context, EGL_GL_TEXTURE_2D, (EGLClientBuffer)(size_t)texture, NULL);
    glFinish();
    CUDA("cuGraphicsEGLRegisterImage", (void **, void *, unsigned), &resource, image, 0);
    CUDA("cuGraphicsResourceGetMappedEglFrame", (void *, void *, unsigned, unsigned), frame,
         resource, 0, 0);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, SIDE, SIDE, GL_RGBA, GL_UNSIGNED_BYTE, texels);
    glFinish();
    memset(texels, 2, sizeof texels);
    Copy2D first_row = {.from = {.memory = HOST_MEMORY, .host = texels, .pitch = ROW},
                        .to = {.memory = ARRAY_MEMORY, .array = frame[0]},
                        .width_in_bytes = ROW,
                        .height = 1};
    CUDA("cuMemcpy2D_v2", (const Copy2D *), &first_row);
    CUDA("cuCtxSynchronize", (int), 0);
    glBindTexture(GL_TEXTURE_2D, texture);
    glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels);
    return verdict(2, texels[0]);
}
