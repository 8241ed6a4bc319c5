/* cc copy_loses_upload.c -lepoxy
 * One context packs pixels into a buffer and finishes. It then copies four bytes into the buffer,
 * and uploads 3s over a longer range that includes them. A byte of that range which no other
 * command has touched must be 3. */
#include "context.h"

#include <string.h>

enum { PACKED_AT = 1664, COPIED_AT = 1435, UPLOADED_AT = 273 };

int main(void) {
    GLubyte bytes[BUFFER_SIZE];
    GLuint texture = 0;
    memset(bytes, 3, sizeof bytes);
    enter_new_context(true);
    glBindBuffer(GL_COPY_READ_BUFFER, new_buffer());
    GLuint target = new_buffer();
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexStorage2D(GL_TEXTURE_2D, 1, GL_RG16I, 28, 4);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, 28, 4, GL_RG_INTEGER, GL_SHORT, bytes);
    glBindBuffer(GL_PIXEL_PACK_BUFFER, target);
    glGetTextureSubImage(texture, 0, 26, 0, 0, 2, 4, 1, GL_RG_INTEGER, GL_SHORT, 32,
                         (void *)PACKED_AT);
    glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
    glFinish();
    glCopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, 1, COPIED_AT, 4);
    glBufferSubData(GL_COPY_WRITE_BUFFER, UPLOADED_AT, BUFFER_SIZE - UPLOADED_AT, bytes);
    glFinish();
    glGetBufferSubData(GL_COPY_WRITE_BUFFER, 0, BUFFER_SIZE, bytes);
    return verdict(3, bytes[UPLOADED_AT]);
}
