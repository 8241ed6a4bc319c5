/* Creates GL contexts, and switches between them. */
#include "base/memory.h"
#include "driver/gl/platform.h"

_Thread_local GlContext *gl_current;

static void release_current(Dispatch *dispatch) {
    const GlContext *old = gl_current;
    if (window_system(old->display->platform)
            ->make_current(dispatch, old->display, old->profile, NULL))
        gl_current = NULL;
}

static void make_current(Device *device, GlContext *context) {
    const GlContext *old = gl_current;
    if (old == context)
        return;
    /* glvnd lets a thread have one context, and neither EGL nor GLX releases the other's. */
    if (old && old->display != context->display)
        release_current(device->dispatch);
    if (window_system(context->display->platform)
            ->make_current(device->dispatch, context->display, context->profile, context->handle))
        gl_current = context;
}

void gl_set_defaults(Dispatch *dispatch, const GlContext *context) {
    GLuint framebuffers[2] = {0};
    GLuint vertex_array = 0;
    call_glGenFramebuffers(dispatch, 1, &framebuffers[0]);
    call_glGenFramebuffers(dispatch, 1, &framebuffers[1]);
    call_glBindFramebuffer(dispatch, GL_READ_FRAMEBUFFER, framebuffers[0]);
    call_glBindFramebuffer(dispatch, GL_DRAW_FRAMEBUFFER, framebuffers[1]);
    call_glGenVertexArrays(dispatch, 1, &vertex_array);
    call_glBindVertexArray(dispatch, vertex_array);
    call_glPixelStorei(dispatch, GL_PACK_ALIGNMENT, 1);
    call_glPixelStorei(dispatch, GL_UNPACK_ALIGNMENT, 1);
    call_glDisable(dispatch, GL_DITHER);
    /* Or glReadPixels would give 0 for every negative SNORM value. */
    if (context->profile == PROFILE_CORE)
        call_glClampColor(dispatch, GL_CLAMP_READ_COLOR, GL_FALSE);
    /* Or a draw would write 0 for them. The core profile has no such clamp. */
    if (context->options & CONTEXT_COMPATIBILITY)
        call_glClampColor(dispatch, GL_CLAMP_FRAGMENT_COLOR, GL_FALSE);
}

GlContext *gl_enter_config(Device *device, Platform platform, Profile profile, unsigned options,
                           size_t group, size_t rank) {
    GlContext **members = device->gl->contexts[platform][profile][options][group];
    const GlDisplay *display = &device->gl->displays[platform];
    if (!members[rank]) {
        void *share = NULL;
        for (size_t i = 0; i < MAX_TIMELINES && !share; i++)
            share = members[i] ? members[i]->handle : NULL;
        /* Leaving a context flushes it by default, which is a flush that no program asked for. */
        GlContext context = {window_system(platform)->create_context(
                                 device->dispatch, display, profile, share,
                                 options | (display->can_release_unflushed ? 0 : CONTEXT_FLUSHES)),
                             display, profile, options, members};
        if (!context.handle)
            return NULL;
        members[rank] = memory_copy(&context, sizeof context);
        make_current(device, members[rank]);
        gl_set_defaults(device->dispatch, members[rank]);
    }
    make_current(device, members[rank]);
    return members[rank];
}

void gl_enter(Lane *lane, uint8_t timeline) {
    if (lane->gl->contexts[timeline])
        make_current(lane->device, lane->gl->contexts[timeline]);
}

bool gl_create_temporary_context(Dispatch *dispatch, const GlContext *original,
                                 GlContext *temporary) {
    *temporary = *original;
    temporary->handle = window_system(temporary->display->platform)
                            ->create_context(dispatch, temporary->display, temporary->profile,
                                             original->handle, original->options | CONTEXT_FLUSHES);
    return temporary->handle;
}

void gl_destroy_temporary_context(Dispatch *dispatch, const GlContext *temporary) {
    dispatch_begin_clean_up(dispatch);
    window_system(temporary->display->platform)
        ->destroy_context(dispatch, temporary->display, temporary->handle);
    dispatch_end_clean_up(dispatch);
    if (gl_current == temporary)
        gl_current = NULL;
}

unsigned gl_context_options(const Lane *lane) {
    return (plan_is_threaded(lane->plan) && !lane->program->unflushed_moves ? CONTEXT_FLUSHES : 0) |
           (program_has_compatibility(lane->program) ? CONTEXT_COMPATIBILITY : 0);
}

void gl_leave(Lane *lane, uint32_t timelines) {
    for (size_t i = 0; i < lane->program->timeline_count && gl_current; i++)
        if (timelines >> i & 1U && lane->gl->contexts[i] == gl_current)
            release_current(lane->dispatch);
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
