/* The plain loop of cl-host. */
#include "driver/baseline/loops.h"
#include "driver/cl/state.h"
#include "driver/device/library.h"
#include "driver/gl/state.h"

#include <stdlib.h>

static cl_kernel build_kernel(cl_context context, cl_mem *buffer) {
    const char *source = "kernel void add(global uint *halves) {\n"
                         "    size_t i = get_global_id(0);\n"
                         "    halves[i] = halves[get_global_size(0) + i] + 1;\n"
                         "}\n";
    cl_program program = DIRECT(clCreateProgramWithSource)(context, 1, &source, NULL, NULL);
    DIRECT(clBuildProgram)(program, 0, NULL, NULL, NULL, NULL);
    cl_kernel kernel = DIRECT(clCreateKernel)(program, "add", NULL);
    DIRECT(clSetKernelArg)(kernel, 0, sizeof(cl_mem), buffer);
    return kernel;
}

static uint32_t *new_mapped_buffer(GLsizeiptr size) {
    GLbitfield access =
        GL_MAP_READ_BIT | GL_MAP_WRITE_BIT | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;
    GLuint name = 0;
    void *zeros = memory_zeroed(1, size);
    glGenBuffers(1, &name);
    glBindBuffer(GL_COPY_WRITE_BUFFER, name);
    (epoxy_is_desktop_gl() ? glBufferStorage : glBufferStorageEXT)(GL_COPY_WRITE_BUFFER, size,
                                                                   zeros, access);
    free(zeros);
    return glMapBufferRange(GL_COPY_WRITE_BUFFER, 0, size, access);
}

static cl_int map(cl_command_queue queue, cl_mem buffer, size_t size) {
    cl_int status = 0;
    DIRECT(clEnqueueMapBuffer)
    (queue, buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, size, 0, NULL, NULL, &status);
    return status;
}

bool plain_cl_host(Device *device, PlainLoop loop, PlainTurn *turn, PlainResult *result,
                   Error *error) {
    size_t size = 2 * (size_t)loop.size;
    size_t items = loop.size / sizeof(cl_uint);
    ClContext *context = cl_context_at(device, 0);
    cl_command_queue queue = cl_queue_at(device, context, 0);
    uint32_t *hosted = new_mapped_buffer((GLsizeiptr)size);
    cl_mem buffer =
        DIRECT(clCreateBuffer)(context->handle, CL_MEM_USE_HOST_PTR, size, hosted, NULL);
    cl_kernel kernel = build_kernel(context->handle, &buffer);
    cl_int status = map(queue, buffer, size);
    for (bool goes_on = true; goes_on && !status; goes_on = turn(), result->trips++) {
        glCopyBufferSubData(GL_COPY_WRITE_BUFFER, GL_COPY_WRITE_BUFFER, 0, loop.size, loop.size);
        glFinish();
        status = DIRECT(clEnqueueUnmapMemObject)(queue, buffer, hosted, 0, NULL, NULL);
        status = status
                     ?: DIRECT(clEnqueueNDRangeKernel)(queue, kernel, 1, NULL, &items, NULL, 0,
                                                       NULL, NULL);
        status = status ?: map(queue, buffer, size);
    }
    if (status)
        return error_set(error, 0, "the plain loop got %s", cl_error(NULL, status));
    result->element = *hosted;
    return true;
}
