/* The two things that make GL miss another API's write to a buffer that it has handed over. */
#pragma once

#include "context.h"

enum { SIDE = 8 };

static inline void pack_a_texture(void) {
    GLuint texture = 0;
    GLuint framebuffer = 0;
    GLuint pixels = 0;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexStorage2D(GL_TEXTURE_2D, 1, GL_RG32UI, SIDE, SIDE);
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer);
    glFramebufferTexture2D(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
    glGenBuffers(1, &pixels);
    glBindBuffer(GL_PIXEL_PACK_BUFFER, pixels);
    glBufferData(GL_PIXEL_PACK_BUFFER, BUFFER_SIZE, NULL, GL_STREAM_READ);
    glReadPixels(0, 0, SIDE, SIDE, GL_RG_INTEGER, GL_UNSIGNED_INT, NULL);
    glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
    glFinish();
}

/* A shader writes 1 to the buffer, which stays bound for shader storage. */
static inline void write_from_a_shader(GLuint buffer) {
    const char *source = "#version 450\n"
                         "layout(local_size_x = 1) in;\n"
                         "layout(std430, binding = 0) buffer Block { uint word; };\n"
                         "void main() { word = 1u; }\n";
    glUseProgram(glCreateShaderProgramv(GL_COMPUTE_SHADER, 1, &source));
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, buffer);
    glDispatchCompute(1, 1, 1);
    glMemoryBarrier(GL_ALL_BARRIER_BITS);
    glFinish();
}
