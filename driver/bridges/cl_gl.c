/* cl-gl: GL buffers and textures in an OpenCL context that was made from their share group. */
#include "base/memory.h"
#include "driver/cl/sharing.h"
#include "driver/device/startup.h"
#include "driver/dispatch/script.h"

#include <stdio.h>

enum { PROBE_BYTES = 64 };

static void wait_in_gl(Door *door, cl_context context, cl_event event, bool on_host) {
    GLsync sync = door_glCreateSyncFromCLeventARB(door, context, event, 0);
    if (!sync)
        return;
    if (on_host)
        gl_wait_on_host(door, sync, false);
    else
        door_glWaitSync(door, sync, 0, GL_TIMEOUT_IGNORED);
    /* A wait that has been issued outlives its sync (LIFE-2). */
    door_begin_clean_up(door);
    door_glDeleteSync(door, sync);
    door_end_clean_up(door);
}

static void try_event_from_fence(void *context) {
    ClProbe *probe = context;
    Door *door = probe->door;
    cl_int status = 0;
    GLsync fence = door_glFenceSync(door, GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    door_glFlush(door);
    probe->linked = door_clCreateEventFromGLsyncKHR(door, probe->context->handle, fence, &status);
    cl_probe_pass(probe);
    cl_probe_settle(probe);
    door_begin_clean_up(door);
    door_glDeleteSync(door, fence);
    door_end_clean_up(door);
}

static void try_fence_from_event(void *context) {
    ClProbe *probe = context;
    cl_probe_pass(probe);
    wait_in_gl(probe->door, probe->context->handle, probe->released, false);
    cl_probe_settle(probe);
}

static AbilitySet try_links(ClProbe *probe) {
    Device *device = probe->device;
    AbilitySet found = 0;
    if (cl_has_extension(device, "cl_khr_gl_event") &&
        cl_call_find(probe->door, device->cl->platform, &call_clCreateEventFromGLsyncKHR))
        found |= startup_try_ability(device, ABILITY_CL_GL_EVENT, CLAIM_REQUIRED,
                                     try_event_from_fence, probe);
    if (epoxy_has_gl_extension("GL_ARB_cl_event"))
        found |= startup_try_ability(device, ABILITY_GL_SYNC_FROM_CL, CLAIM_REQUIRED,
                                     try_fence_from_event, probe);
    return found | cl_probe_egl_sync(probe);
}

/* Returns the links between events and fences that work on it. */
static AbilitySet try_buffer(ClProbe *probe) {
    Door *door = probe->door;
    GLuint buffer = 0;
    cl_int status = 0;
    door_glGenBuffers(door, 1, &buffer);
    door_glBindBuffer(door, GL_COPY_WRITE_BUFFER, buffer);
    door_glBufferData(door, GL_COPY_WRITE_BUFFER, PROBE_BYTES, NULL, GL_DYNAMIC_COPY);
    door_glFinish(door);
    probe->object =
        door_clCreateFromGLBuffer(door, probe->context->handle, CL_MEM_READ_WRITE, buffer, &status);
    cl_probe_pass(probe);
    cl_probe_settle(probe);
    AbilitySet links = door->failed ? 0 : try_links(probe);
    cl_probe_drop(probe);
    door_begin_clean_up(door);
    door_glDeleteBuffers(door, 1, &buffer);
    door_end_clean_up(door);
    return links;
}

static void try_level(ClProbe *probe, Format format, uint8_t level) {
    cl_int status = 0;
    GLuint texture = cl_probe_texture(probe, format, level);
    probe->object =
        door_clCreateFromGLTexture(probe->door, probe->context->handle, CL_MEM_READ_WRITE,
                                   GL_TEXTURE_2D, level, texture, &status);
    cl_probe_check_format(probe, format);
    cl_probe_settle(probe);
    cl_probe_drop(probe);
    door_begin_clean_up(probe->door);
    door_glDeleteTextures(probe->door, 1, &texture);
    door_end_clean_up(probe->door);
}

static void try_format(void *probe, Format format) {
    try_level(probe, format, 0);
}

/* A driver may refuse a GL context of another window system or device. */
static ClContext *try_context(Device *device) {
    Claim claim = device->door->beacon->trial.claim;
    startup_claim(device, MIN(claim, CLAIM_OPTIONAL));
    ClContext *context = cl_context_from_gl(device, gl_current, 0);
    if (!device->door->failed)
        startup_claim(device, claim);
    return context;
}

/* NVIDIA shares without listing cl_khr_gl_sharing, so the bridge is tried all the same. A buffer
 * then decides whether there is one: PoCL accepts the context, and exits at the buffer. */
static void open_bridge(Device *device, Flavour *flavour) {
    Door *door = device->door;
    Capabilities *capabilities = &device->description.capabilities;
    Problem problem;
    bool is_listed = cl_has_extension(device, "cl_khr_gl_sharing");
    if (!is_listed)
        startup_claim(device, CLAIM_NONE);
    if (!cl_calls_load_gl_sharing(&problem))
        door_fail(door, "OpenCL", problem.message, NULL);
    ClProbe probe = {device, door, try_context(device), door_clEnqueueAcquireGLObjects,
                     door_clEnqueueReleaseGLObjects};
    if (!is_listed) {
        flavour->abilities |= try_buffer(&probe);
    } else if (startup_begin(device, (StartupTrial){TRIAL_BUFFERS, CLAIM_REQUIRED})) {
        flavour->abilities |= try_buffer(&probe);
        flavour->bufferless |= startup_end(device) ? 0 : ONLY(CL_GL);
    } else {
        flavour->bufferless |= ONLY(CL_GL);
    }
    if (door->failed) {
        snprintf(door->failure.detail, sizeof door->failure.detail,
                 "it takes an OpenCL driver with cl_khr_gl_sharing, on the same GPU as OpenGL");
        return;
    }
    capabilities->unadvertised |= is_listed ? 0 : ONLY(CL_GL);
    FormatSet shared = flavour->shared_formats[BRIDGE_CL_GL] = startup_try_formats(
        device, API_GL, BRIDGED_FORMATS & flavour->formats & capabilities->apis[API_CL].formats,
        CLAIM_REQUIRED, try_format, &probe);
    /* A driver may refuse every level but the first (CLGL-1). */
    if (shared && startup_begin(device, (StartupTrial){TRIAL_ABILITY, CLAIM_OPTIONAL,
                                                       .ability = ABILITY_CL_GL_LEVELS})) {
        try_level(&probe, (Format)__builtin_ctzll(shared), 1);
        flavour->abilities |= startup_end(device) ? ABLE(CL_GL_LEVELS) : 0;
    }
}

#define TYPE(name)                                                                                 \
    { CL_GL_OBJECT_##name, "CL_GL_OBJECT_" #name }

/* A buffer has SHAPE_BUFFER here. */
static void check_identity(Door *door, cl_mem shared, GlImage source) {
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
    if (door->script) {
        script_line(door, "check_gl_object($w, $s, $n);", (Word)shared, types[source.shape].name,
                    source.name);
        if (is_texture)
            script_line(door, "check_gl_texture($w, $n, $n);", (Word)shared, gl_face_target(source),
                        source.level);
        return;
    }
    cl_gl_object_type type = 0;
    cl_GLuint found = 0;
    door_clGetGLObjectInfo(door, shared, &type, &found);
    if (type != types[source.shape].value)
        door_fail(door, "clGetGLObjectInfo", "it names another type of object", NULL);
    if (found != source.name)
        door_fail(door, "clGetGLObjectInfo", "it names another object", NULL);
    if (!is_texture)
        return;
    cl_GLenum target = 0;
    cl_GLint level = -1;
    door_clGetGLTextureInfo(door, shared, CL_GL_TEXTURE_TARGET, sizeof target, &target, NULL);
    door_clGetGLTextureInfo(door, shared, CL_GL_MIPMAP_LEVEL, sizeof level, &level, NULL);
    if (target != gl_face_target(source) || level != source.level)
        door_fail(door, "clGetGLTextureInfo", "it names another target or level", NULL);
}

static cl_mem wrap_part(Lane *lane, Region part) {
    Door *door = lane->door;
    const Object *object = lane_object(lane, part);
    cl_context context = cl_home(lane, part.object)->context->handle;
    cl_mem_flags flags = cl_access_flags(object->access);
    GlImage source = gl_image_at(lane, object->home[API_GL], part);
    cl_int status = 0;
    cl_mem shared = NULL;
    if (object->kind == KIND_BUFFER) {
        source.shape = SHAPE_BUFFER;
        shared = door_clCreateFromGLBuffer(door, context, flags, source.name, &status);
    } else if (source.shape == SHAPE_RENDERBUFFER) {
        shared = door_clCreateFromGLRenderbuffer(door, context, flags, source.name, &status);
    } else {
        shared = door_clCreateFromGLTexture(door, context, flags, gl_face_target(source),
                                            source.level, source.name, &status);
    }
    check_identity(door, shared, source);
    return shared;
}

static void wrap(Lane *lane, uint32_t index) {
    for (cl_uint i = 0; i < cl_part_count(lane, index); i++)
        cl_parts(lane, index)[i] = wrap_part(lane, part_start(lane->program, index, API_CL, i));
}

static void share(Lane *lane, uint32_t index) {
    cl_enter_home(lane, index);
    /* OpenCL takes the size and format that GL has got to (CLGL-1). */
    door_glFinish(lane->door);
    wrap(lane, index);
}

static void reshare(Lane *lane, uint32_t index) {
    cl_drop_parts(lane, index);
    wrap(lane, index);
}

static void acquire(Lane *lane, const Operation *operation) {
    cl_transfer(lane, operation, door_clEnqueueAcquireGLObjects);
}

static void release(Lane *lane, const Operation *operation) {
    cl_transfer(lane, operation, door_clEnqueueReleaseGLObjects);
}

static void wait_for_fence(Lane *lane, const Operation *operation) {
    const Step *step = &operation->step;
    cl_int status = 0;
    gl_enter(lane, program_gl_partner(lane->program, step->timeline));
    cl_wait_for(lane, step,
                door_clCreateEventFromGLsyncKHR(lane->door,
                                                lane->cl->timelines[step->timeline].context->handle,
                                                lane->gl->fences[step->sync].gl, &status));
}

static void wait_for_event(Lane *lane, const Operation *operation) {
    const Step *step = &operation->step;
    gl_enter(lane, step->timeline);
    wait_in_gl(lane->door, lane->cl->event_contexts[step->sync], lane->cl->events[step->sync],
               action_has(step->action, TRAIT_BLOCKS));
}

static void unshare_object(Lane *lane, uint32_t object) {
    cl_unshare(lane, object, door_clEnqueueReleaseGLObjects);
}

/* Waits through EGL syncs are cl-egl's, whichever bridge released the object. */
static Performer *const performers[ACTION_COUNT] = {
    [CL_ACQUIRE_GL] = acquire,
    [CL_RELEASE_GL] = release,
    [CL_ACQUIRE_GL_IMPLICIT] = acquire,
    [CL_RELEASE_GL_IMPLICIT] = release,
    [CL_WAIT_GL_LIST] = wait_for_fence,
    [CL_WAIT_GL_HOST] = wait_for_fence,
    [GL_WAIT_CL_DEVICE] = wait_for_event,
    [GL_WAIT_CL_HOST] = wait_for_event,
};

const BridgeBackend cl_gl_bridge = {.open = open_bridge,
                                    .share = share,
                                    .reshare = reshare,
                                    .withdraw = cl_withdraw,
                                    .performers = performers,
                                    .unshare = unshare_object};
