/* cc read_misses_egl_image.c -lepoxy
 * CUDA writes 2s into a texture through its EGLImage, and the host waits for that. GL binds the
 * texture again and reads it. It must see the 2s. */
#include "cuda_calls.h"

#include <string.h>

enum { SIDE = 16, ROW = 4 * SIDE };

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
    CUDA("cuMemcpyHtoA_v2", (void *, size_t, const void *, size_t), frame[0], 0, texels, ROW);
    CUDA("cuCtxSynchronize", (int), 0);
    glBindTexture(GL_TEXTURE_2D, texture);
    glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels);
    return verdict(2, texels[0]);
}
