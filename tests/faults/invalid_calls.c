/* Faults in how a driver treats invalid calls. Preload build/tests/invalid-call-faults.so. */
#include "tests/faults/faults.h"

#include <epoxy/gl.h>
#include <stdatomic.h>
#include <sys/stat.h>
#include <unistd.h>

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem source, cl_mem target, size_t from,
                           size_t to, size_t size, cl_uint wait_count, const cl_event *waits,
                           cl_event *event) {
    cl_int status =
        REAL(clEnqueueCopyBuffer)(queue, source, target, from, to, size, wait_count, waits, event);
    if (status == CL_MEM_COPY_OVERLAP && fault_is("overlap-has-wrong-code"))
        return CL_INVALID_VALUE;
    /* It copies what fits, and only then finds the range too long. */
    if (status == CL_INVALID_VALUE && size > 1 && fault_is("refused-copy-writes"))
        REAL(clEnqueueCopyBuffer)(queue, source, target, from, to, size - 1, 0, NULL, NULL);
    return status;
}

void *clEnqueueMapImage(cl_command_queue queue, cl_mem image, cl_bool blocks, cl_map_flags flags,
                        const size_t *origin, const size_t *region, size_t *row_pitch,
                        size_t *slice_pitch, cl_uint wait_count, const cl_event *waits,
                        cl_event *event, cl_int *status) {
    size_t width = 0;
    REAL(clGetImageInfo)(image, CL_IMAGE_WIDTH, sizeof width, &width, NULL);
    const size_t inside[] = {origin[0] - (origin[0] + region[0] == width + 1 && origin[0] &&
                                          fault_is("map-passes-the-edge")),
                             origin[1], origin[2]};
    return REAL(clEnqueueMapImage)(queue, image, blocks, flags, inside, region, row_pitch,
                                   slice_pitch, wait_count, waits, event, status);
}

static atomic_bool is_ruined;

/* Dies outside the driver, as a damaged heap would make it: when the worker comes to report. */
ssize_t write(int descriptor, const void *bytes, size_t size) {
    if (is_ruined && size == 1)
        abort();
    return REAL(write)(descriptor, bytes, size);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

static void lenient_upload(GLenum binding, GLintptr offset, GLsizeiptr size, const void *bytes) {
    GLint64 name = 0;
    GLint64 limit = 0;
    glGetBufferParameteri64v(binding, GL_BUFFER_SIZE, &limit);
    glGetInteger64v(GL_COPY_WRITE_BUFFER_BINDING, &name);
    /* Only the first such process, which leaves the folder. */
    if (offset + size == limit + 1 && fault_is("upload-ruins-the-heap") &&
        mkdir("ruined", 0777) == 0)
        is_ruined = true;
    glNamedBufferSubData((GLuint)name, offset, size - (offset + size == limit + 1), bytes);
}

__attribute__((constructor)) static void plant(void) {
    if (fault_is("upload-passes-the-end") || fault_is("upload-ruins-the-heap"))
        glBufferSubData = lenient_upload;
}
