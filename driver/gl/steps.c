/* Issues GL steps. One binds an operand exactly when its row in the step table says so, because the
 * checker counts that as a rebind (GL-9). */
#include "base/memory.h"
#include "driver/gl/state.h"

enum { BUFFER_GROUP = 64, IMAGE_GROUP = 8, MAX_GROUPS = 65535 };

#define POINT(origin) (origin).x, (origin).y, (origin).z
#define SIDES(extent) (extent).width, (extent).height, (extent).depth
#define BOX(image, region)                                                                         \
    (image).level, POINT(gl_origin(image, region)), SIDES(gl_extent(image, region))
#define CORNERS(region)                                                                            \
    (GLint)(region).x, (GLint)(region).y, (GLint)((region).x + (region).width),                    \
        (GLint)((region).y + (region).height)

/* A step's operands in its context, which is current. A check's target is the log. */
typedef struct {
    Dispatch *dispatch;
    Region from, to;
    GlImage source, target; /* of a buffer, only the name */
    size_t target_offset;
    Format texels; /* of the image, if there is one */
    GlFormat format;
} Operands;

static Operands enter(Lane *lane, const Operation *operation) {
    const Step *step = &operation->step;
    Operands operands = {lane->dispatch, step->source, step->target};
    gl_enter(lane, step->timeline);
    if (step_has_source(step))
        operands.source = gl_image_at(lane, step->timeline, step->source);
    operands.target = step_has_target(step) ? gl_image_at(lane, step->timeline, step->target)
                                            : (GlImage){lane->gl->logs[step->timeline]};
    operands.target_offset = step_has_target(step) ? step->target.x : operation->offset;
    operands.texels = step_format(lane->program, step);
    operands.format = gl_format(operands.texels);
    return operands;
}

/* Binds the buffer of a pixel transfer, or with 0 puts the state back. */
static void bind_pixels(const Operands *o, GLenum binding, GLuint buffer) {
    bool packs = binding == GL_PIXEL_PACK_BUFFER;
    Region rows = packs ? o->to : o->from;
    call_glBindBuffer(o->dispatch, binding, buffer);
    if (rows.pitch)
        call_glPixelStorei(o->dispatch, packs ? GL_PACK_ROW_LENGTH : GL_UNPACK_ROW_LENGTH,
                           buffer ? (GLint)(rows.pitch / format_texel_size(o->texels)) : 0);
    if (rows.pitch && rows.layer_pitch)
        call_glPixelStorei(o->dispatch, packs ? GL_PACK_IMAGE_HEIGHT : GL_UNPACK_IMAGE_HEIGHT,
                           buffer ? (GLint)(rows.layer_pitch / rows.pitch) : 0);
}

static void fill_buffer(Lane *lane, const Operation *operation) {
    Operands o = enter(lane, operation);
    call_glBindBuffer(o.dispatch, GL_COPY_WRITE_BUFFER, o.target.name);
    call_glBufferSubData(o.dispatch, GL_COPY_WRITE_BUFFER, o.to.x, o.to.width,
                         lane_staged(lane, operation));
}

static void fill_named_buffer(Lane *lane, const Operation *operation) {
    Operands o = enter(lane, operation);
    call_glNamedBufferSubData(o.dispatch, o.target.name, o.to.x, o.to.width,
                              lane_staged(lane, operation));
}

static void fill_named_image(Lane *lane, const Operation *operation) {
    Operands o = enter(lane, operation);
    gl_upload_by_name(o.dispatch, o.target, o.to, o.format, lane_staged(lane, operation));
}

static void copy_named_buffer(Lane *lane, const Operation *operation) {
    Operands o = enter(lane, operation);
    call_glCopyNamedBufferSubData(o.dispatch, o.source.name, o.target.name, o.from.x, o.to.x,
                                  o.from.width);
}

static void clear_buffer(Lane *lane, const Operation *operation) {
    static const GLenum internal[] = {GL_R8UI, GL_R16UI, GL_R32UI};
    static const GLenum types[] = {GL_UNSIGNED_BYTE, GL_UNSIGNED_SHORT, GL_UNSIGNED_INT};
    size_t size = operation->step.element / 2;
    Operands o = enter(lane, operation);
    call_glBindBuffer(o.dispatch, GL_COPY_WRITE_BUFFER, o.target.name);
    call_glClearBufferSubData(o.dispatch, GL_COPY_WRITE_BUFFER, internal[size], o.to.x, o.to.width,
                              GL_RED_INTEGER, types[size], lane_staged(lane, operation));
}

