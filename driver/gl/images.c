/* EGLImages of textures, and textures over EGLImages. */
#include "driver/gl/state.h"

static EGLImage export_level(Device *device, GLuint texture, EGLAttrib level) {
    const EGLAttrib attributes[] = {EGL_GL_TEXTURE_LEVEL, level, EGL_NONE};
    if (!gl_current)
        return EGL_NO_IMAGE;
    return call_eglCreateImage(device->dispatch, gl_display(), gl_current->handle,
                               EGL_GL_TEXTURE_2D, (EGLClientBuffer)(uintptr_t)texture,
                               level ? attributes : NULL);
}

EGLImage gl_export_texture(Device *device, GLuint texture) {
    return export_level(device, texture, 0);
}

GLuint gl_new_sibling(Dispatch *dispatch, EGLImage image) {
    GLuint sibling = gl_new_texture(dispatch);
    call_glEGLImageTargetTexStorageEXT(dispatch, GL_TEXTURE_2D, image, NULL);
    return sibling;
}

EGLImage gl_image_of(Lane *lane, uint32_t index) {
    GlObject *object = &lane->gl->objects[index];
    uint8_t home = lane->program->objects[index].home[API_GL];
    if (!object->image) {
        gl_enter(lane, home);
        object->image = export_level(lane->device, gl_name(lane, home, index),
                                     lane->program->objects[index].layout.shared_level);
    }
    return object->image;
}

SharedHandle gl_export_image(Lane *lane, uint32_t index) {
    EGLImage image = gl_image_of(lane, index);
    /* Making a sibling may discard the texels, so it must be over before any is written (IMG-3). */
    gl_enter_home(lane, index);
    call_glFinish(lane->dispatch);
    return (SharedHandle){.egl_image = image};
}

void gl_drop_trial_image(Dispatch *dispatch, EGLImage image, GLsizei count,
                         const GLuint *textures) {
    dispatch_begin_clean_up(dispatch);
    if (image)
        call_eglDestroyImage(dispatch, gl_display(), image);
    call_glDeleteTextures(dispatch, count, textures);
    dispatch_end_clean_up(dispatch);
}

void gl_add_siblings(Lane *lane, uint32_t index, EGLImage image, GlSiblingMaker *make) {
    const Program *program = lane->program;
    for (size_t timeline = 0; timeline < program->timeline_count; timeline++) {
        GLuint *name = gl_name_slot(lane, timeline, index);
        if (lane->gl->contexts[timeline] && !*name) {
            gl_enter(lane, (uint8_t)timeline);
            *name = make(lane->dispatch, image);
            /* Making a sibling may discard the texels, so it must be over before any is written
             * (IMG-3, DMA-2). */
            call_glFinish(lane->dispatch);
        }
    }
}
