/* cc upload_overtakes_opencl.c -lepoxy -lX11 -lOpenCL
 * Behind other work, OpenCL fills a buffer with 2s and releases it. GL waits for the release and
 * then uploads a 3 to its first byte, which must hold that. */
#include "sharing.h"

enum { BALLAST_SIZE = 1 << 30, BALLAST_FILLS = 20 };

int main(void) {
    cl_event released = NULL;
    const GLubyte two = 2;
    const GLubyte three = 3;
    cl_int status = 0;
    cl_device_id gpu = find_opencl_gpu();
    cl_context context = start_sharing(gpu);
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, gpu, NULL, &status);
    GLuint buffer = new_buffer();
    cl_mem shared = clCreateFromGLBuffer(context, CL_MEM_READ_WRITE, buffer, &status);
    require(!status, "clCreateFromGLBuffer");
    cl_mem ballast = clCreateBuffer(context, CL_MEM_READ_WRITE, BALLAST_SIZE, NULL, &status);
    clEnqueueAcquireGLObjects(queue, 1, &shared, 0, NULL, NULL);
    for (int i = 0; i < BALLAST_FILLS; i++)
        clEnqueueFillBuffer(queue, ballast, &two, 1, 0, BALLAST_SIZE, 0, NULL, NULL);
    clEnqueueFillBuffer(queue, shared, &two, 1, 0, BUFFER_SIZE, 0, NULL, NULL);
    require(!clEnqueueReleaseGLObjects(queue, 1, &shared, 0, NULL, &released) && !clFlush(queue),
            "the release");
    glWaitSync(glCreateSyncFromCLeventARB(context, released, 0), 0, GL_TIMEOUT_IGNORED);
    glBindBuffer(GL_COPY_WRITE_BUFFER, buffer);
    glBufferSubData(GL_COPY_WRITE_BUFFER, 0, 1, &three);
    clFinish(queue);
    return verdict(three, read_first_byte());
}