static void fill_image(Lane *lane, const Operation *operation) {
    Operands o = enter(lane, operation);
    gl_upload(o.dispatch, o.target, o.to, o.format, lane_staged(lane, operation));
}

static void unpack(Lane *lane, const Operation *operation) {
    Operands o = enter(lane, operation);
    bind_pixels(&o, GL_PIXEL_UNPACK_BUFFER, o.source.name);
    gl_upload(o.dispatch, o.target, o.to, o.format, (const void *)(uintptr_t)o.from.x);
    bind_pixels(&o, GL_PIXEL_UNPACK_BUFFER, 0);
}

static void clear_image(Lane *lane, const Operation *operation) {
    Operands o = enter(lane, operation);
    (lane->program->profile == PROFILE_ES ? call_glClearTexSubImageEXT : call_glClearTexSubImage)(
        o.dispatch, o.target.name, BOX(o.target, o.to), o.format.format, o.format.type,
        lane_staged(lane, operation));
}

static void clear_attachment(Lane *lane, const Operation *operation) {
    Operands o = enter(lane, operation);
    Format format = o.texels;
    Color color = format_color(format, lane_staged(lane, operation), operation->step.excess);
    gl_attach_image(o.dispatch, GL_DRAW_FRAMEBUFFER, o.target);
    call_glEnable(o.dispatch, GL_SCISSOR_TEST);
    call_glScissor(o.dispatch, RECTANGLE(o.to));
    if (formats[format].type == CHANNEL_UINT)
        call_glClearBufferuiv(o.dispatch, GL_COLOR, 0, color.as_uint);
    else if (formats[format].type == CHANNEL_SINT)
        call_glClearBufferiv(o.dispatch, GL_COLOR, 0, color.as_int);
    else
        call_glClearBufferfv(o.dispatch, GL_COLOR, 0, color.as_float);
    call_glDisable(o.dispatch, GL_SCISSOR_TEST);
}

static void copy_buffer(Lane *lane, const Operation *operation) {
    Operands o = enter(lane, operation);
    call_glBindBuffer(o.dispatch, GL_COPY_READ_BUFFER, o.source.name);
    call_glBindBuffer(o.dispatch, GL_COPY_WRITE_BUFFER, o.target.name);
    call_glCopyBufferSubData(o.dispatch, GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, o.from.x,
                             (GLintptr)o.target_offset, o.from.width);
}

void gl_copy_image(const Lane *lane, GlImage source, Region from, GlImage target, Region to) {
    bool extension =
        lane->program->profile == PROFILE_ES && lane->device->gl->copy_image_is_extension;
    (extension ? call_glCopyImageSubDataEXT : call_glCopyImageSubData)(
        lane->dispatch, source.name, gl_target(source.shape), source.level,
        POINT(gl_origin(source, from)), target.name, gl_target(target.shape), BOX(target, to));
}

static void copy_image(Lane *lane, const Operation *operation) {
    Operands o = enter(lane, operation);
    gl_copy_image(lane, o.source, o.from, o.target, o.to);
}

static void blit(Lane *lane, const Operation *operation) {
    Operands o = enter(lane, operation);
    gl_attach_image(o.dispatch, GL_READ_FRAMEBUFFER, o.source);
    gl_attach_image(o.dispatch, GL_DRAW_FRAMEBUFFER, o.target);
    call_glBlitFramebuffer(o.dispatch, CORNERS(o.from), CORNERS(o.to), GL_COLOR_BUFFER_BIT,
                           GL_NEAREST);
}

static void copy_tex(Lane *lane, const Operation *operation) {
    Operands o = enter(lane, operation);
    gl_attach_image(o.dispatch, GL_READ_FRAMEBUFFER, o.source);
    gl_copy_tex(o.dispatch, o.target, o.to, o.from);
}

static void pack(Lane *lane, const Operation *operation) {
    Operands o = enter(lane, operation);
    gl_attach_image(o.dispatch, GL_READ_FRAMEBUFFER, o.source);
    bind_pixels(&o, GL_PIXEL_PACK_BUFFER, o.target.name);
    call_glReadPixels(o.dispatch, RECTANGLE(o.from), o.format.format, o.format.type,
                      (void *)o.target_offset);
    bind_pixels(&o, GL_PIXEL_PACK_BUFFER, 0);
}

