/* cl-gl: GL buffers and textures in an OpenCL context that was made from their share group. */
#include "base/memory.h"
#include "driver/cl/sharing.h"
#include "driver/device/startup.h"
#include "driver/dispatch/script.h"

#include <stdio.h>

enum { PROBE_BYTES = 64 };

static void wait_in_gl(Dispatch *dispatch, cl_context context, cl_event event, bool on_host) {
    GLsync sync = call_glCreateSyncFromCLeventARB(dispatch, context, event, 0);
    if (!sync)
        return;
    if (on_host)
        gl_wait_on_host(dispatch, sync, false);
    else
        call_glWaitSync(dispatch, sync, 0, GL_TIMEOUT_IGNORED);
    /* A wait that has been issued outlives its sync (LIFE-2). */
    dispatch_begin_clean_up(dispatch);
    call_glDeleteSync(dispatch, sync);
    dispatch_end_clean_up(dispatch);
}

static void try_event_from_fence(void *context) {
    ClProbe *probe = context;
    Dispatch *dispatch = probe->dispatch;
    cl_int status = 0;
    GLsync fence = call_glFenceSync(dispatch, GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    call_glFlush(dispatch);
    probe->linked =
        call_clCreateEventFromGLsyncKHR(dispatch, probe->context->handle, fence, &status);
    cl_probe_pass(probe);
    cl_probe_settle(probe);
    dispatch_begin_clean_up(dispatch);
    call_glDeleteSync(dispatch, fence);
    dispatch_end_clean_up(dispatch);
}

static void try_fence_from_event(void *context) {
    ClProbe *probe = context;
    cl_probe_pass(probe);
    wait_in_gl(probe->dispatch, probe->context->handle, probe->released, false);
    cl_probe_settle(probe);
}

static AbilitySet try_links(ClProbe *probe) {
    Device *device = probe->device;
    AbilitySet found = 0;
    if (cl_has_extension(device, "cl_khr_gl_event") &&
        cl_call_find(probe->dispatch, device->cl->platform, &info_clCreateEventFromGLsyncKHR))
        found |= startup_try_ability(device, ABILITY_CL_GL_EVENT, CLAIM_REQUIRED,
                                     try_event_from_fence, probe);
    if (epoxy_has_gl_extension("GL_ARB_cl_event"))
        found |= startup_try_ability(device, ABILITY_GL_SYNC_FROM_CL, CLAIM_REQUIRED,
                                     try_fence_from_event, probe);
    return found | cl_probe_egl_sync(probe);
}

/* Returns the links between events and fences that work on it. */
static AbilitySet try_buffer(ClProbe *probe) {
    Dispatch *dispatch = probe->dispatch;
    GLuint buffer = 0;
    cl_int status = 0;
    call_glGenBuffers(dispatch, 1, &buffer);
    call_glBindBuffer(dispatch, GL_COPY_WRITE_BUFFER, buffer);
    call_glBufferData(dispatch, GL_COPY_WRITE_BUFFER, PROBE_BYTES, NULL, GL_DYNAMIC_COPY);
    call_glFinish(dispatch);
    probe->object = call_clCreateFromGLBuffer(dispatch, probe->context->handle, CL_MEM_READ_WRITE,
                                              buffer, &status);
    cl_probe_pass(probe);
    cl_probe_settle(probe);
    AbilitySet links = dispatch->failed ? 0 : try_links(probe);
    cl_drop_memory(probe->dispatch, probe->object);
    dispatch_begin_clean_up(dispatch);
    call_glDeleteBuffers(dispatch, 1, &buffer);
    dispatch_end_clean_up(dispatch);
    return links;
}

static void try_level(ClProbe *probe, Format format, uint8_t level) {
    cl_int status = 0;
    GLuint texture = cl_probe_texture(probe, format, level);
    probe->object =
        call_clCreateFromGLTexture(probe->dispatch, probe->context->handle, CL_MEM_READ_WRITE,
                                   GL_TEXTURE_2D, level, texture, &status);
    cl_probe_check_format(probe, format);
    cl_probe_settle(probe);
    cl_drop_memory(probe->dispatch, probe->object);
    dispatch_begin_clean_up(probe->dispatch);
    call_glDeleteTextures(probe->dispatch, 1, &texture);
    dispatch_end_clean_up(probe->dispatch);
}

static void try_format(void *probe, Format format) {
    try_level(probe, format, 0);
}

/* A driver may refuse a GL context of another window system or device. */
static ClContext *try_context(Device *device) {
    Claim claim = device->dispatch->breadcrumb->trial.claim;
    startup_claim(device, MIN(claim, CLAIM_OPTIONAL));
    ClContext *context = cl_context_from_gl(device, gl_current, 0);
    if (!device->dispatch->failed)
        startup_claim(device, claim);
    return context;
}

/* NVIDIA shares without listing cl_khr_gl_sharing, so the bridge is tried all the same. A buffer
 * then decides whether there is one: PoCL accepts the context, and exits at the buffer. */
static void open_bridge(Device *device, GlConfig *gl_config) {
    Dispatch *dispatch = device->dispatch;
    Capabilities *capabilities = &device->description.capabilities;
    Error error;
    bool is_listed = cl_has_extension(device, "cl_khr_gl_sharing");
    if (!is_listed)
        startup_claim(device, CLAIM_NONE);
    if (!library_load(CALLS_CL_GL, &error))
        dispatch_fail(dispatch, "OpenCL", error.message, NULL);
    ClProbe probe = {device, dispatch, try_context(device), call_clEnqueueAcquireGLObjects,
                     call_clEnqueueReleaseGLObjects};
    if (!is_listed) {
        gl_config->abilities |= try_buffer(&probe);
    } else if (startup_begin(device, (StartupTrial){TRIAL_BUFFERS, CLAIM_REQUIRED})) {
        gl_config->abilities |= try_buffer(&probe);
        gl_config->bufferless |= startup_end(device) ? 0 : ONLY(CL_GL);
    } else {
        gl_config->bufferless |= ONLY(CL_GL);
    }
    if (dispatch->failed) {
        snprintf(dispatch->failure.detail, sizeof dispatch->failure.detail,
                 "it takes an OpenCL driver with cl_khr_gl_sharing, on the same GPU as OpenGL");
        return;
    }
    capabilities->unadvertised |= is_listed ? 0 : ONLY(CL_GL);
    FormatSet shared = gl_config->shared_formats[BRIDGE_CL_GL] = startup_try_formats(
        device, API_GL, BRIDGED_FORMATS & gl_config->formats & capabilities->apis[API_CL].formats,
        CLAIM_REQUIRED, try_format, &probe);
    /* A driver may refuse every level but the first (CLGL-1). */
    if (shared && startup_begin(device, (StartupTrial){TRIAL_ABILITY, CLAIM_OPTIONAL,
                                                       .ability = ABILITY_CL_GL_LEVELS})) {
        try_level(&probe, (Format)__builtin_ctzll(shared), 1);
        gl_config->abilities |= startup_end(device) ? ABLE(CL_GL_LEVELS) : 0;
    }
}

#define TYPE(name)                                                                                 \
    { CL_GL_OBJECT_##name, "CL_GL_OBJECT_" #name }

/* A buffer has SHAPE_BUFFER here. */
static void check_identity(Dispatch *dispatch, cl_mem shared, GlImage source) {
    static const struct {
        cl_gl_object_type value;
        const char *name;
    } types[SHAPE_COUNT] = {
        [SHAPE_2D] = TYPE(TEXTURE2D),
        [SHAPE_1D] = TYPE(TEXTURE1D),
        [SHAPE_1D_ARRAY] = TYPE(TEXTURE1D_ARRAY),
        [SHAPE_2D_ARRAY] = TYPE(TEXTURE2D_ARRAY),
        [SHAPE_3D] = TYPE(TEXTURE3D),
        [SHAPE_CUBE] = TYPE(TEXTURE2D),
        [SHAPE_RECTANGLE] = TYPE(TEXTURE2D),
        [SHAPE_RENDERBUFFER] = TYPE(RENDERBUFFER),
        [SHAPE_BUFFER] = TYPE(BUFFER),
    };
    bool is_texture = source.shape != SHAPE_BUFFER && source.shape != SHAPE_RENDERBUFFER;
    if (dispatch->script) {
        script_line(dispatch, "check_gl_object($w, $s, $n);", (Word)shared,
                    types[source.shape].name, source.name);
        if (is_texture)
            script_line(dispatch, "check_gl_texture($w, $n, $n);", (Word)shared,
                        gl_face_target(source), source.level);
        return;
    }
    cl_gl_object_type type = 0;
    cl_GLuint found = 0;
    call_clGetGLObjectInfo(dispatch, shared, &type, &found);
    if (type != types[source.shape].value)
        dispatch_fail(dispatch, "clGetGLObjectInfo", "it names another type of object", NULL);
    if (found != source.name)
        dispatch_fail(dispatch, "clGetGLObjectInfo", "it names another object", NULL);
    if (!is_texture)
        return;
    cl_GLenum target = 0;
    cl_GLint level = -1;
    call_clGetGLTextureInfo(dispatch, shared, CL_GL_TEXTURE_TARGET, sizeof target, &target, NULL);
    call_clGetGLTextureInfo(dispatch, shared, CL_GL_MIPMAP_LEVEL, sizeof level, &level, NULL);
    if (target != gl_face_target(source) || level != source.level)
        dispatch_fail(dispatch, "clGetGLTextureInfo", "it names another target or level", NULL);
}

static cl_mem import_part(Lane *lane, Region part, GLuint name) {
    Dispatch *dispatch = lane->dispatch;
    const Object *object = lane_object(lane, part);
    cl_context context = cl_home(lane, part.object)->context->handle;
    cl_mem_flags flags = cl_access_flags(object->access);
    GlImage source = gl_image_at(lane, object->home[API_GL], part);
    source.name = name;
    cl_int status = 0;
    cl_mem shared = NULL;
    if (object->kind == KIND_BUFFER) {
        source.shape = SHAPE_BUFFER;
        shared = call_clCreateFromGLBuffer(dispatch, context, flags, source.name, &status);
    } else if (source.shape == SHAPE_RENDERBUFFER) {
        shared = call_clCreateFromGLRenderbuffer(dispatch, context, flags, source.name, &status);
    } else {
        shared = call_clCreateFromGLTexture(dispatch, context, flags, gl_face_target(source),
                                            source.level, source.name, &status);
    }
    check_identity(dispatch, shared, source);
    return shared;
}

static SharedHandle export_object(Lane *lane, uint32_t index) {
    GLuint name = gl_enter_home(lane, index);
    /* OpenCL takes the size and format that GL has got to (CLGL-1). */
    call_glFinish(lane->dispatch);
    return (SharedHandle){.name = name};
}

static void import_object(Lane *lane, uint32_t index, SharedHandle handle) {
    for (cl_uint i = 0; i < cl_part_count(lane, index); i++)
        cl_parts(lane, index)[i] =
            import_part(lane, subresource_start(lane->program, index, API_CL, i), handle.name);
}

static void reimport(Lane *lane, uint32_t index) {
    cl_drop_parts(lane, index);
    import_object(lane, index, (SharedHandle){.name = gl_enter_home(lane, index)});
}

static void acquire(Lane *lane, const Operation *operation) {
    cl_transfer(lane, operation, call_clEnqueueAcquireGLObjects);
}

static void release(Lane *lane, const Operation *operation) {
    cl_transfer(lane, operation, call_clEnqueueReleaseGLObjects);
}

static void wait_for_fence(Lane *lane, const Operation *operation) {
    const Step *step = &operation->step;
    cl_int status = 0;
    gl_enter(lane, program_gl_partner(lane->program, step->timeline));
    cl_wait_for(lane, step,
                call_clCreateEventFromGLsyncKHR(lane->dispatch,
                                                lane->cl->timelines[step->timeline].context->handle,
                                                lane->gl->fences[step->sync].gl, &status));
}

static void wait_for_event(Lane *lane, const Operation *operation) {
    const Step *step = &operation->step;
    gl_enter(lane, step->timeline);
    wait_in_gl(lane->dispatch, lane->cl->event_contexts[step->sync], lane->cl->events[step->sync],
               action_has(step->action, TRAIT_BLOCKS));
}

static void unshare_object(Lane *lane, uint32_t object) {
    cl_unshare(lane, object, call_clEnqueueReleaseGLObjects);
}

/* Waits through EGL syncs are cl-egl's, whichever bridge released the object. */
static StepFn *const step_fns[ACTION_COUNT] = {
    [CL_ACQUIRE_GL] = acquire,
    [CL_RELEASE_GL] = release,
    [CL_ACQUIRE_GL_IMPLICIT] = acquire,
    [CL_RELEASE_GL_IMPLICIT] = release,
    [CL_WAIT_GL_LIST] = wait_for_fence,
    [CL_WAIT_GL_HOST] = wait_for_fence,
    [GL_WAIT_CL_DEVICE] = wait_for_event,
    [GL_WAIT_CL_HOST] = wait_for_event,
};

const BridgeBackend bridge_CL_GL = {.open = open_bridge,
                                    .export_object = export_object,
                                    .import_object = import_object,
                                    .reimport = reimport,
                                    .withdraw = cl_withdraw,
                                    .step_fns = step_fns,
                                    .unshare = unshare_object};
