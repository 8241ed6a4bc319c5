/* cc unpack_misses_shader.c -lepoxy
 * A small buffer is unpacked into a texture a few times. A compute shader then sets it to 1, and
 * after a pixel-buffer barrier it is unpacked again. The texel must be 1. */
#include "context.h"

enum { TRIES = 200, EARLIER_UNPACKS = 3, SIZE = 8 };

static void unpack(GLuint buffer) {
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, buffer);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 2, 1, GL_RGBA, GL_UNSIGNED_BYTE, NULL);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
}

static GLubyte try_once(void) {
    GLubyte texels[3 * 8 * 4] = {0};
    GLuint buffer = 0;
    GLuint texture = 0;
    glGenBuffers(1, &buffer);
    glBindBuffer(GL_COPY_WRITE_BUFFER, buffer);
    glBufferData(GL_COPY_WRITE_BUFFER, SIZE, NULL, GL_DYNAMIC_COPY);
    glBufferSubData(GL_COPY_WRITE_BUFFER, 0, SIZE, texels);
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexStorage2D(GL_TEXTURE_2D, 1, GL_RGBA8, 3, 8);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 3, 8, GL_RGBA, GL_UNSIGNED_BYTE, texels);
    glFinish();
    for (int i = 0; i < EARLIER_UNPACKS; i++)
        unpack(buffer);
    glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT);
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, buffer);
    glDispatchCompute(1, 1, 1);
    glMemoryBarrier(GL_PIXEL_BUFFER_BARRIER_BIT);
    unpack(buffer);
    glMemoryBarrier(GL_ALL_BARRIER_BITS);
    glFinish();
    glGetTexImage(GL_TEXTURE_2D, 0, GL_RGBA, GL_UNSIGNED_BYTE, texels);
    glDeleteBuffers(1, &buffer);
    glDeleteTextures(1, &texture);
    return texels[0];
}

int main(void) {
    const char *source = "#version 450\n"
                         "layout(local_size_x = 1) in;\n"
                         "layout(std430, binding = 0) buffer Block { uint word; };\n"
                         "void main() { word = 1u; }\n";
    GLubyte seen = 1;
    enter_new_context(true);
    glUseProgram(glCreateShaderProgramv(GL_COMPUTE_SHADER, 1, &source));
    for (int i = 0; i < TRIES && seen == 1; i++)
        seen = try_once();
    return verdict(1, seen);
}
