/* cc read_misses_cuda.c -lepoxy -ldl
 * A compute shader sets a buffer to 1, and the buffer stays bound. CUDA maps it. GL packs an
 * unrelated texture into an unrelated buffer. CUDA sets the first buffer to 2 and unmaps it, and
 * both APIs finish. glGetBufferSubData must then give 2. */
#include "cuda_calls.h"
#include "storage.h"

int main(void) {
    void *resource = NULL;
    enter_new_context(true);
    void *stream = start_cuda();
    GLuint buffer = new_buffer();
    CUDA("cuGraphicsGLRegisterBuffer", (void **, unsigned, unsigned), &resource, buffer, 0);
    write_from_a_shader(buffer);
    unsigned long long pointer = map(resource, stream);
    pack_a_texture();
    set_and_unmap(resource, stream, pointer, 2);
    CUDA("cuStreamSynchronize", (void *), stream);
    glBindBuffer(GL_COPY_WRITE_BUFFER, buffer);
    return verdict(2, read_first_byte());
}
