/* cc upload_overtakes_cuda.c -lepoxy -ldl
 * CUDA sets a mapped buffer to 2 and unmaps it, and then GL uploads a 3. The stream's work
 * completes before graphics work issued after the unmap starts, so the byte must be 3. */
#include "cuda_calls.h"

#include <unistd.h>

static void hold_back(void *unused __attribute__((unused))) {
    usleep(50000);
}

int main(void) {
    const GLubyte three = 3;
    void *resource = NULL;
    enter_new_context(true);
    void *stream = start_cuda();
    CUDA("cuGraphicsGLRegisterBuffer", (void **, unsigned, unsigned), &resource, new_buffer(), 0);
    unsigned long long pointer = map(resource, stream);
    CUDA("cuLaunchHostFunc", (void *, void (*)(void *), void *), stream, hold_back, NULL);
    set_and_unmap(resource, stream, pointer, 2);
    glBufferSubData(GL_COPY_WRITE_BUFFER, 0, 1, &three);
    CUDA("cuStreamSynchronize", (void *), stream);
    return verdict(three, read_first_byte());
}
