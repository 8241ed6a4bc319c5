/* cl-egl: an OpenCL image over a texture's EGLImage. Nothing orders it implicitly (CLEGL-2). */
#include "driver/cl/sharing.h"
#include "driver/device/startup.h"

static bool find_calls(Device *device) {
    Dispatch *dispatch = device->dispatch;
    cl_platform_id platform = device->cl->platform;
    return cl_has_extension(device, "cl_khr_egl_image") &&
           cl_call_find(dispatch, platform, &info_clCreateFromEGLImageKHR) &&
           cl_call_find(dispatch, platform, &info_clEnqueueAcquireEGLObjectsKHR) &&
           cl_call_find(dispatch, platform, &info_clEnqueueReleaseEGLObjectsKHR);
}

/* EGLImages need no context that was made from GL's, but events made from fences may (CLEGL-4). */
static ClContext *choose_context(Device *device) {
    ClContext *context = cl_context_from_gl(device, gl_current, 0);
    if (!dispatch_recover(device->dispatch))
        return context;
    GlNative native = gl_native(gl_current);
    device->cl->refuses_gl[native.platform][native.profile] = true;
    return cl_context_at(device, 0);
}

static void try_event_from_fence(void *context) {
    ClProbe *probe = context;
    Dispatch *dispatch = probe->dispatch;
    EGLDisplay display = gl_display();
    cl_int status = 0;
    EGLSync fence = call_eglCreateSync(dispatch, display, EGL_SYNC_FENCE, NULL);
    call_glFlush(dispatch);
    probe->linked =
        call_clCreateEventFromEGLSyncKHR(dispatch, probe->context->handle, fence, display, &status);
    cl_probe_pass(probe);
    cl_probe_settle(probe);
    gl_drop_egl_sync(dispatch, display, fence);
}

static AbilitySet try_links(ClProbe *probe) {
    Device *device = probe->device;
    GlNative native = gl_native(gl_current);
    Claim claim =
        device->cl->refuses_gl[native.platform][native.profile] ? CLAIM_OPTIONAL : CLAIM_REQUIRED;
    AbilitySet found = 0;
    if (cl_has_extension(device, "cl_khr_egl_event") &&
        cl_call_find(probe->dispatch, device->cl->platform, &info_clCreateEventFromEGLSyncKHR))
        found = startup_try_ability(device, ABILITY_CL_EVENT_FROM_EGL, claim, try_event_from_fence,
                                    probe);
    return found | cl_probe_egl_sync(probe);
}

/* With `links`, it also passes the image to OpenCL and back, and adds the links that work on it. */
static void try_image(ClProbe *probe, Format format, Access access, AbilitySet *links) {
    Dispatch *dispatch = probe->dispatch;
    EGLDisplay display = gl_display();
    cl_int status = 0;
    GLuint texture = cl_probe_texture(probe, format, 0);
    EGLImage image = gl_export_texture(probe->device, texture);
    probe->object = call_clCreateFromEGLImageKHR(dispatch, probe->context->handle, display, image,
                                                 cl_access_flags(access), NULL, &status);
    cl_probe_check_format(probe, format);
    if (links)
        cl_probe_pass(probe);
    cl_probe_settle(probe);
    if (links && !dispatch->failed)
        *links |= try_links(probe);
    cl_drop_memory(probe->dispatch, probe->object);
    gl_drop_trial_image(dispatch, image, 1, &texture);
}

static void try_reading(void *probe, Format format) {
    try_image(probe, format, ACCESS_READ_ONLY, NULL);
}

/* Only reading has to work (CLEGL-1). Returns the formats that OpenCL can write too. */
static FormatSet try_writing(ClProbe *probe, FormatSet readable) {
    Device *device = probe->device;
    FormatSet writable = 0;
    if (!startup_begin(device, (StartupTrial){TRIAL_ABILITY, CLAIM_OPTIONAL,
                                              .ability = ABILITY_WRITABLE_CL_EGL}))
        return 0;
    for (Format format = 0; format < (Format)FORMAT_COUNT; format++) {
        if (!(readable >> format & 1U))
            continue;
        try_image(probe, format, ACCESS_READ_WRITE, NULL);
        try_image(probe, format, ACCESS_WRITE_ONLY, NULL);
        writable |= (FormatSet)!dispatch_recover(probe->dispatch) << format;
    }
    /* The dispatcher still has the last refusal. */
    probe->dispatch->failed = !writable;
    return startup_end(device) ? writable : 0;
}

