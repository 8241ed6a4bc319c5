/* cc pack_detaches_import.c -lepoxy -lvulkan
 * Twice, Vulkan writes the turn's number at the start of an imported buffer, and GL packs pixels
 * into its middle and copies it. The second copy must start with a 2. */
#include "turns.h"

enum { WIDTH = 16, HEIGHT = 4, PACKED_AT = 296 };

static GLubyte first_byte_of_copy(GLuint buffer) {
    glBindBuffer(GL_COPY_READ_BUFFER, buffer);
    new_buffer();
    glCopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, 0, 0, BUFFER_SIZE);
    return read_first_byte();
}

int main(void) {
    static const GLubyte zeros[BUFFER_SIZE];
    GLuint buffer = import_buffer();
    GLuint texture = 0;
    GLuint framebuffer = 0;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexStorage2D(GL_TEXTURE_2D, 1, GL_RG8UI, WIDTH, HEIGHT);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, WIDTH, HEIGHT, GL_RG_INTEGER, GL_UNSIGNED_BYTE, zeros);
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer);
    glFramebufferTexture2D(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
    GLubyte seen = 0;
    for (uint32_t turn = 1; turn <= 2; turn++) {
        let_vulkan_fill(buffer, turn);
        glBindBuffer(GL_PIXEL_PACK_BUFFER, buffer);
        glReadPixels(0, 0, WIDTH / 2, HEIGHT, GL_RG_INTEGER, GL_UNSIGNED_BYTE, (void *)PACKED_AT);
        glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
        seen = first_byte_of_copy(buffer);
    }
    return verdict(2, seen);
}
