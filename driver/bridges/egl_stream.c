/* egl-stream: a CUDA producer presents frames to an EGLStream and takes them back. This file has
 * the stream, the producer and the CUDA consumer. */
#if HAVE_CUDA
#include "driver/bridges/egl_stream.h"

#include "base/clock.h"
#include "base/memory.h"
#include "driver/cuda/frames.h"
#include "driver/device/startup.h"
#include "driver/dispatch/script.h"
#include "program/frames.h"

#include <stdlib.h>

/* An acquire that times out would hand over the last frame again (STR-3), so it gets longer than
 * the watchdog is likely to. A return is retried for this long, beyond the work in hand. */
enum { ACQUIRE_MICROSECONDS = INT32_MAX, RETURN_SECONDS = 10 };
/* The pitch is a multiple of this, so that half of it still suits any copy. */
enum { PITCH_ALIGNMENT = 1024 };

static void create_stream(Dispatch *dispatch, EGLDisplay display, uint32_t fifo, Channel *channel) {
    const EGLint attributes[] = {EGL_STREAM_FIFO_LENGTH_KHR, (EGLint)fifo,
                                 EGL_CONSUMER_ACQUIRE_TIMEOUT_USEC_KHR, ACQUIRE_MICROSECONDS,
                                 EGL_NONE};
    channel->handle = call_eglCreateStreamKHR(dispatch, display, attributes);
}

static void disconnect_producer(Dispatch *dispatch, Channel *channel) {
    if (channel->producer)
        call_cuEGLStreamProducerDisconnect(dispatch, &channel->producer);
}

static void disconnect_consumer(Dispatch *dispatch, Channel *channel) {
    if (channel->consumer)
        call_cuEGLStreamConsumerDisconnect(dispatch, &channel->consumer);
}

static void try_connecting(Device *device, bool to_gl) {
    Dispatch *dispatch = device->dispatch;
    Channel channel = {0};
    create_stream(dispatch, gl_display(), 1, &channel);
    if (to_gl)
        egl_stream_gl_connect(device, &channel);
    else
        call_cuEGLStreamConsumerConnect(dispatch, &channel.consumer, channel.handle);
    call_cuEGLStreamProducerConnect(dispatch, &channel.producer, channel.handle, 2, 2);
    dispatch_begin_clean_up(dispatch);
    disconnect_producer(dispatch, &channel);
    disconnect_consumer(dispatch, &channel);
    egl_stream_gl_disconnect(device, &channel);
    if (channel.handle)
        call_eglDestroyStreamKHR(dispatch, gl_display(), channel.handle);
    dispatch_end_clean_up(dispatch);
}

static void try_gl_consumer(void *device) {
    try_connecting(device, true);
}

static void open_bridge(Device *device, GlConfig *gl_config) {
    Dispatch *dispatch = device->dispatch;
    if (!gl_egl_has(device->dispatch, gl_display(), "EGL_KHR_stream_fifo") ||
        !gl_egl_has(device->dispatch, gl_display(), "EGL_KHR_stream_consumer_gltexture"))
        dispatch_fail(dispatch, "eglCreateStreamKHR", "the GL device has no EGLStreams",
                      "GL and CUDA must be on one NVIDIA GPU");
    cuda_egl_calls_load();
    cuda_enter_context(device, 0);
    try_connecting(device, false);
    for (FrameLayout layout = 0; layout < LAYOUT_COUNT; layout++)
        gl_config->shared_formats[BRIDGE_EGL_STREAM] |= (FormatSet)1 << layout_format(layout);
    if (dispatch->failed || epoxy_is_desktop_gl() ||
        !epoxy_has_gl_extension("GL_OES_EGL_image_external_essl3"))
        return;
    gl_config->abilities |=
        startup_try_ability(device, ABILITY_GL_CONSUMER, CLAIM_REQUIRED, try_gl_consumer, device);
}

static bool goes_to_gl(const Lane *lane, const FrameStream *stream) {
    return lane->program->timelines[stream->consumer].api == API_GL;
}

