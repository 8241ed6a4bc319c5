/* gl-gl: a share group needs nothing more; between groups, an EGLImage gives each a sibling. */
#include "driver/gl/state.h"

static EGLImage export_texture(Device *device, GLuint texture) {
    GlDevice *gl = device->gl;
    return door_eglCreateImage(device->door, gl->display, gl->current->handle, EGL_GL_TEXTURE_2D,
                               (EGLClientBuffer)(uintptr_t)texture, NULL);
}

static GLuint new_sibling(Door *door, EGLImage image) {
    GLuint sibling = gl_new_texture(door);
    door_glEGLImageTargetTexStorageEXT(door, GL_TEXTURE_2D, image, NULL);
    return sibling;
}

/* A driver may refuse any format, or give the sibling another one, and steps on such a sibling
 * would have no defined result. */
static bool siblings_keep_format(Device *device, Format format) {
    Door *door = device->door;
    GLint internal = 0;
    GLuint textures[2] = {gl_new_texture(door)};
    door_glTexStorage2D(door, GL_TEXTURE_2D, 1, gl_format(format).internal, 4, 4);
    EGLImage image = export_texture(device, textures[0]);
    textures[1] = new_sibling(door, image);
    door_glGetTexLevelParameteriv(door, GL_TEXTURE_2D, 0, GL_TEXTURE_INTERNAL_FORMAT, &internal);
    door_glGetError(door);
    bool refused = door_recover(door);
    if (image)
        door_eglDestroyImage(door, device->gl->display, image);
    door_glDeleteTextures(door, 2, textures);
    return !refused && (GLenum)internal == gl_format(format).internal;
}

static void open_bridge(Device *device) {
    if (!epoxy_has_gl_extension("GL_EXT_EGL_image_storage"))
        return;
    for (Format format = 0; format < FORMAT_COUNT && !device->door->failed; format++)
        if (siblings_keep_format(device, format))
            device->description.capabilities.egl_image_formats |= (FormatSet)1 << format;
}

static void share(Lane *lane, uint32_t index) {
    const Program *program = lane->program;
    GlObject *object = &lane->gl->objects[index];
    uint8_t home = program->objects[index].home[API_GL];
    if (!program->objects[index].egl_image)
        return;
    gl_enter(lane, home);
    if (lane->door->failed)
        return;
    object->image = export_texture(lane->device, gl_name(lane, home, index));
    for (size_t timeline = 0; timeline < program->timeline_count; timeline++) {
        GLuint *name = &object->names[program->timelines[timeline].context];
        if (lane->gl->contexts[timeline] && !*name) {
            gl_enter(lane, (uint8_t)timeline);
            *name = new_sibling(lane->door, object->image);
            /* Making a sibling may discard the texels, so it must be over before any is written
             * (IMG-3). */
            door_glFinish(lane->door);
        }
    }
}

static void unshare(Lane *lane, uint32_t index) {
    if (lane->gl->objects[index].image)
        door_eglDestroyImage(lane->door, lane->device->gl->display, lane->gl->objects[index].image);
}

const BridgeBackend gl_gl_bridge = {.open = open_bridge, .share = share, .unshare = unshare};
