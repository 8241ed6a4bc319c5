#include "driver/gl/egl_14.h"

#include "base/memory.h"

#include <stdlib.h>

/* libepoxy itself falls back to an extension's function where the types agree. These two differ. */
static PFNEGLCREATEIMAGEPROC core_create_image;
static PFNEGLWAITSYNCPROC core_wait_sync;

static EGLImage create_image(EGLDisplay display, EGLContext context, EGLenum target,
                             EGLClientBuffer buffer, const EGLAttrib *attributes) {
    if (epoxy_egl_version(display) >= 15)
        return core_create_image(display, context, target, buffer, attributes);
    size_t count = 0;
    while (attributes && attributes[count] != EGL_NONE)
        count += 2;
    EGLint *narrow = memory_zeroed(count + 1, sizeof *narrow);
    for (size_t i = 0; i < count; i++)
        narrow[i] = (EGLint)attributes[i];
    narrow[count] = EGL_NONE;
    EGLImage image = eglCreateImageKHR(display, context, target, buffer, narrow);
    free(narrow);
    return image;
}

static EGLBoolean wait_sync(EGLDisplay display, EGLSync sync, EGLint flags) {
    return epoxy_egl_version(display) >= 15 ? core_wait_sync(display, sync, flags)
                                            : (EGLBoolean)eglWaitSyncKHR(display, sync, flags);
}

bool gl_adopt_egl_14(EGLDisplay display) {
    static const char *const extensions[] = {
        "EGL_KHR_create_context", "EGL_KHR_surfaceless_context",
        "EGL_KHR_image_base",     "EGL_KHR_gl_texture_2D_image",
        "EGL_KHR_fence_sync",     "EGL_KHR_wait_sync",
        "EGL_KHR_cl_event2"};
    if (epoxy_egl_version(display) != 14)
        return false;
    for (size_t i = 0; i < COUNT_OF(extensions); i++)
        if (!epoxy_has_egl_extension(display, extensions[i]))
            return false;
    core_create_image = (PFNEGLCREATEIMAGEPROC)eglGetProcAddress("eglCreateImage");
    core_wait_sync = (PFNEGLWAITSYNCPROC)eglGetProcAddress("eglWaitSync");
    eglCreateImage = create_image;
    eglWaitSync = wait_sync;
    return true;
}
