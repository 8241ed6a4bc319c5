/* gl-gl: a share group needs nothing more; between groups, an EGLImage gives each a sibling. */
#include "driver/device/startup.h"
#include "driver/gl/state.h"

#include <stdlib.h>

/* A driver may give the sibling another format, and steps on it would have no defined result. */
static void try_sibling(void *context, Format format) {
    Device *device = context;
    Dispatch *dispatch = device->dispatch;
    GLint internal = 0;
    GLuint textures[2] = {gl_new_texture(dispatch)};
    call_glTexStorage2D(dispatch, GL_TEXTURE_2D, 1, gl_format(format).internal, 4, 4);
    EGLImage image = gl_export_texture(device, textures[0]);
    textures[1] = gl_new_sibling(dispatch, image);
    call_glGetTexLevelParameteriv(dispatch, GL_TEXTURE_2D, 0, GL_TEXTURE_INTERNAL_FORMAT,
                                  &internal);
    if ((GLenum)internal != gl_format(format).internal) {
        char *found = string_format("its GL_TEXTURE_INTERNAL_FORMAT is %#x", internal);
        dispatch_fail(dispatch, "glEGLImageTargetTexStorageEXT", "the sibling gets another format",
                      found);
        free(found);
    }
    gl_drop_trial_image(dispatch, image, 2, textures);
}

static void open_bridge(Device *device, GlConfig *gl_config) {
    if (gl_display() && epoxy_has_gl_extension("GL_EXT_EGL_image_storage"))
        gl_config->shared_formats[BRIDGE_GL_GL] = startup_try_formats(
            device, API_GL, gl_config->formats, CLAIM_REQUIRED, try_sibling, device);
}

static SharedHandle export_object(Lane *lane, uint32_t index) {
    bool has_image = lane->program->objects[index].egl_image;
    return (SharedHandle){.egl_image = has_image ? gl_image_of(lane, index) : EGL_NO_IMAGE};
}

static void import_object(Lane *lane, uint32_t index, SharedHandle handle) {
    if (handle.egl_image)
        gl_add_siblings(lane, index, handle.egl_image, gl_new_sibling);
}

static void withdraw(Lane *lane, uint32_t index) {
    const Program *program = lane->program;
    for (size_t timeline = 0; timeline < program->timeline_count; timeline++) {
        GLuint *name = gl_name_slot(lane, timeline, index);
        if (lane->gl->contexts[timeline] && *name &&
            timeline_has_sibling(program, (uint8_t)timeline, &program->objects[index])) {
            gl_enter(lane, (uint8_t)timeline);
            call_glDeleteTextures(lane->dispatch, 1, name);
            *name = 0;
        }
    }
}

const BridgeBackend bridge_GL_GL = {.open = open_bridge,
                                    .export_object = export_object,
                                    .import_object = import_object,
                                    .withdraw = withdraw};
