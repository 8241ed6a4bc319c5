/* Creates, writes and destroys a lane's GL objects. */
#include "base/memory.h"
#include "driver/gl/state.h"
#include "program/setup.h"

#include <stdlib.h>
#include <string.h>

GlFormat gl_format(Format format) {
    static const GLenum internal[FORMAT_COUNT] = {
        GL_R8UI,         GL_RG8UI,     GL_RGBA8UI,     GL_R16UI,     GL_RG16UI,     GL_RGBA16UI,
        GL_R32UI,        GL_RG32UI,    GL_RGBA32UI,    GL_R8I,       GL_RG8I,       GL_RGBA8I,
        GL_R16I,         GL_RG16I,     GL_RGBA16I,     GL_R32I,      GL_RG32I,      GL_RGBA32I,
        GL_R8,           GL_RG8,       GL_RGBA8,       GL_R16,       GL_RG16,       GL_RGBA16,
        GL_R16F,         GL_RG16F,     GL_RGBA16F,     GL_R32F,      GL_RG32F,      GL_RGBA32F,
        GL_R8_SNORM,     GL_RG8_SNORM, GL_RGBA8_SNORM, GL_R16_SNORM, GL_RG16_SNORM, GL_RGBA16_SNORM,
        GL_SRGB8_ALPHA8, GL_RGBA8,     GL_RGB10_A2,
    };
    /* By half the number of channels, or of bytes. */
    static const GLenum normalized[] = {GL_RED, GL_RG, GL_RGBA};
    static const GLenum integer[] = {GL_RED_INTEGER, GL_RG_INTEGER, GL_RGBA_INTEGER};
    static const GLenum with_sign[] = {GL_BYTE, GL_SHORT, GL_INT};
    static const GLenum without_sign[] = {GL_UNSIGNED_BYTE, GL_UNSIGNED_SHORT, GL_UNSIGNED_INT};
    const FormatInfo *info = &formats[format];
    if (format == FORMAT_RGB10_A2)
        return (GlFormat){internal[format], GL_RGBA, GL_UNSIGNED_INT_2_10_10_10_REV};
    bool has_sign = info->type == CHANNEL_SINT || info->type == CHANNEL_SNORM;
    GLenum type = info->type == CHANNEL_HALF ? GL_HALF_FLOAT
                  : info->type == CHANNEL_FLOAT
                      ? GL_FLOAT
                      : (has_sign ? with_sign : without_sign)[info->channel_size / 2];
    GLenum order = (format_is_integer(format) ? integer : normalized)[info->channels / 2];
    return (GlFormat){internal[format], format == FORMAT_BGRA8 ? GL_BGRA : order, type};
}

void gl_attach_texture(Dispatch *dispatch, GLenum framebuffer, GLuint texture) {
    call_glFramebufferTexture2D(dispatch, framebuffer, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture,
                                0);
}

GLuint gl_new_buffer(Dispatch *dispatch) {
    GLuint buffer = 0;
    call_glGenBuffers(dispatch, 1, &buffer);
    call_glBindBuffer(dispatch, GL_COPY_WRITE_BUFFER, buffer);
    return buffer;
}

static void begin(Lane *lane) {
    GlLane *gl = lane->gl = memory_zeroed(1, sizeof *gl);
    gl->bridges = program_bridges(lane->program);
    gl->objects = memory_zeroed(lane->program->object_count, sizeof *gl->objects);
    gl->fences = memory_zeroed(lane->program->sync_count, sizeof *gl->fences);
}

static void attach(Lane *lane, uint8_t timeline, const uint8_t *log, size_t size) {
    const Program *program = lane->program;
    lane->gl->contexts[timeline] =
        gl_enter_config(lane->device, lane->platform, program->profile, gl_context_options(lane),
                        program->timelines[timeline].context, lane_rank(lane, timeline));
    /* Compiling between two steps would outlast any race. */
    for (size_t i = 0; i < program->step_count && !lane->dispatch->failed; i++) {
        const Step *step = &program->steps[i];
        if (step->timeline != timeline || actions[step->action].verb != VERB_LAUNCH)
            continue;
        gl_shader(lane, step);
        gl_prepare_input(lane, step);
    }
    gl_prepare_stalls(lane, timeline);
    if (!size)
        return;
    host_log_prepare(&lane->gl->host_logs[timeline], lane, timeline, log, size);
    lane->gl->logs[timeline] = gl_new_buffer(lane->dispatch);
    call_glBufferData(lane->dispatch, GL_COPY_WRITE_BUFFER, (GLsizeiptr)size, log, GL_STREAM_READ);
}