static void get_image(Lane *lane, const Operation *operation) {
    Operands o = enter(lane, operation);
    bind_pixels(&o, GL_PIXEL_PACK_BUFFER, o.target.name);
    call_glGetTextureSubImage(
        o.dispatch, o.source.name, BOX(o.source, o.from), o.format.format, o.format.type,
        (GLsizei)(o.to.pitch ? region_span(o.to) : region_size(lane->program, o.from)),
        (void *)o.target_offset);
    bind_pixels(&o, GL_PIXEL_PACK_BUFFER, 0);
}

static LaunchArguments use_shader(Lane *lane, const Step *launch) {
    return gl_use_program(lane, launch, gl_shader(lane, launch));
}

static void dispatch_buffer(Lane *lane, const Operation *operation) {
    Operands o = enter(lane, operation);
    LaunchArguments arguments = use_shader(lane, &operation->step);
    GLuint groups = groups_for((uint32_t)arguments.width, BUFFER_GROUP);
    call_glBindBufferBase(o.dispatch, GL_SHADER_STORAGE_BUFFER, 0, o.source.name);
    call_glBindBufferBase(o.dispatch, GL_SHADER_STORAGE_BUFFER, 1, o.target.name);
    call_glDispatchCompute(o.dispatch, MIN(groups, MAX_GROUPS), groups_for(groups, MAX_GROUPS), 1);
}

static void dispatch_image(Lane *lane, const Operation *operation) {
    Operands o = enter(lane, operation);
    use_shader(lane, &operation->step);
    call_glBindImageTexture(o.dispatch, 0, o.source.name, o.source.level, GL_FALSE, o.source.layer,
                            GL_READ_ONLY, o.format.internal);
    call_glBindImageTexture(o.dispatch, 1, o.target.name, o.target.level, GL_FALSE, o.target.layer,
                            GL_WRITE_ONLY, o.format.internal);
    call_glDispatchCompute(o.dispatch, groups_for(o.to.width, IMAGE_GROUP),
                           groups_for(o.to.height, IMAGE_GROUP), 1);
}

void gl_draw_target(Lane *lane, const Step *step) {
    Dispatch *dispatch = lane->dispatch;
    gl_attach_image(dispatch, GL_DRAW_FRAMEBUFFER, gl_image_at(lane, step->timeline, step->target));
    /* The viewport clips only to within its precision; the scissor is exact. */
    call_glViewport(dispatch, RECTANGLE(step->target));
    call_glEnable(dispatch, GL_SCISSOR_TEST);
    call_glScissor(dispatch, RECTANGLE(step->target));
    call_glDrawArrays(dispatch, GL_TRIANGLES, 0, 3);
    call_glDisable(dispatch, GL_SCISSOR_TEST);
}

static void draw(Lane *lane, const Operation *operation) {
    Operands o = enter(lane, operation);
    use_shader(lane, &operation->step);
    gl_bind_image(o.dispatch, o.source);
    gl_draw_target(lane, &operation->step);
}

static void flush(Lane *lane, const Operation *operation) {
    gl_enter(lane, operation->step.timeline);
    call_glFlush(lane->dispatch);
}

static void finish(Lane *lane, const Operation *operation) {
    gl_enter(lane, operation->step.timeline);
    call_glFinish(lane->dispatch);
}

static void barrier(Lane *lane, const Operation *operation) {
    static const GLbitfield bit_for[USE_COUNT] = {
        [USE_ALL] = GL_ALL_BARRIER_BITS,
        [USE_FETCH] = GL_TEXTURE_FETCH_BARRIER_BIT,
        [USE_IMAGE] = GL_SHADER_IMAGE_ACCESS_BARRIER_BIT,
        [USE_STORAGE] = GL_SHADER_STORAGE_BARRIER_BIT,
        [USE_TEXTURE_UPDATE] = GL_TEXTURE_UPDATE_BARRIER_BIT,
        [USE_FRAMEBUFFER] = GL_FRAMEBUFFER_BARRIER_BIT,
        [USE_PIXEL_BUFFER] = GL_PIXEL_BUFFER_BARRIER_BIT,
        [USE_BUFFER_UPDATE] = GL_BUFFER_UPDATE_BARRIER_BIT,
        [USE_CLIENT_MAPPED] = GL_CLIENT_MAPPED_BUFFER_BARRIER_BIT,
        [USE_VERTICES] = GL_VERTEX_ATTRIB_ARRAY_BARRIER_BIT,
        [USE_INDICES] = GL_ELEMENT_ARRAY_BARRIER_BIT,
        [USE_UNIFORMS] = GL_UNIFORM_BARRIER_BIT,
    };
    GLbitfield bits = 0;
    for (Use use = 0; use < USE_COUNT; use++)
        bits |= operation->step.amount >> use & 1U ? bit_for[use] : 0;
    gl_enter(lane, operation->step.timeline);
    call_glMemoryBarrier(lane->dispatch, bits);
}

