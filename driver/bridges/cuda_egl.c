/* cuda-egl: a texture's EGLImage, registered with CUDA. Nothing is mapped and nothing is ordered
 * (CUEGL-1): the program waits on the host, or with syncs and events made from each other. */
#if HAVE_CUDA
#include "base/memory.h"
#include "driver/cuda/frames.h"
#include "driver/device/startup.h"
#include "driver/dispatch/script.h"
#include "driver/gl/state.h"

#include <stdlib.h>

/* What a linked wait has made, which is kept until the lane has drained (CUEGL-3, CUEGL-5). */
typedef struct {
    CUevent event;
    EGLSync sync;
} Link;

typedef LIST(Link) Links; /* of one timeline */

enum { TRIAL_SIDE = 4 };

static CUgraphicsResource register_image(Dispatch *dispatch, EGLImage image, CUeglFrame *frame) {
    CUgraphicsResource resource = NULL;
    call_cuGraphicsEGLRegisterImage(dispatch, &resource, image,
                                    CU_GRAPHICS_MAP_RESOURCE_FLAGS_NONE);
    if (dispatch->failed)
        return NULL;
    call_cuGraphicsResourceGetMappedEglFrame(dispatch, frame, resource, 0, 0);
    return resource;
}

/* Kernels and copies see raw bytes, so the frame must declare GL's order of channels. Its formats
 * are named as words, and the only one with two channels has green first. */
static bool is_laid_out_as(const CUeglFrame *frame, uint32_t width, uint32_t height,
                           Format format) {
    return cuda_frame_fits(frame, width, height, format) && frame->planeCount == 1 &&
           (frame->numChannels == 1 || frame->eglColorFormat == CU_EGL_COLOR_FORMAT_ABGR);
}

static void try_format(void *context, Format format) {
    Device *device = context;
    Dispatch *dispatch = device->dispatch;
    CUeglFrame frame = {0};
    GLuint texture = gl_new_texture(dispatch);
    call_glTexStorage2D(dispatch, GL_TEXTURE_2D, 1, gl_format(format).internal, TRIAL_SIDE,
                        TRIAL_SIDE);
    EGLImage image = gl_export_texture(device, texture);
    call_glFinish(dispatch);
    CUgraphicsResource resource = register_image(dispatch, image, &frame);
    if (!is_laid_out_as(&frame, TRIAL_SIDE, TRIAL_SIDE, format))
        dispatch_fail(dispatch, "cuGraphicsResourceGetMappedEglFrame",
                      "the frame has another layout", NULL);
    dispatch_begin_clean_up(dispatch);
    if (resource)
        call_cuGraphicsUnregisterResource(dispatch, resource);
    gl_drop_trial_image(dispatch, image, 1, &texture);
    dispatch_end_clean_up(dispatch);
}

static EGLSync sync_from_event(Dispatch *dispatch, EGLDisplay display, const CUevent *event) {
    const EGLAttrib attributes[] = {EGL_CUDA_EVENT_HANDLE_NV, (EGLAttrib)event, EGL_NONE};
    return call_eglCreateSync(dispatch, display, EGL_SYNC_CUDA_EVENT_NV, attributes);
}

static void try_sync_from_event(void *context) {
    Device *device = context;
    Dispatch *dispatch = device->dispatch;
    CUevent event = cuda_enter_context(device, 0)->drained;
    call_cuEventRecord(dispatch, event, CU_STREAM_PER_THREAD);
    EGLSync sync = sync_from_event(dispatch, gl_display(), &event);
    call_cuEventSynchronize(dispatch, event);
    call_eglDestroySync(dispatch, gl_display(), sync);
}

static void try_event_from_sync(void *dispatch) {
    CUevent event = NULL;
    EGLSync fence = call_eglCreateSync(dispatch, gl_display(), EGL_SYNC_FENCE, NULL);
    call_glFinish(dispatch);
    call_cuEventCreateFromEGLSync(dispatch, &event, fence, CU_EVENT_DEFAULT);
    call_cuEventSynchronize(dispatch, event);
    call_cuEventDestroy(dispatch, event);
    gl_drop_egl_sync(dispatch, gl_display(), fence);
}

/* CUDA promises these calls only on Tegra, and no query says which GPUs have them. */
static void open_bridge(Device *device, GlConfig *gl_config) {
    Dispatch *dispatch = device->dispatch;
    cuda_egl_calls_load();
    cuda_enter_context(device, 0);
    gl_config->shared_formats[BRIDGE_CUDA_EGL] = startup_try_formats(
        device, API_GL, gl_config->formats & COMMON_FORMATS, CLAIM_OPTIONAL, try_format, device);
    if (!gl_config->shared_formats[BRIDGE_CUDA_EGL])
        dispatch_fail(dispatch, "cuGraphicsEGLRegisterImage", "no format of texture is accepted",
                      "GL and CUDA must be on one NVIDIA GPU");
    gl_config->abilities |= startup_try_ability(device, ABILITY_CUDA_EVENT_FROM_EGL, CLAIM_OPTIONAL,
                                                try_event_from_sync, dispatch);
    Claim claim =
        gl_egl_has(dispatch, gl_display(), "EGL_NV_cuda_event") ? CLAIM_REQUIRED : CLAIM_NONE;
    gl_config->abilities |=
        startup_try_ability(device, ABILITY_EGL_SYNC_FROM_CUDA, claim, try_sync_from_event, device);
}