static void create(Lane *lane, uint32_t index) {
    Dispatch *dispatch = lane->dispatch;
    const Object *object = &lane->program->objects[index];
    GLuint *name = gl_name_slot(lane, object->home[API_GL], index);
    gl_enter_home(lane, index);
    if (object->kind == KIND_IMAGE) {
        *name = gl_create_image(dispatch, object, object_setup(lane->program, object));
        return;
    }
    if (object_has_setup(lane->program, object, SETUP_BY_NAME)) {
        call_glCreateBuffers(dispatch, 1, name);
        call_glNamedBufferData(dispatch, *name, object->width, NULL, GL_DYNAMIC_COPY);
        return;
    }
    *name = gl_new_buffer(dispatch);
    call_glBufferData(dispatch, GL_COPY_WRITE_BUFFER, object->width, NULL, GL_DYNAMIC_COPY);
}

GLuint gl_enter_home(Lane *lane, uint32_t object) {
    uint8_t home = lane->program->objects[object].home[API_GL];
    gl_enter(lane, home);
    return gl_name(lane, home, object);
}

static void write_object(Lane *lane, uint32_t index, const uint8_t *bytes) {
    Dispatch *dispatch = lane->dispatch;
    const Object *object = &lane->program->objects[index];
    GLuint name = gl_enter_home(lane, index);
    if (object->kind == KIND_BUFFER) {
        call_glBindBuffer(dispatch, GL_COPY_WRITE_BUFFER, name);
        call_glBufferSubData(dispatch, GL_COPY_WRITE_BUFFER, 0, object->width, bytes);
        return;
    }
    gl_write_image(lane, index, bytes);
}

void gl_unbind_all(const Lane *lane) {
    Dispatch *dispatch = lane->dispatch;
    const Program *program = lane->program;
    unsigned bound = 1U << SHAPE_2D;
    for (size_t i = 0; i < program->object_count; i++)
        if (program->objects[i].home[API_GL] != NO_TIMELINE)
            bound |= 1U << program->objects[i].layout.shape;
    for (size_t i = 0; i < program->view_count; i++)
        if (view_api(program->views[i].kind) == API_GL)
            bound |= 1U << lane_surface(lane, view_whole(program, i)).shape;
    gl_attach_texture(dispatch, GL_READ_FRAMEBUFFER, 0);
    gl_attach_texture(dispatch, GL_DRAW_FRAMEBUFFER, 0);
    for (unsigned shape = 0; shape < SHAPE_COUNT; shape++)
        if (bound >> shape & 1U)
            gl_bind_image(dispatch, (GlImage){0, (ImageShape)shape});
    call_glBindBuffer(dispatch, GL_COPY_READ_BUFFER, 0);
    call_glBindBuffer(dispatch, GL_COPY_WRITE_BUFFER, 0);
    for (GLuint unit = 0; unit < 2; unit++) {
        call_glBindBufferBase(dispatch, GL_SHADER_STORAGE_BUFFER, unit, 0);
        call_glBindImageTexture(dispatch, unit, 0, 0, GL_FALSE, 0, GL_READ_ONLY, GL_R32UI);
    }
}

/* A step in which a call fails makes none of its later ones, and the context outlasts it. */
static void undo_half_steps(Dispatch *dispatch, Profile profile) {
    call_glBindBuffer(dispatch, GL_PIXEL_PACK_BUFFER, 0);
    call_glBindBuffer(dispatch, GL_PIXEL_UNPACK_BUFFER, 0);
    call_glPixelStorei(dispatch, GL_PACK_ROW_LENGTH, 0);
    call_glPixelStorei(dispatch, GL_UNPACK_ROW_LENGTH, 0);
    call_glPixelStorei(dispatch, GL_UNPACK_IMAGE_HEIGHT, 0);
    if (profile != PROFILE_ES)
        call_glPixelStorei(dispatch, GL_PACK_IMAGE_HEIGHT, 0);
    call_glDisable(dispatch, GL_SCISSOR_TEST);
}

static void delete_name(Lane *lane, uint32_t index, size_t group) {
    const Object *object = &lane->program->objects[index];
    GLuint *name = &lane->gl->objects[index].names[group];
    if (*name && object->kind == KIND_BUFFER)
        call_glDeleteBuffers(lane->dispatch, 1, name);
    else if (*name && object->layout.shape == SHAPE_RENDERBUFFER)
        call_glDeleteRenderbuffers(lane->dispatch, 1, name);
    else if (*name)
        call_glDeleteTextures(lane->dispatch, 1, name);
    *name = 0;
}

