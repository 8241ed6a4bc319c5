/* cc image_load_goes_stale.c -lepoxy
 * A compute shader loads a texel. The texture is attached to a framebuffer, read, and cleared to
 * 2. The shader then loads the texel again, and must get 2. */
#include "context.h"

static GLubyte load(GLuint texture) {
    glBindImageTexture(0, texture, 0, GL_FALSE, 0, GL_READ_ONLY, GL_RGBA8UI);
    glDispatchCompute(1, 1, 1);
    glMemoryBarrier(GL_ALL_BARRIER_BITS);
    return read_first_byte();
}

int main(void) {
    const char *source = "#version 450\n"
                         "layout(local_size_x = 1) in;\n"
                         "layout(rgba8ui, binding = 0) readonly uniform uimage2D image;\n"
                         "layout(std430, binding = 0) buffer Block { uint word; };\n"
                         "void main() { word = imageLoad(image, ivec2(0)).x; }\n";
    static const GLubyte zeros[8 * 8 * 4];
    GLuint texture = 0;
    GLuint framebuffer = 0;
    enter_new_context(true);
    glUseProgram(glCreateShaderProgramv(GL_COMPUTE_SHADER, 1, &source));
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, new_buffer());
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer);
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexStorage2D(GL_TEXTURE_2D, 1, GL_RGBA8UI, 8, 8);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 8, 8, GL_RGBA_INTEGER, GL_UNSIGNED_BYTE, zeros);
    glMemoryBarrier(GL_ALL_BARRIER_BITS);
    load(texture);
    glFramebufferTexture2D(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
    glReadPixels(0, 0, 1, 1, GL_RGBA_INTEGER, GL_UNSIGNED_BYTE, (GLubyte[4]){0});
    glClearTexImage(texture, 0, GL_RGBA_INTEGER, GL_UNSIGNED_BYTE, (GLubyte[]){2, 2, 2, 2});
    glMemoryBarrier(GL_ALL_BARRIER_BITS);
    return verdict(2, load(texture));
}
