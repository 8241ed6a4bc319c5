/* cc pack_detaches_import.c -lepoxy -lvulkan
 * GL packs pixels into the middle of an imported buffer, and Vulkan then writes a 2 at its start. A
 * copy that GL makes of the buffer after that must start with the 2. */
#include "turns.h"

enum { WIDTH = 8, HEIGHT = 4, PACKED_AT = 296 };

int main(void) {
    GLuint buffer = import_buffer();
    GLuint texture = 0;
    GLuint framebuffer = 0;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexStorage2D(GL_TEXTURE_2D, 1, GL_RG8UI, WIDTH, HEIGHT);
    glGenFramebuffers(1, &framebuffer);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer);
    glFramebufferTexture2D(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, texture, 0);
    glBindBuffer(GL_PIXEL_PACK_BUFFER, buffer);
    glReadPixels(0, 0, WIDTH, HEIGHT, GL_RG_INTEGER, GL_UNSIGNED_BYTE, (void *)PACKED_AT);
    glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
    let_vulkan_fill(buffer, 2);
    glBindBuffer(GL_COPY_READ_BUFFER, buffer);
    new_buffer();
    glCopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, 0, 0, BUFFER_SIZE);
    return verdict(2, read_first_byte());
}
