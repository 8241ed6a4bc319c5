/* cc image_unit_goes_stale.c -lepoxy
 * A compute shader stores 1 in a texel. The texture is attached to a framebuffer and read. The
 * shader then stores 2, so the texel must be 2. */
#include "context.h"

static void store(GLuint texture, GLuint value) {
    glUniform1ui(0, value);
    glBindImageTexture(0, texture, 0, GL_FALSE, 0, GL_WRITE_ONLY, GL_RGBA8UI);
    glDispatchCompute(1, 1, 1);
    glMemoryBarrier(GL_ALL_BARRIER_BITS);
    glFinish();
}

int main(void) {
    const char *source = "#version 450\n"
                         "layout(local_size_x = 1) in;\n"
                         "layout(rgba8ui, binding = 0) writeonly uniform uimage2D image;\n"
                         "layout(location = 0) uniform uint value;\n"
                         "void main() { imageStore(image, ivec2(0), uvec4(value)); }\n";
    static const GLubyte zeros[8 * 8 * 4];
    GLuint texture = 0;
    GLuint framebuffer = 0;
    GLubyte texel[4] = {0};
    enter_new_context(true);
    glUseProgram(glCreateShaderProgramv(GL_COMPUTE_SHADER, 1, &source));
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer);
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexStorage2D(GL_TEXTURE_2D, 1, GL_RGBA8UI, 8, 8);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 8, 8, GL_RGBA_INTEGER, GL_UNSIGNED_BYTE, zeros);
    glMemoryBarrier(GL_ALL_BARRIER_BITS);
    store(texture, 1);
    glFramebufferTexture2D(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
    glReadPixels(0, 0, 1, 1, GL_RGBA_INTEGER, GL_UNSIGNED_BYTE, texel);
    glMemoryBarrier(GL_ALL_BARRIER_BITS);
    store(texture, 2);
    glGetTextureSubImage(texture, 0, 0, 0, 0, 1, 1, 1, GL_RGBA_INTEGER, GL_UNSIGNED_BYTE,
                         sizeof texel, texel);
    return verdict(2, texel[0]);
}