static void begin(Lane *lane) {
    lane->bridged[BRIDGE_CUDA_EGL] = memory_zeroed(lane->program->timeline_count, sizeof(Links));
}

static void import_object(Lane *lane, uint32_t index, SharedHandle handle) {
    const Object *object = &lane->program->objects[index];
    CUeglFrame frame = {0};
    cuda_enter(lane, object->home[API_CUDA]);
    CUgraphicsResource resource = register_image(lane->dispatch, handle.egl_image, &frame);
    if (lane->dispatch->script)
        cuda_script_frame_check(lane->dispatch, &frame, object, 1, false,
                                formats[object->format].channels == 1 ? "MAX" : "ABGR");
    if (resource) {
        lane->cuda->objects[index] = lane->dispatch->script
                                         ? cuda_scripted_plane(lane->dispatch, &frame, 0, false)
                                         : cuda_plane_of(&frame, 0);
        lane->cuda->objects[index].resource = resource;
    }
    if (!is_laid_out_as(&frame, object->width, object->height, object->format))
        dispatch_fail(lane->dispatch, "cuGraphicsResourceGetMappedEglFrame",
                      "the frame is not like the texture", NULL);
}

static Link *new_link(Lane *lane, uint8_t timeline) {
    Links *made = (Links *)lane->bridged[BRIDGE_CUDA_EGL] + timeline;
    LIST_ADD(*made, (Link){0});
    return &made->items[made->count - 1];
}

static void wait_in_cuda(Lane *lane, const Operation *operation) {
    const Step *step = &operation->step;
    CUstream stream = cuda_enter(lane, step->timeline);
    Link *link = new_link(lane, step->timeline);
    call_cuEventCreateFromEGLSync(lane->dispatch, &link->event, lane->gl->fences[step->sync].egl,
                                  CU_EVENT_DEFAULT);
    if (action_has(step->action, TRAIT_BLOCKS))
        call_cuEventSynchronize(lane->dispatch, link->event);
    else
        call_cuStreamWaitEvent(lane->dispatch, stream, link->event, 0);
}

static void wait_in_gl(Lane *lane, const Operation *operation) {
    const Step *step = &operation->step;
    EGLDisplay display = gl_lane_display(lane);
    const CudaEvent *event = &lane->cuda->events[step->sync];
    Link *link = new_link(lane, step->timeline);
    gl_enter(lane, step->timeline);
    cuda_enter(lane, event->timeline);
    link->sync = sync_from_event(lane->dispatch, display, &event->handle);
    gl_wait_for_egl_sync(lane->dispatch, display, link->sync,
                         action_has(step->action, TRAIT_BLOCKS));
}

/* Nothing says that CUDA's work may outlast the registration. */
static void withdraw(Lane *lane, uint32_t object) {
    cuda_enter(lane, lane->program->objects[object].home[API_CUDA]);
    call_cuCtxSynchronize(lane->dispatch);
    call_cuGraphicsUnregisterResource(lane->dispatch, lane->cuda->objects[object].resource);
    lane->cuda->objects[object] = (CudaObject){0};
}

static void unshare(Lane *lane, uint32_t object) {
    if (!lane->cuda->objects[object].resource)
        return;
    cuda_destroy_surfaces(lane);
    cuda_enter(lane, lane->program->objects[object].home[API_CUDA]);
    call_cuGraphicsUnregisterResource(lane->dispatch, lane->cuda->objects[object].resource);
}

static void end(Lane *lane) {
    Links *made = lane->bridged[BRIDGE_CUDA_EGL];
    for (size_t timeline = 0; timeline < lane->program->timeline_count; timeline++) {
        for (size_t i = 0; i < made[timeline].count; i++) {
            const Link *link = &made[timeline].items[i];
            if (link->event)
                call_cuEventDestroy(lane->dispatch, link->event);
            if (link->sync)
                call_eglDestroySync(lane->dispatch, gl_lane_display(lane), link->sync);
        }
        free(made[timeline].items);
    }
    free(made);
}

static StepFn *const step_fns[ACTION_COUNT] = {
    [CUDA_WAIT_EGL_DEVICE] = wait_in_cuda,
    [CUDA_WAIT_EGL_HOST] = wait_in_cuda,
    [GL_WAIT_CUDA_DEVICE] = wait_in_gl,
    [GL_WAIT_CUDA_HOST] = wait_in_gl,
};

const BridgeBackend bridge_CUDA_EGL = {.open = open_bridge,
                                       .begin = begin,
                                       .export_object = gl_export_image,
                                       .import_object = import_object,
                                       .withdraw = withdraw,
                                       .step_fns = step_fns,
                                       .unshare = unshare,
                                       .end = end};
#endif