void gl_rebind(Lane *lane, uint8_t timeline, uint32_t object) {
    const Program *program = lane->program;
    for (size_t i = 0; i < program->view_count; i++)
        if (program->views[i].of.object == object && view_api(program->views[i].kind) == API_GL)
            gl_bind_image(lane->dispatch, gl_image_at(lane, timeline, view_whole(program, i)));
    if (program->objects[object].kind == KIND_IMAGE)
        gl_bind_image(lane->dispatch, gl_image_at(lane, timeline, region_whole(program, object)));
    else
        call_glBindBuffer(lane->dispatch, GL_COPY_READ_BUFFER, gl_name(lane, timeline, object));
}

static void rebind(Lane *lane, const Operation *operation) {
    gl_enter(lane, operation->step.timeline);
    gl_rebind(lane, operation->step.timeline, operation->step.target.object);
}

StepFn *const gl_step_fns[ACTION_COUNT] = {
    [GL_FILL_BUFFER] = fill_buffer,
    [GL_CLEAR_BUFFER_RANGE] = clear_buffer,
    [GL_FILL_IMAGE] = fill_image,
    [GL_CLEAR_IMAGE] = clear_image,
    [GL_CLEAR_ATTACHMENT] = clear_attachment,
    [GL_COPY_BUFFER] = copy_buffer,
    [GL_COPY_IMAGE] = copy_image,
    [GL_BLIT] = blit,
    [GL_COPY_TEX] = copy_tex,
    [GL_UNPACK] = unpack,
    [GL_PACK] = pack,
    [GL_GET_IMAGE] = get_image,
    [GL_DISPATCH_BUFFER] = dispatch_buffer,
    [GL_DISPATCH_IMAGE] = dispatch_image,
    [GL_DRAW] = draw,
    [GL_SAMPLE] = gl_sample,
    [GL_DRAW_VERTICES] = gl_draw_vertices,
    [GL_DRAW_INSTANCES] = gl_draw_vertices,
    [GL_DRAW_INDICES] = gl_draw_indices,
    [GL_DRAW_UNIFORMS] = gl_draw_uniforms,
    [GL_FILL_NAMED_BUFFER] = fill_named_buffer,
    [GL_FILL_NAMED_IMAGE] = fill_named_image,
    [GL_COPY_NAMED_BUFFER] = copy_named_buffer,
    [GL_CHECK_BUFFER] = copy_buffer,
    [GL_CHECK_READ_PIXELS] = pack,
    [GL_CHECK_GET_IMAGE] = get_image,
    [GL_SIGNAL] = gl_signal,
    [GL_SIGNAL_EGL] = gl_signal,
    [GL_WAIT_DEVICE] = gl_wait,
    [GL_WAIT_HOST] = gl_wait,
    [GL_WAIT_HOST_FLUSH] = gl_wait,
    [GL_WAIT_EGL_DEVICE] = gl_wait,
    [GL_WAIT_EGL_HOST] = gl_wait,
    [GL_WAIT_EGL_HOST_FLUSH] = gl_wait,
    [GL_FLUSH] = flush,
    [GL_FINISH] = finish,
    [GL_BARRIER] = barrier,
    [GL_REBIND] = rebind,
    [GL_STALL_DRAW] = gl_stall_by_draw,
    [GL_STALL_WAIT] = gl_stall_by_wait,
    [GL_FILL_MAPPED] = gl_fill_mapped,
    [GL_REFILL_RANGE] = gl_fill_mapped,
    [GL_REFILL_BUFFER] = gl_fill_mapped,
    [GL_FILL_UNSYNCHRONIZED] = gl_fill_mapped,
    [GL_FILL_FLUSHED] = gl_fill_flushed,
    [GL_COPY_MAPPED] = gl_copy_mapped,
    [GL_CHECK_MAPPED] = gl_check_mapped,
    [GL_DOWNLOAD_BUFFER] = gl_download_buffer,
    [GL_DOWNLOAD_IMAGE] = gl_download_image,
    [GL_SIGNAL_NATIVE] = gl_signal,
    [GL_WAIT_NATIVE_DEVICE] = gl_wait_native,
    [GL_WAIT_NATIVE_HOST] = gl_wait_native,
    [GL_WAIT_NATIVE_POLL] = gl_wait_native,
};
