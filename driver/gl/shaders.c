/* Builds the shaders of `launch` steps when a context first needs them. */
#include "base/memory.h"
#include "driver/dispatch/script.h"
#include "driver/gl/state.h"
#include "kernels/sources.h"

#include <stdio.h>

enum { UNIFORM_ORIGINS, UNIFORM_EXTENT, UNIFORM_KERNEL };

typedef struct {
    Device *device;
    Format format;
    const char *preamble;
} Recipe;

static void add_stage(const Recipe *recipe, GLuint program, GLenum stage, const char *source) {
    Dispatch *dispatch = recipe->device->dispatch;
    const GlContext *context = gl_current;
    const FormatInfo *format =
        &formats[recipe->format == FORMAT_BGRA8 ? FORMAT_RGBA8 : recipe->format];
    bool is_bare = source == source_draw_vert || source == source_indices_vert;
    char defines[64];
    snprintf(defines, sizeof defines, "\n#define FORMAT %s\n#define CHANNEL %d\n", format->name,
             (int)format->type);
    const char *parts[] = {
        context && context->profile == PROFILE_ES ? "#version 310 es\n" : "#version 450 core\n",
        is_bare ? "" : recipe->preamble, defines, is_bare ? "" : source_common_glsl, source};
    GLuint shader = call_glCreateShader(dispatch, stage);
    GLint compiled = dispatch->script != NULL;
    call_glShaderSource(dispatch, shader, COUNT_OF(parts), parts, NULL);
    call_glCompileShader(dispatch, shader);
    call_glGetShaderiv(dispatch, shader, GL_COMPILE_STATUS, &compiled);
    if (!compiled) {
        char log[1024] = "";
        call_glGetShaderInfoLog(dispatch, shader, sizeof log, NULL, log);
        dispatch_fail_in_driver(dispatch, "glCompileShader", "refused", log);
    }
    call_glAttachShader(dispatch, program, shader);
    call_glDeleteShader(dispatch, shader);
}

static GLuint link_program(Dispatch *dispatch, GLuint program) {
    GLint linked = dispatch->script != NULL;
    call_glLinkProgram(dispatch, program);
    call_glGetProgramiv(dispatch, program, GL_LINK_STATUS, &linked);
    if (!linked) {
        char log[1024] = "";
        call_glGetProgramInfoLog(dispatch, program, sizeof log, NULL, log);
        dispatch_fail_in_driver(dispatch, "glLinkProgram", "refused", log);
    }
    return linked ? program : 0;
}

static GLuint build_compute_program(const Recipe *recipe, const char *source) {
    GLuint program = call_glCreateProgram(recipe->device->dispatch);
    add_stage(recipe, program, GL_COMPUTE_SHADER, source);
    return link_program(recipe->device->dispatch, program);
}

GLuint gl_build_draw_program(Device *device, Format format, const char *preamble,
                             const char *fragment) {
    Recipe recipe = {device, format, preamble};
    GLuint program = call_glCreateProgram(device->dispatch);
    add_stage(&recipe, program, GL_VERTEX_SHADER, source_draw_vert);
    add_stage(&recipe, program, GL_FRAGMENT_SHADER, fragment);
    return link_program(device->dispatch, program);
}

static const char *type_prefix(Format format) {
    ChannelType channel = formats[format].type;
    return channel == CHANNEL_UINT ? "u" : channel == CHANNEL_SINT ? "i" : "";
}

static GLuint build_input_program(Device *device, Format format, InputShader input) {
    static const char *const samplers[] = {"2D", "2DArray", "3D"};
    if (input == INPUT_UNIFORMS)
        return gl_build_draw_program(device, format, "", source_uniforms_frag);
    if (input <= INPUT_SAMPLER_3D) {
        char preamble[64];
        snprintf(preamble, sizeof preamble, "#define SHAPE %d\n#define SHAPED_SAMPLER %ssampler%s",
                 (int)input, type_prefix(format), samplers[input]);
        return gl_build_draw_program(device, format, preamble, source_sample_frag);
    }
    Recipe recipe = {device, format, ""};
    GLuint program = call_glCreateProgram(device->dispatch);
    add_stage(&recipe, program, GL_VERTEX_SHADER,
              input == INPUT_INDICES ? source_indices_vert : source_points_vert);
    if (input == INPUT_INDICES)
        add_stage(&recipe, program, GL_GEOMETRY_SHADER, source_indices_geom);
    add_stage(&recipe, program, GL_FRAGMENT_SHADER, source_points_frag);
    return link_program(device->dispatch, program);
}

