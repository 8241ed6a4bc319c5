/* Draws that take their source through a sampler, or as vertices, instances, indices or uniforms.
 * Each has a binding point that nothing else uses, and leaves its source bound there. */
#include "driver/gl/state.h"

#include "program/shader_inputs.h"

enum { SAMPLED_UNIT = 1, UNIFORM_INPUT = 3 };

/* Vertices and instances have one binding point. */
static bool shares_binding(Action a, Action b) {
    return actions[a].source_use == actions[b].source_use && action_keeps_binding(b);
}

/* Whether the timeline's last such draw has left this source bound, as this draw would bind it. */
static bool is_still_bound(const Lane *lane, const Operation *draw) {
    const Step *step = &draw->step;
    for (const Operation *earlier = draw; earlier-- > lane->plan->operations;) {
        const Step *old = &earlier->step;
        if ((old->churn || action_has(old->action, TRAIT_RENEWS)) &&
            step_touches(old, step->source.object))
            return false;
        if (old->timeline == step->timeline && shares_binding(step->action, old->action))
            return !step->churn && old->source.object == step->source.object &&
                   old->source.view == step->source.view &&
                   (step->action == GL_SAMPLE || step->action == GL_DRAW_INDICES ||
                    (old->source.x == step->source.x &&
                     lane_surface(lane, old->target).texel ==
                         lane_surface(lane, step->target).texel));
    }
    return false;
}

static void bind_sampled(Dispatch *dispatch, GlImage image) {
    call_glActiveTexture(dispatch, GL_TEXTURE0 + SAMPLED_UNIT);
    gl_bind_image(dispatch, image);
    call_glActiveTexture(dispatch, GL_TEXTURE0);
}

