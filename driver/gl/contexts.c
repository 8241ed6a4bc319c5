/* Creates GL contexts, and switches between them. */
#include "base/memory.h"
#include "driver/gl/platform.h"

_Thread_local GlContext *gl_current;

static void release_current(Door *door) {
    const GlContext *old = gl_current;
    if (window_system(old->display->platform)->make_current(door, old->display, old->profile, NULL))
        gl_current = NULL;
}

static void make_current(Device *device, GlContext *context) {
    const GlContext *old = gl_current;
    if (old == context)
        return;
    /* glvnd lets a thread have one context, and neither EGL nor GLX releases the other's. */
    if (old && old->display != context->display)
        release_current(device->door);
    if (window_system(context->display->platform)
            ->make_current(device->door, context->display, context->profile, context->handle))
        gl_current = context;
}

void gl_set_defaults(Door *door, Profile profile) {
    GLuint framebuffers[2] = {0};
    GLuint vertex_array = 0;
    door_glGenFramebuffers(door, 1, &framebuffers[0]);
    door_glGenFramebuffers(door, 1, &framebuffers[1]);
    door_glBindFramebuffer(door, GL_READ_FRAMEBUFFER, framebuffers[0]);
    door_glBindFramebuffer(door, GL_DRAW_FRAMEBUFFER, framebuffers[1]);
    door_glGenVertexArrays(door, 1, &vertex_array);
    door_glBindVertexArray(door, vertex_array);
    door_glPixelStorei(door, GL_PACK_ALIGNMENT, 1);
    door_glPixelStorei(door, GL_UNPACK_ALIGNMENT, 1);
    door_glDisable(door, GL_DITHER);
    /* Or glReadPixels would give 0 for every negative SNORM value. */
    if (profile == PROFILE_CORE)
        door_glClampColor(door, GL_CLAMP_READ_COLOR, GL_FALSE);
}

GlContext *gl_enter_flavour(Device *device, Platform platform, Profile profile, QueueSet set,
                            size_t group, size_t rank) {
    GlContext **members = device->gl->contexts[platform][profile][set][group];
    const GlDisplay *display = &device->gl->displays[platform];
    if (!members[rank]) {
        void *share = NULL;
        for (size_t i = 0; i < MAX_TIMELINES && !share; i++)
            share = members[i] ? members[i]->handle : NULL;
        /* Leaving a context flushes it by default, which is a flush that no program asked for. */
        GlContext context = {window_system(platform)->create_context(
                                 device->door, display, profile, share,
                                 display->can_release_unflushed && set != SET_FLUSHING),
                             display, profile, members};
        if (!context.handle)
            return NULL;
        members[rank] = memory_copy(&context, sizeof context);
        make_current(device, members[rank]);
        gl_set_defaults(device->door, profile);
    }
    make_current(device, members[rank]);
    return members[rank];
}

void gl_enter(Lane *lane, uint8_t timeline) {
    if (lane->gl->contexts[timeline])
        make_current(lane->device, lane->gl->contexts[timeline]);
}

bool gl_create_twin(Door *door, const GlContext *original, GlContext *twin) {
    *twin = *original;
    twin->handle =
        window_system(twin->display->platform)
            ->create_context(door, twin->display, twin->profile, original->handle, false);
    return twin->handle;
}

void gl_destroy_twin(Door *door, const GlContext *twin) {
    door_begin_clean_up(door);
    window_system(twin->display->platform)->destroy_context(door, twin->display, twin->handle);
    door_end_clean_up(door);
    if (gl_current == twin)
        gl_current = NULL;
}

QueueSet gl_set_of(const Lane *lane) {
    bool flushes =
        lane->set == SET_FOCUS && plan_is_threaded(lane->plan) && !lane->program->unflushed_moves;
    return flushes ? SET_FLUSHING : lane->set;
}

void gl_leave(Lane *lane, uint32_t timelines) {
    for (size_t i = 0; i < lane->program->timeline_count && gl_current; i++)
        if (timelines >> i & 1U && lane->gl->contexts[i] == gl_current)
            release_current(lane->door);
}

EGLDisplay gl_display(void) {
    return gl_current ? gl_current->display->egl : EGL_NO_DISPLAY;
}

EGLDisplay gl_lane_display(const Lane *lane) {
    return lane->device->gl->displays[lane->platform].egl;
}

struct gbm_device *gl_gbm_device(void) {
    return gl_current ? gl_current->display->gbm : NULL;
}

GlNative gl_native(const GlContext *context) {
    const GlDisplay *display = context->display;
    return (GlNative){display->platform, context->profile, display->x ? display->x : display->egl,
                      context->handle};
}
