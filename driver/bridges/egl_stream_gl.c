/* egl-stream's GL consumer: an external texture, which can only be sampled (STR-4). */
#if HAVE_CUDA
#include "driver/bridges/egl_stream.h"

#include "kernels/sources.h"
#include "program/frames.h"

void egl_stream_gl_connect(Device *device, Channel *channel) {
    Dispatch *dispatch = device->dispatch;
    GlContext *context = gl_current;
    if (!dispatch->failed && !context->frame_shader)
        context->frame_shader = gl_build_draw_program(
            device, layout_format(LAYOUT_ARGB),
            "#extension GL_OES_EGL_image_external_essl3 : require\n", source_frame_frag);
    call_glGenTextures(dispatch, 1, &channel->texture);
    call_glBindTexture(dispatch, GL_TEXTURE_EXTERNAL_OES, channel->texture);
    call_eglStreamConsumerGLTextureExternalKHR(dispatch, gl_display(), channel->handle);
}

void egl_stream_gl_disconnect(Device *device, Channel *channel) {
    if (channel->texture)
        call_glDeleteTextures(device->dispatch, 1, &channel->texture);
}

void egl_stream_gl_acquire(Lane *lane, const Operation *operation) {
    gl_enter(lane, operation->step.timeline);
    call_eglStreamConsumerAcquireKHR(lane->dispatch, gl_lane_display(lane),
                                     channel_of(lane, operation->step.target.object)->handle);
}

void egl_stream_gl_release(Lane *lane, const Operation *operation) {
    gl_enter(lane, operation->step.timeline);
    call_eglStreamConsumerReleaseKHR(lane->dispatch, gl_lane_display(lane),
                                     channel_of(lane, operation->step.target.object)->handle);
}

void egl_stream_gl_sample(Lane *lane, const Operation *operation) {
    const Step *step = &operation->step;
    gl_enter(lane, step->timeline);
    gl_use_program(lane, step, lane->gl->contexts[step->timeline]->frame_shader);
    call_glBindTexture(lane->dispatch, GL_TEXTURE_EXTERNAL_OES,
                       channel_of(lane, step->source.object)->texture);
    gl_draw_target(lane, step);
}
#endif
