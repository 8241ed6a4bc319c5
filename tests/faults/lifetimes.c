/* Drivers that mishandle the end of an object's storage. Preload build/tests/lifetime-faults.so. */
#include "tests/faults/faults.h"

#include <epoxy/egl.h>
#include <epoxy/gl.h>

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

/* As if its memory had gone to another buffer, whatever commands are still to use it. */
static void overwrite(cl_mem buffer) {
    cl_context context = NULL;
    cl_device_id device = NULL;
    size_t size = 0;
    REAL(clGetMemObjectInfo)(buffer, CL_MEM_CONTEXT, sizeof(cl_context), &context, NULL);
    REAL(clGetMemObjectInfo)(buffer, CL_MEM_SIZE, sizeof size, &size, NULL);
    REAL(clGetContextInfo)(context, CL_CONTEXT_DEVICES, sizeof(cl_device_id), &device, NULL);
    cl_command_queue queue = REAL(clCreateCommandQueue)(context, device, 0, NULL);
    REAL(clEnqueueFillBuffer)(queue, buffer, "", 1, 0, size, 0, NULL, NULL);
    REAL(clFinish)(queue);
    REAL(clReleaseCommandQueue)(queue);
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
cl_int clReleaseMemObject(cl_mem object) {
    cl_mem_object_type type = 0;
    REAL(clGetMemObjectInfo)(object, CL_MEM_TYPE, sizeof type, &type, NULL);
    if (type == CL_MEM_OBJECT_BUFFER && fault_is("release-frees-at-once"))
        overwrite(object);
    return REAL(clReleaseMemObject)(object);
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
cl_int clSetUserEventStatus(cl_event event, cl_int status) {
    return REAL(clSetUserEventStatus)(event, fault_is("failure-completes") ? CL_COMPLETE : status);
}

static PFNGLDRAWARRAYSPROC draw_arrays;
static EGLContext first_drawer;

/* As if a program worked only in the context that first used it. */
static void draw_in_one_context(GLenum mode, GLint first, GLsizei count) {
    if (!first_drawer) {
        first_drawer = eglGetCurrentContext();
        draw_arrays = (PFNGLDRAWARRAYSPROC)eglGetProcAddress("glDrawArrays");
    }
    if (eglGetCurrentContext() == first_drawer)
        draw_arrays(mode, first, count);
}

static void keep_old_storage(GLenum binding, GLsizeiptr size, const void *bytes, GLenum usage) {
    GLint64 name = 0;
    GLint64 old = 0;
    glGetBufferParameteri64v(binding, GL_BUFFER_SIZE, &old);
    glGetInteger64v(GL_COPY_WRITE_BUFFER_BINDING, &name);
    if (old != size)
        glNamedBufferData((GLuint)name, size, bytes, usage);
}

__attribute__((constructor)) static void plant(void) {
    if (fault_is("same-size-is-ignored"))
        glBufferData = keep_old_storage;
    if (fault_is("first-context-is-remembered"))
        glDrawArrays = draw_in_one_context;
}
