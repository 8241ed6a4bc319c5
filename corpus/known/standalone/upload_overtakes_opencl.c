/* cc upload_overtakes_opencl.c -lepoxy -lX11 -lOpenCL
 * Behind other work, OpenCL fills a buffer with 2s and releases it. GL waits for the release and
 * then uploads 3s, so the buffer must hold those. */
#include "sharing.h"

#include <string.h>

enum { BALLAST_SIZE = 1 << 30, BALLAST_FILLS = 20 };

int main(void) {
    GLubyte threes[BUFFER_SIZE];
    cl_event released = NULL;
    const GLubyte two = 2;
    cl_int status = 0;
    cl_device_id gpu = find_opencl_gpu();
    cl_context context = start_sharing(gpu);
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, gpu, NULL, &status);
    GLuint buffer = new_buffer();
    cl_mem shared = clCreateFromGLBuffer(context, CL_MEM_READ_WRITE, buffer, &status);
    require(!status, "clCreateFromGLBuffer");
    cl_mem ballast = clCreateBuffer(context, CL_MEM_READ_WRITE, BALLAST_SIZE, NULL, &status);
    memset(threes, 3, sizeof threes);
    clEnqueueAcquireGLObjects(queue, 1, &shared, 0, NULL, NULL);
    for (int i = 0; i < BALLAST_FILLS; i++)
        clEnqueueFillBuffer(queue, ballast, &two, 1, 0, BALLAST_SIZE, 0, NULL, NULL);
    clEnqueueFillBuffer(queue, shared, &two, 1, 0, BUFFER_SIZE, 0, NULL, NULL);
    require(!clEnqueueReleaseGLObjects(queue, 1, &shared, 0, NULL, &released) && !clFlush(queue),
            "the release");
    glWaitSync(glCreateSyncFromCLeventARB(context, released, 0), 0, GL_TIMEOUT_IGNORED);
    glBindBuffer(GL_COPY_WRITE_BUFFER, buffer);
    glBufferSubData(GL_COPY_WRITE_BUFFER, 0, BUFFER_SIZE, threes);
    clFinish(queue);
    return verdict(3, read_first_byte());
}
