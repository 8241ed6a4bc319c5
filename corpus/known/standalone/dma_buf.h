/* An OpenGL 4.5 context on the GBM platform of /dev/dri/card0, and textures over dma-bufs, for the
 * programs in this folder. Without a GPU, run them with tools/run-in-guest. */
#pragma once

#include "context.h"

#include <fcntl.h>
#include <gbm.h>
#include <unistd.h>

static struct gbm_device *gbm;

static inline EGLContext enter_gbm_context(void) {
    if (!gbm) {
        int node = open("/dev/dri/card0", O_RDWR | O_CLOEXEC);
        require(node >= 0, "opening /dev/dri/card0");
        gbm = gbm_create_device(node);
        require(gbm, "gbm_create_device");
        display = eglGetPlatformDisplayEXT(EGL_PLATFORM_GBM_KHR, gbm, NULL);
        require(eglInitialize(display, NULL, NULL) && eglBindAPI(EGL_OPENGL_API), "eglInitialize");
    }
    return enter_new_context(true);
}

/* An RGBA8 texture over a new buffer object, bound to GL_TEXTURE_2D. */
static inline GLuint new_dma_buf_texture(int width, int height) {
    struct gbm_bo *bo =
        gbm_bo_create(gbm, width, height, GBM_FORMAT_ABGR8888, GBM_BO_USE_RENDERING);
    require(bo, "gbm_bo_create");
    int fd = gbm_bo_get_fd(bo);
    const EGLint attributes[] = {EGL_WIDTH,
                                 width,
                                 EGL_HEIGHT,
                                 height,
                                 EGL_LINUX_DRM_FOURCC_EXT,
                                 GBM_FORMAT_ABGR8888,
                                 EGL_DMA_BUF_PLANE0_FD_EXT,
                                 fd,
                                 EGL_DMA_BUF_PLANE0_OFFSET_EXT,
                                 0,
                                 EGL_DMA_BUF_PLANE0_PITCH_EXT,
                                 (EGLint)gbm_bo_get_stride(bo),
                                 EGL_NONE};
    EGLImageKHR image =
        eglCreateImageKHR(display, EGL_NO_CONTEXT, EGL_LINUX_DMA_BUF_EXT, NULL, attributes);
    require(image, "eglCreateImageKHR");
    close(fd);
    GLuint texture = 0;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glEGLImageTargetTexStorageEXT(GL_TEXTURE_2D, image, NULL);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    require(glGetError() == GL_NO_ERROR, "glEGLImageTargetTexStorageEXT");
    return texture;
}