/* The consumer connects first (STR-1). */
static void begin(Lane *lane) {
    Channel *channels = lane->bridged[BRIDGE_EGL_STREAM] =
        memory_zeroed(lane->program->stream_count, sizeof(Channel));
    for (size_t i = 0; i < lane->program->stream_count; i++) {
        const FrameStream *stream = &lane->program->streams[i];
        Channel *channel = &channels[i];
        create_stream(lane->dispatch, gl_lane_display(lane), stream->fifo, channel);
        if (goes_to_gl(lane, stream)) {
            gl_enter(lane, stream->consumer);
            egl_stream_gl_connect(lane->device, channel);
        } else {
            cuda_enter(lane, stream->consumer);
            call_cuEGLStreamConsumerConnect(lane->dispatch, &channel->consumer, channel->handle);
        }
        cuda_enter(lane, stream->producer);
        call_cuEGLStreamProducerConnect(lane->dispatch, &channel->producer, channel->handle,
                                        (EGLint)stream->width, (EGLint)stream->height);
    }
}

static const FrameStream *stream_of(const Lane *lane, uint32_t frame) {
    return &lane->program->streams[lane->program->objects[frame].stream];
}

static void create(Lane *lane, uint32_t index) {
    const Object *plane = &lane->program->objects[index];
    const FrameStream *stream = stream_of(lane, index);
    CudaObject *object = &lane->cuda->objects[index];
    if (!stream->pitched) {
        backend_CUDA.create(lane, index);
        return;
    }
    size_t pitch = (size_t)groups_for(stream->width * object_texel_size(plane), PITCH_ALIGNMENT) *
                   PITCH_ALIGNMENT;
    object->pitch = pitch >> (plane->plane > 0);
    cuda_enter(lane, stream->producer);
    call_cuMemAlloc(lane->dispatch, &object->pointer, object->pitch * plane->height);
}

static CUeglColorFormat color_format_of(const FrameStream *stream) {
    return stream->layout == LAYOUT_YUV420 ? CU_EGL_COLOR_FORMAT_YUV420_PLANAR
                                           : CU_EGL_COLOR_FORMAT_ARGB;
}

static CUeglFrame describe(const Lane *lane, uint32_t index) {
    const FrameStream *stream = stream_of(lane, index);
    const CudaObject *planes = &lane->cuda->objects[index];
    Format format = layout_format(stream->layout);
    CUeglFrame frame = {.width = stream->width,
                        .height = stream->height,
                        .depth = 1,
                        .pitch = (unsigned)planes->pitch,
                        .planeCount = stream_planes(stream),
                        .numChannels = formats[format].channels,
                        .frameType =
                            stream->pitched ? CU_EGL_FRAME_TYPE_PITCH : CU_EGL_FRAME_TYPE_ARRAY,
                        .eglColorFormat = color_format_of(stream),
                        .cuFormat = cuda_array_format(format)};
    for (uint32_t plane = 0; plane < frame.planeCount; plane++) {
        if (stream->pitched)
            frame.frame.pPitch[plane] = (void *)planes[plane].pointer;
        else
            frame.frame.pArray[plane] = planes[plane].array;
    }
    return frame;
}

static void present(Lane *lane, const Operation *operation) {
    uint32_t index = operation->step.target.object;
    CUstream stream = cuda_enter(lane, operation->step.timeline);
    CUeglFrame frame = describe(lane, index);
    call_cuEGLStreamProducerPresentFrame(lane->dispatch, &channel_of(lane, index)->producer, &frame,
                                         &stream);
}

static void take_back(Lane *lane, const Operation *operation) {
    static const char call[] = "cuEGLStreamProducerReturnFrame";
    Dispatch *dispatch = lane->dispatch;
    uint32_t index = operation->step.target.object;
    CUstream stream = cuda_enter(lane, operation->step.timeline);
    CUeglFrame frame = {0};
    if (dispatch->script) {
        script_line(
            dispatch, "take_back(&$w, $s$w, (void *)$w);", (Word)channel_of(lane, index)->producer,
            stream == CU_STREAM_LEGACY || stream == CU_STREAM_PER_THREAD ? "(CUstream)" : "",
            (Word)stream, (Word)describe(lane, index).frame.pPitch[0]);
        return;
    }
    double deadline = clock_now() + RETURN_SECONDS + dispatch->breadcrumb->allowance;
    while (call_cuEGLStreamProducerReturnFrame(dispatch, &channel_of(lane, index)->producer, &frame,
                                               &stream) == CUDA_ERROR_LAUNCH_TIMEOUT)
        if (clock_now() > deadline)
            dispatch_fail(dispatch, call, "the frame never comes back", NULL);
    if (frame.frame.pPitch[0] != describe(lane, index).frame.pPitch[0])
        dispatch_fail(dispatch, call, "another frame came back than the oldest", NULL);
}