static void open_bridge(Device *device, GlConfig *gl_config) {
    Dispatch *dispatch = device->dispatch;
    if (!find_calls(device))
        dispatch_fail(dispatch, "clCreateFromEGLImageKHR",
                      "the OpenCL device lacks cl_khr_egl_image",
                      "it takes a driver that has it, as those of many embedded GPUs do");
    if (dispatch->failed)
        return;
    ClProbe probe = {device, dispatch, choose_context(device), call_clEnqueueAcquireEGLObjectsKHR,
                     call_clEnqueueReleaseEGLObjectsKHR};
    FormatSet readable =
        startup_try_formats(device, API_GL,
                            BRIDGED_FORMATS & gl_config->formats &
                                device->description.capabilities.apis[API_CL].formats,
                            CLAIM_REQUIRED, try_reading, &probe);
    if (!readable) {
        dispatch_fail(dispatch, "clCreateFromEGLImageKHR",
                      "it takes no texture's EGLImage as it is",
                      "OpenGL and OpenCL must be on the same GPU");
        return;
    }
    try_image(&probe, (Format)__builtin_ctzll(readable), ACCESS_READ_ONLY, &gl_config->abilities);
    /* Where writing works, it must for every format that is kept. */
    FormatSet writable = try_writing(&probe, readable);
    gl_config->shared_formats[BRIDGE_CL_EGL] = writable ? writable : readable;
    gl_config->abilities |= writable ? ABLE(WRITABLE_CL_EGL) : 0;
}

static void import_object(Lane *lane, uint32_t index, SharedHandle handle) {
    cl_int status = 0;
    lane->cl->objects[index] = call_clCreateFromEGLImageKHR(
        lane->dispatch, cl_home(lane, index)->context->handle, gl_lane_display(lane),
        handle.egl_image, cl_access_flags(lane->program->objects[index].access), NULL, &status);
}

static void reimport(Lane *lane, uint32_t index) {
    cl_drop_parts(lane, index);
    import_object(lane, index, (SharedHandle){.egl_image = gl_image_of(lane, index)});
}

static void acquire(Lane *lane, const Operation *operation) {
    cl_transfer(lane, operation, call_clEnqueueAcquireEGLObjectsKHR);
}

static void release(Lane *lane, const Operation *operation) {
    cl_transfer(lane, operation, call_clEnqueueReleaseEGLObjectsKHR);
}

static void wait_for_fence(Lane *lane, const Operation *operation) {
    const Step *step = &operation->step;
    cl_int status = 0;
    gl_enter(lane, program_gl_partner(lane->program, step->timeline));
    cl_wait_for(lane, step,
                call_clCreateEventFromEGLSyncKHR(
                    lane->dispatch, lane->cl->timelines[step->timeline].context->handle,
                    lane->gl->fences[step->sync].egl, gl_lane_display(lane), &status));
}

static void wait_for_event(Lane *lane, const Operation *operation) {
    const Step *step = &operation->step;
    gl_enter(lane, step->timeline);
    cl_wait_in_egl(lane->device, lane->cl->events[step->sync],
                   action_has(step->action, TRAIT_BLOCKS));
}

static void unshare_image(Lane *lane, uint32_t object) {
    cl_unshare(lane, object, call_clEnqueueReleaseEGLObjectsKHR);
}

static StepFn *const step_fns[ACTION_COUNT] = {
    [CL_ACQUIRE_EGL] = acquire,
    [CL_RELEASE_EGL] = release,
    [CL_WAIT_EGL_LIST] = wait_for_fence,
    [CL_WAIT_EGL_HOST] = wait_for_fence,
    [GL_WAIT_CL_EGL_DEVICE] = wait_for_event,
    [GL_WAIT_CL_EGL_HOST] = wait_for_event,
};

const BridgeBackend bridge_CL_EGL = {.open = open_bridge,
                                     .export_object = gl_export_image,
                                     .import_object = import_object,
                                     .reimport = reimport,
                                     .withdraw = cl_withdraw,
                                     .step_fns = step_fns,
                                     .unshare = unshare_image};
