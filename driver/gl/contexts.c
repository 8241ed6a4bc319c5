/* Creates GL contexts, and switches between them. */
#include "base/memory.h"
#include "driver/gl/state.h"

EGLContext gl_create_context(Door *door, const GlDevice *gl, EGLContext share) {
    /* Leaving a context flushes it by default, which is a flush that no program asked for. */
    const EGLint attributes[] = {
        EGL_CONTEXT_MAJOR_VERSION,
        4,
        EGL_CONTEXT_MINOR_VERSION,
        5,
        EGL_CONTEXT_OPENGL_PROFILE_MASK,
        EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT,
        gl->can_release_unflushed ? EGL_CONTEXT_RELEASE_BEHAVIOR_KHR : EGL_NONE,
        EGL_CONTEXT_RELEASE_BEHAVIOR_NONE_KHR,
        EGL_NONE,
    };
    return door_eglCreateContext(door, gl->display, EGL_NO_CONFIG_KHR, share, attributes);
}

static void make_current(Device *device, GlContext *context) {
    GlDevice *gl = device->gl;
    if (gl->current != context && door_eglMakeCurrent(device->door, gl->display, EGL_NO_SURFACE,
                                                      EGL_NO_SURFACE, context->handle))
        gl->current = context;
}

static void set_defaults(Door *door) {
    GLuint framebuffers[2] = {0};
    GLuint vertex_array = 0;
    door_glGenFramebuffers(door, 2, framebuffers);
    door_glBindFramebuffer(door, GL_READ_FRAMEBUFFER, framebuffers[0]);
    door_glBindFramebuffer(door, GL_DRAW_FRAMEBUFFER, framebuffers[1]);
    door_glGenVertexArrays(door, 1, &vertex_array);
    door_glBindVertexArray(door, vertex_array);
    door_glPixelStorei(door, GL_PACK_ALIGNMENT, 1);
    door_glPixelStorei(door, GL_UNPACK_ALIGNMENT, 1);
    door_glDisable(door, GL_DITHER);
}

GlContext *gl_enter_context(Device *device, QueueSet set, size_t group, size_t rank) {
    GlContext **members = device->gl->contexts[set][group];
    if (!members[rank]) {
        EGLContext share = EGL_NO_CONTEXT;
        for (size_t i = 0; i < MAX_TIMELINES && !share; i++)
            share = members[i] ? members[i]->handle : EGL_NO_CONTEXT;
        GlContext context = {gl_create_context(device->door, device->gl, share)};
        if (!context.handle)
            return NULL;
        members[rank] = memory_copy(&context, sizeof context);
        make_current(device, members[rank]);
        set_defaults(device->door);
    }
    make_current(device, members[rank]);
    return members[rank];
}

void gl_enter(Lane *lane, uint8_t timeline) {
    if (lane->gl->contexts[timeline])
        make_current(lane->device, lane->gl->contexts[timeline]);
}

EGLDisplay gl_display(const Device *device) {
    return device->gl->display;
}

EGLDisplay gl_lane_display(const Lane *lane) {
    return lane->device->gl->display;
}

GlNative gl_native(const Device *device, const GlContext *context) {
    return (GlNative){PLATFORM_DEVICE, PROFILE_CORE, device->gl->display, context->handle};
}
