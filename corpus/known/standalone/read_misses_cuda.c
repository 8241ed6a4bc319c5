/* cc read_misses_cuda.c -lepoxy -ldl
 * A compute shader sets a buffer to 1, and the buffer stays bound. CUDA maps it. GL packs an
 * unrelated texture into an unrelated buffer. CUDA sets the first buffer to 2 and unmaps it, and
 * both APIs finish. glGetBufferSubData must then give 2. */
#include "cuda_calls.h"

enum { SIDE = 8 };

static void pack_a_texture(void) {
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

int main(void) {
    const char *source = "#version 450\n"
                         "layout(local_size_x = 1) in;\n"
                         "layout(std430, binding = 0) buffer Block { uint word; };\n"
                         "void main() { word = 1u; }\n";
    void *resource = NULL;
    enter_new_context(true);
    void *stream = start_cuda();
    GLuint buffer = new_buffer();
    CUDA("cuGraphicsGLRegisterBuffer", (void **, unsigned, unsigned), &resource, buffer, 0);
    glUseProgram(glCreateShaderProgramv(GL_COMPUTE_SHADER, 1, &source));
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, buffer);
    glDispatchCompute(1, 1, 1);
    glMemoryBarrier(GL_ALL_BARRIER_BITS);
    glFinish();
    unsigned long long pointer = map(resource, stream);
    pack_a_texture();
    set_and_unmap(resource, stream, pointer, 2);
    CUDA("cuStreamSynchronize", (void *), stream);
    glBindBuffer(GL_COPY_WRITE_BUFFER, buffer);
    return verdict(2, read_first_byte());
}
