/* Builds the shaders of `launch` steps when a context first needs them. */
#include "base/memory.h"
#include "driver/gl/state.h"
#include "kernels/sources.h"

#include <stdio.h>

enum { UNIFORM_ORIGINS, UNIFORM_EXTENT, UNIFORM_KERNEL };

static void add_stage(Door *door, GLuint program, GLenum stage, const FormatInfo *format,
                      const char *source) {
    char preamble[96];
    snprintf(preamble, sizeof preamble,
             "#version 450 core\n#define FORMAT %s\n#define CHANNEL %d\n", format->name,
             (int)format->type);
    const char *parts[] = {preamble, stage == GL_VERTEX_SHADER ? "" : source_common_glsl, source};
    GLuint shader = door_glCreateShader(door, stage);
    GLint compiled = GL_FALSE;
    door_glShaderSource(door, shader, COUNT_OF(parts), parts, NULL);
    door_glCompileShader(door, shader);
    door_glGetShaderiv(door, shader, GL_COMPILE_STATUS, &compiled);
    if (!compiled) {
        char log[1024] = "";
        door_glGetShaderInfoLog(door, shader, sizeof log, NULL, log);
        door_fail(door, "glCompileShader", "refused", log);
    }
    door_glAttachShader(door, program, shader);
    door_glDeleteShader(door, shader);
}

static GLuint build(Door *door, Action action, const FormatInfo *format) {
    GLuint program = door_glCreateProgram(door);
    if (action == GL_DRAW) {
        add_stage(door, program, GL_VERTEX_SHADER, format, source_draw_vert);
        add_stage(door, program, GL_FRAGMENT_SHADER, format, source_draw_frag);
    } else {
        add_stage(door, program, GL_COMPUTE_SHADER, format,
                  action == GL_DISPATCH_IMAGE ? source_image_comp : source_buffer_comp);
    }
    GLint linked = GL_FALSE;
    door_glLinkProgram(door, program);
    door_glGetProgramiv(door, program, GL_LINK_STATUS, &linked);
    if (!linked) {
        char log[1024] = "";
        door_glGetProgramInfoLog(door, program, sizeof log, NULL, log);
        door_fail(door, "glLinkProgram", "refused", log);
    }
    return linked ? program : 0;
}

GLuint gl_shader(Lane *lane, const Step *launch) {
    GlContext *context = lane->gl->contexts[launch->timeline];
    Format format =
        launch->action == GL_DISPATCH_BUFFER ? 0 : lane_object(lane, launch->target)->format;
    GLuint *program = launch->action == GL_DISPATCH_BUFFER ? &context->buffer_shader
                      : launch->action == GL_DISPATCH_IMAGE
                          ? &context->image_shaders[format]
                          : &context->draw_shaders[formats[format].type];
    if (!*program)
        *program = build(lane->door, launch->action, &formats[format]);
    return *program;
}

LaunchArguments gl_use_shader(Lane *lane, const Step *launch) {
    Door *door = lane->door;
    LaunchArguments arguments = lane_launch_arguments(lane, launch);
    door_glUseProgram(door, gl_shader(lane, launch));
    door_glUniform4i(door, UNIFORM_ORIGINS, arguments.source_x, arguments.source_y,
                     arguments.target_x, arguments.target_y);
    if (launch->action != GL_DRAW)
        door_glUniform2i(door, UNIFORM_EXTENT, arguments.width, arguments.height);
    door_glUniform3ui(door, UNIFORM_KERNEL, arguments.is_xor, arguments.constant, arguments.mask);
    return arguments;
}