/* Whatever the stream hands over is taken for the frame that is due, so one out of order shows as
 * wrong bytes. */
static void acquire(Lane *lane, const Operation *operation) {
    Dispatch *dispatch = lane->dispatch;
    uint32_t index = operation->step.target.object;
    const FrameStream *shape = stream_of(lane, index);
    Channel *channel = channel_of(lane, index);
    CUstream stream = cuda_enter(lane, operation->step.timeline);
    CUeglFrame frame = {0};
    call_cuEGLStreamConsumerAcquireFrame(dispatch, &channel->consumer, &channel->acquired, &stream,
                                         ACQUIRE_MICROSECONDS);
    call_cuGraphicsResourceGetMappedEglFrame(dispatch, &frame, channel->acquired, 0, 0);
    if (!cuda_frame_fits(&frame, shape->width, shape->height, layout_format(shape->layout)) ||
        frame.planeCount != stream_planes(shape) || frame.eglColorFormat != color_format_of(shape))
        dispatch_fail(dispatch, "cuGraphicsResourceGetMappedEglFrame",
                      "the frame is not like the one presented", NULL);
    if (dispatch->script)
        cuda_script_frame_check(dispatch, &frame, &lane->program->objects[index],
                                stream_planes(shape), shape->pitched,
                                shape->layout == LAYOUT_YUV420 ? "YUV420_PLANAR" : "ARGB");
    for (uint32_t plane = 0; plane < stream_planes(shape); plane++)
        lane->cuda->consumed[index + plane] =
            dispatch->script ? cuda_scripted_plane(dispatch, &frame, plane, shape->pitched)
                             : cuda_plane_of(&frame, plane);
}

static void release_acquired(Lane *lane, Channel *channel, uint8_t timeline) {
    CUstream stream = cuda_enter(lane, timeline);
    call_cuEGLStreamConsumerReleaseFrame(lane->dispatch, &channel->consumer, channel->acquired,
                                         &stream);
    channel->acquired = NULL;
}

static void release(Lane *lane, const Operation *operation) {
    release_acquired(lane, channel_of(lane, operation->step.target.object),
                     operation->step.timeline);
}

/* The frames are freed after this, as they must be (STR-9). */
static void end(Lane *lane) {
    Channel *channels = lane->bridged[BRIDGE_EGL_STREAM];
    cuda_destroy_surfaces(lane);
    for (size_t i = 0; i < lane->program->stream_count; i++) {
        const FrameStream *stream = &lane->program->streams[i];
        Channel *channel = &channels[i];
        if (channel->acquired) {
            release_acquired(lane, channel, stream->consumer);
            backend_CUDA.drain(lane, stream->consumer);
        }
        cuda_enter(lane, stream->producer);
        disconnect_producer(lane->dispatch, channel);
        if (goes_to_gl(lane, stream)) {
            gl_enter(lane, stream->consumer);
            egl_stream_gl_disconnect(lane->device, channel);
        } else {
            cuda_enter(lane, stream->consumer);
            disconnect_consumer(lane->dispatch, channel);
        }
        if (channel->handle)
            call_eglDestroyStreamKHR(lane->dispatch, gl_lane_display(lane), channel->handle);
    }
    free(channels);
}

static StepFn *const step_fns[ACTION_COUNT] = {
    [CUDA_PRESENT_FRAME] = present,
    [CUDA_RETURN_FRAME] = take_back,
    [CUDA_ACQUIRE_FRAME] = acquire,
    [CUDA_RELEASE_FRAME] = release,
    [GL_ACQUIRE_FRAME] = egl_stream_gl_acquire,
    [GL_RELEASE_FRAME] = egl_stream_gl_release,
    [GL_SAMPLE_FRAME] = egl_stream_gl_sample,
};

const BridgeBackend bridge_EGL_STREAM = {
    .open = open_bridge, .begin = begin, .create = create, .step_fns = step_fns, .end = end};
#endif
