/* cc read_misses_opencl.c -lepoxy -lX11 -lOpenCL
 * A shader writes a buffer. OpenCL acquires it, GL packs other pixels, and OpenCL fills it with 2s,
 * releases it and finishes. GL binds it and reads it, and must see the 2s. */
#include "sharing.h"
#include "storage.h"

int main(void) {
    const GLubyte two = 2;
    cl_int status = 0;
    cl_device_id gpu = find_opencl_gpu();
    cl_context context = start_sharing(gpu);
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, gpu, NULL, &status);
    GLuint buffer = new_buffer();
    cl_mem shared = clCreateFromGLBuffer(context, CL_MEM_READ_WRITE, buffer, &status);
    require(!status, "clCreateFromGLBuffer");
    write_from_a_shader(buffer);
    require(!clEnqueueAcquireGLObjects(queue, 1, &shared, 0, NULL, NULL) && !clFinish(queue),
            "the acquire");
    pack_a_texture();
    clEnqueueFillBuffer(queue, shared, &two, 1, 0, BUFFER_SIZE, 0, NULL, NULL);
    require(!clEnqueueReleaseGLObjects(queue, 1, &shared, 0, NULL, NULL) && !clFinish(queue),
            "the release");
    glBindBuffer(GL_COPY_WRITE_BUFFER, buffer);
    return verdict(two, read_first_byte());
}
