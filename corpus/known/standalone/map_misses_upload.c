/* cc map_misses_upload.c -lepoxy -ldl
 * GL packs a texture into the end of a buffer, and then uploads 3 to all of it. CUDA maps it and
 * reads its first byte. Graphics work before the map completes first, so the byte must be 3. */
#include "cuda_calls.h"

#include <string.h>

enum { SIDE = 7, PACKED_SIZE = SIDE * 2 * 8, PACKED_AT = 912 };

int main(void) {
    static GLubyte bytes[BUFFER_SIZE];
    void *resource = NULL;
    GLuint texture = 0;
    enter_new_context(true);
    void *stream = start_cuda();
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexStorage2D(GL_TEXTURE_2D, 1, GL_RGBA16I, SIDE, SIDE);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, SIDE, SIDE, GL_RGBA_INTEGER, GL_SHORT, bytes);
    GLuint buffer = new_buffer();
    CUDA("cuGraphicsGLRegisterBuffer", (void **, unsigned, unsigned), &resource, buffer, 0);
    glBufferSubData(GL_COPY_WRITE_BUFFER, 0, BUFFER_SIZE, bytes);
    glFinish();

    glBindBuffer(GL_PIXEL_PACK_BUFFER, buffer);
    glGetTextureSubImage(texture, 0, 0, 4, 0, SIDE, 2, 1, GL_RGBA_INTEGER, GL_SHORT, PACKED_SIZE,
                         (void *)PACKED_AT);
    glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
    memset(bytes, 3, sizeof bytes);
    glBufferSubData(GL_COPY_WRITE_BUFFER, 0, BUFFER_SIZE, bytes);
    GLubyte first = 0;
    CUDA("cuMemcpyDtoHAsync_v2", (void *, unsigned long long, size_t, void *), &first,
         map(resource, stream), 1, stream);
    CUDA("cuStreamSynchronize", (void *), stream);
    return verdict(3, first);
}