static void delete_in_group(Lane *lane, size_t group) {
    for (size_t i = 0; i < lane->program->view_count; i++) {
        GLuint *name = &lane->gl->views[i];
        if (*name && lane->gl->objects[lane->program->views[i].of.object].names[group]) {
            call_glDeleteTextures(lane->dispatch, 1, name);
            *name = 0;
        }
    }
    for (uint32_t i = 0; i < lane->program->object_count; i++)
        delete_name(lane, i, group);
}

void gl_delete_everywhere(Lane *lane, uint32_t object) {
    for (size_t timeline = 0; timeline < lane->program->timeline_count; timeline++) {
        size_t group = lane->program->timelines[timeline].context;
        if (lane->gl->contexts[timeline] && lane->gl->objects[object].names[group] &&
            !lane->dispatch->failed) {
            gl_enter(lane, (uint8_t)timeline);
            delete_name(lane, object, group);
        }
    }
}

void gl_destroy_image_of(Lane *lane, uint32_t index) {
    GlObject *object = &lane->gl->objects[index];
    if (object->image && !lane->dispatch->failed) {
        call_eglDestroyImage(lane->dispatch, gl_lane_display(lane), object->image);
        object->image = EGL_NO_IMAGE;
    }
}

static void tidy(Lane *lane) {
    gl_delete_fences(lane);
    for (size_t timeline = 0; timeline < lane->program->timeline_count; timeline++) {
        if (lane->gl->contexts[timeline]) {
            gl_enter(lane, (uint8_t)timeline);
            gl_unbind_inputs(lane, (uint8_t)timeline);
            gl_unbind_all(lane);
        }
    }
}

static void drop_image_shaders(Dispatch *dispatch, GlContext *context) {
    for (UnitType unit = 0; unit < UNIT_TYPE_COUNT; unit++)
        for (size_t format = 0; format < FORMAT_COUNT; format++)
            if (context->image_shaders[unit][format])
                call_glDeleteProgram(dispatch, context->image_shaders[unit][format]);
    memset(context->image_shaders, 0, sizeof context->image_shaders);
}

static void end(Lane *lane) {
    GlLane *gl = lane->gl;
    gl_delete_fences(lane);
    for (size_t i = 0; i < lane->program->object_count; i++)
        if (gl->objects[i].image)
            call_eglDestroyImage(lane->dispatch, gl_lane_display(lane), gl->objects[i].image);
    for (size_t timeline = 0; timeline < lane->program->timeline_count; timeline++) {
        if (!gl->contexts[timeline])
            continue;
        gl_enter(lane, (uint8_t)timeline);
        if (lane->dispatch->failed)
            undo_half_steps(lane->dispatch, lane->program->profile);
        gl_end_stalls(lane, (uint8_t)timeline);
        gl_reset_uniforms(lane, (uint8_t)timeline);
        gl_unbind_inputs(lane, (uint8_t)timeline);
        gl_unbind_all(lane);
        if (gl->logs[timeline])
            call_glDeleteBuffers(lane->dispatch, 1, &gl->logs[timeline]);
        delete_in_group(lane, lane->program->timelines[timeline].context);
        if (lane->device->drops_shaders)
            drop_image_shaders(lane->dispatch, gl->contexts[timeline]);
        /* The next program may reuse these names from another context of the group. */
        call_glFinish(lane->dispatch);
        call_glGetError(lane->dispatch);
    }
    for (size_t timeline = 0; timeline < lane->program->timeline_count; timeline++)
        host_log_free(&gl->host_logs[timeline]);
    free(gl->objects);
    free(gl->fences);
    free(gl);
    lane->gl = NULL;
}

const Backend backend_GL = {
    .advice = "install a driver with EGL 1.5 or GLX, and OpenGL 4.5 or OpenGL ES 3.1; on Debian, "
              "the packages libegl1, libegl-mesa0 and libgl1-mesa-dri give one that needs no GPU",
    .list = gl_list,
    .open = gl_open,
    .begin = begin,
    .attach = attach,
    .create = create,
    .create_view = gl_create_view,
    .query = gl_check_queries,
    .drop_view = gl_drop_view,
    .churn = gl_churn,
    .write = write_object,
    .step_fns = gl_step_fns,
    .renew = gl_realloc,
    .drain = gl_drain,
    .read_log = gl_read_log,
    .read = gl_read_object,
    .read_call = gl_read_call,
    .tidy = tidy,
    .end = end,
    .leave = gl_leave,
};
