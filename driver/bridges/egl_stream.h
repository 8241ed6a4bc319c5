/* What the two files of egl-stream share: its CUDA ends, and its GL consumer. */
#pragma once

#include "driver/cuda/egl_calls.h"
#include "driver/gl/state.h"

/* One stream of a lane's. */
typedef struct {
    EGLStreamKHR handle;
    CUeglStreamConnection producer, consumer;
    CUgraphicsResource acquired; /* by a CUDA consumer */
    GLuint texture;              /* of a GL one */

} Channel;

static inline Channel *channel_of(const Lane *lane, uint32_t frame) {
    return (Channel *)lane->bridged[BRIDGE_EGL_STREAM] + lane->program->objects[frame].stream;
}

/* egl_stream_gl.c. The consumer's context is current for these two. */
void egl_stream_gl_connect(Device *device, Channel *channel);
void egl_stream_gl_disconnect(Device *device, Channel *channel);
StepFn egl_stream_gl_acquire, egl_stream_gl_release, egl_stream_gl_sample;