/* A filter with mipmaps would make a texture incomplete that has no last level set. */
static GLuint sampler_for(Lane *lane, const Step *step, bool has_mipmaps) {
    GLuint *sampler = &lane->gl->contexts[step->timeline]->samplers[has_mipmaps];
    if (!*sampler) {
        call_glGenSamplers(lane->dispatch, 1, sampler);
        call_glSamplerParameteri(lane->dispatch, *sampler, GL_TEXTURE_MIN_FILTER,
                                 has_mipmaps ? GL_NEAREST_MIPMAP_NEAREST : GL_NEAREST);
        call_glSamplerParameteri(lane->dispatch, *sampler, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    }
    return *sampler;
}

void gl_prepare_input(Lane *lane, const Step *step) {
    if (step->action == GL_SAMPLE)
        sampler_for(lane, step, gl_image_at(lane, step->timeline, step->source).level);
}

static void begin(Lane *lane, const Step *step) {
    gl_enter(lane, step->timeline);
    gl_use_program(lane, step, gl_shader(lane, step));
}

void gl_sample(Lane *lane, const Operation *operation) {
    Dispatch *dispatch = lane->dispatch;
    const Step *step = &operation->step;
    GlImage source = gl_image_at(lane, step->timeline, step->source);
    begin(lane, step);
    call_glUniform4i(dispatch, UNIFORM_INPUT, (GLint)step->source.width, (GLint)step->source.height,
                     source.layer, source.level * 4 + step->channel);
    call_glBindSampler(dispatch, SAMPLED_UNIT, sampler_for(lane, step, source.level));
    if (!is_still_bound(lane, operation))
        bind_sampled(dispatch, source);
    gl_draw_target(lane, step);
}

void gl_draw_uniforms(Lane *lane, const Operation *operation) {
    const Step *step = &operation->step;
    Surface target = lane_surface(lane, step->target);
    uint32_t first = step->source.x % UNIFORM_WINDOW;
    begin(lane, step);
    call_glUniform4i(lane->dispatch, UNIFORM_INPUT, (GLint)target.texel,
                     formats[target.format].channel_size, (GLint)first, 0);
    if (!is_still_bound(lane, operation))
        call_glBindBufferRange(lane->dispatch, GL_UNIFORM_BUFFER, 0,
                               gl_name(lane, step->timeline, step->source.object),
                               step->source.x - first, UNIFORM_WINDOW);
    gl_draw_target(lane, step);
}

/* Returns how many points the target takes. */
static GLsizei begin_points(Lane *lane, const Step *step) {
    Region to = step->target;
    begin(lane, step);
    gl_attach_image(lane->dispatch, GL_DRAW_FRAMEBUFFER, gl_image_at(lane, step->timeline, to));
    call_glViewport(lane->dispatch, 0, 0, (GLsizei)(to.x + to.width), (GLsizei)(to.y + to.height));
    return (GLsizei)(to.width * to.height);
}

static void describe_attribute(Dispatch *dispatch, Format format) {
    GLint size = format == FORMAT_RGB10_A2 ? 4 : formats[format].channels;
    if (format_is_integer(format))
        call_glVertexAttribIFormat(dispatch, 0, size, gl_format(format).type, 0);
    else
        call_glVertexAttribFormat(dispatch, 0, size, gl_format(format).type, GL_TRUE, 0);
}

void gl_draw_vertices(Lane *lane, const Operation *operation) {
    Dispatch *dispatch = lane->dispatch;
    const Step *step = &operation->step;
    Surface target = lane_surface(lane, step->target);
    GLsizei count = begin_points(lane, step);
    if (!is_still_bound(lane, operation))
        call_glBindVertexBuffer(dispatch, 0, gl_name(lane, step->timeline, step->source.object),
                                step->source.x, (GLsizei)target.texel);
    describe_attribute(dispatch, target.format);
    call_glVertexBindingDivisor(dispatch, 0, step->action == GL_DRAW_INSTANCES);
    call_glEnableVertexAttribArray(dispatch, 0);
    if (step->action == GL_DRAW_INSTANCES)
        call_glDrawArraysInstanced(dispatch, GL_POINTS, 0, 1, count);
    else
        call_glDrawArrays(dispatch, GL_POINTS, 0, count);
    /* Or every later draw would read the buffer. */
    dispatch_begin_clean_up(dispatch);
    call_glDisableVertexAttribArray(dispatch, 0);
    dispatch_end_clean_up(dispatch);
}

void gl_draw_indices(Lane *lane, const Operation *operation) {
    const Step *step = &operation->step;
    GLsizei count = begin_points(lane, step);
    if (!is_still_bound(lane, operation))
        call_glBindBuffer(lane->dispatch, GL_ELEMENT_ARRAY_BUFFER,
                          gl_name(lane, step->timeline, step->source.object));
    call_glDrawElements(lane->dispatch, GL_POINTS, count,
                        lane_surface(lane, step->target).texel == 1 ? GL_UNSIGNED_BYTE
                                                                    : GL_UNSIGNED_SHORT,
                        (const void *)(uintptr_t)step->source.x);
}

void gl_unbind_inputs(const Lane *lane, uint8_t timeline) {
    Dispatch *dispatch = lane->dispatch;
    const Program *program = lane->program;
    unsigned uses = 0;
    unsigned sampled = 0;
    for (size_t i = 0; i < program->step_count; i++) {
        const Step *step = &program->steps[i];
        if (step->timeline != timeline || !action_keeps_binding(step->action))
            continue;
        uses |= 1U << actions[step->action].source_use;
        sampled |= (unsigned)(step->action == GL_SAMPLE) << lane_surface(lane, step->source).shape;
    }
    for (; sampled; sampled &= sampled - 1)
        bind_sampled(dispatch, (GlImage){0, (ImageShape)__builtin_ctz(sampled)});
    if (uses >> USE_VERTICES & 1U)
        call_glBindVertexBuffer(dispatch, 0, 0, 0, 0);
    if (uses >> USE_INDICES & 1U)
        call_glBindBuffer(dispatch, GL_ELEMENT_ARRAY_BUFFER, 0);
    if (uses >> USE_UNIFORMS & 1U)
        call_glBindBufferRange(dispatch, GL_UNIFORM_BUFFER, 0, 0, 0, 0);
}