static GLuint input_shader(Lane *lane, const Step *draw) {
    ImageShape shape = lane_surface(lane, draw->source).shape;
    Format format = lane_surface(lane, draw->target).format;
    InputShader input = draw->action == GL_DRAW_UNIFORMS  ? INPUT_UNIFORMS
                        : draw->action == GL_DRAW_INDICES ? INPUT_INDICES
                        : draw->action != GL_SAMPLE       ? INPUT_VERTICES
                        : shape == SHAPE_3D               ? INPUT_SAMPLER_3D
                        : shape == SHAPE_2D_ARRAY         ? INPUT_SAMPLER_ARRAY
                                                          : INPUT_SAMPLER_2D;
    GLuint *program =
        &lane->gl->contexts[draw->timeline]->input_shaders[input][formats[format].type];
    if (!*program)
        *program = build_input_program(lane->device, format, input);
    return *program;
}

static GLuint build_image_program(Device *device, Format format, UnitType unit) {
    static const char *const types[UNIT_TYPE_COUNT] = {
        [UNIT_2D] = "2D", [UNIT_1D] = "1D", [UNIT_RECTANGLE] = "2DRect", [UNIT_BUFFER] = "Buffer"};
    char preamble[64];
    snprintf(preamble, sizeof preamble, "#define UNIT %simage%s\n#define COORDINATES %s",
             type_prefix(format), types[unit], unit == UNIT_1D || unit == UNIT_BUFFER ? "x" : "xy");
    return build_compute_program(&(Recipe){device, format, preamble}, source_image_comp);
}

GLuint gl_shader(Lane *lane, const Step *launch) {
    GlContext *context = lane->gl->contexts[launch->timeline];
    Action action = launch->action;
    if (action_keeps_binding(action))
        return input_shader(lane, launch);
    Surface target = lane_surface(lane, launch->target);
    UnitType unit = shape_unit_type(target.shape);
    GLuint *program = action == GL_DISPATCH_BUFFER ? &context->buffer_shader
                      : action == GL_DISPATCH_IMAGE
                          ? &context->image_shaders[unit][target.format]
                          : &context->draw_shaders[formats[target.format].type];
    if (*program)
        return *program;
    if (action == GL_DISPATCH_BUFFER)
        *program = build_compute_program(&(Recipe){lane->device, 0, ""}, source_buffer_comp);
    else if (action == GL_DISPATCH_IMAGE)
        *program = build_image_program(lane->device, target.format, unit);
    else
        *program = gl_build_draw_program(lane->device, target.format, "", source_draw_frag);
    return *program;
}

static void use(Dispatch *dispatch, GLuint program, const LaunchArguments *arguments,
                bool has_extent) {
    call_glUseProgram(dispatch, program);
    call_glUniform4i(dispatch, UNIFORM_ORIGINS, arguments->source_x, arguments->source_y,
                     arguments->target_x, arguments->target_y);
    if (has_extent)
        call_glUniform2i(dispatch, UNIFORM_EXTENT, arguments->width, arguments->height);
    call_glUniform4ui(dispatch, UNIFORM_KERNEL, arguments->is_xor, arguments->constant,
                      arguments->mask, arguments->excess);
}

LaunchArguments gl_use_program(Lane *lane, const Step *launch, GLuint program) {
    LaunchArguments arguments = lane_launch_arguments(lane, launch);
    use(lane->dispatch, program, &arguments,
        action_has(launch->action, TRAIT_SHADER_WRITE) || action_keeps_binding(launch->action));
    return arguments;
}

void gl_reset_uniforms(Lane *lane, uint8_t timeline) {
    static const LaunchArguments unused = {.source_x = -1, .width = -1, .is_xor = UINT32_MAX};
    const Program *program = lane->program;
    if (lane->dispatch->script || lane->dispatch->failed)
        return;
    for (const Step *step = program->steps; step < program->steps + program->step_count; step++)
        if (step->timeline == timeline && step->churn == CHURN_CONTEXT &&
            actions[step->action].verb == VERB_LAUNCH)
            use(lane->dispatch, gl_shader(lane, step), &unused,
                action_has(step->action, TRAIT_SHADER_WRITE));
}

void gl_use_read_shader(Device *device, Format format, uint32_t row, uint32_t width,
                        uint32_t height) {
    if (device->dispatch->failed)
        return;
    GLuint *program = &gl_current->read_shaders[formats[format].type];
    if (!*program)
        *program = build_compute_program(&(Recipe){device, format, ""}, source_read_comp);
    use(device->dispatch, *program,
        &(LaunchArguments){.source_y = (int32_t)row,
                           .width = (int32_t)width,
                           .height = (int32_t)height,
                           .mask = format_channel_mask(format)},
        true);
}
