/* cc upload_overtakes_gl.c -lepoxy
 * One context clears a buffer to 2 and then uploads a 3. Commands take effect in order, so the byte
 * must be 3. */
#include "context.h"

int main(void) {
    const GLubyte two = 2;
    const GLubyte three = 3;
    enter_new_context(true);
    new_buffer();
    glClearBufferSubData(GL_COPY_WRITE_BUFFER, GL_R8UI, 0, BUFFER_SIZE, GL_RED_INTEGER,
                         GL_UNSIGNED_BYTE, &two);
    glBufferSubData(GL_COPY_WRITE_BUFFER, 0, 1, &three);
    return verdict(three, read_first_byte());
}
