/* Makes PoCL share buffers with GLX contexts only, as NVIDIA's OpenCL does. No data ever passes, so
 * a campaign that reaches the bridge has a finding. Preload build/tests/glx-only.so. */
#include "tests/faults/faults.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl_gl.h>
#include <epoxy/gl.h>

enum { MAX_NAMES = 4096 };

static cl_mem buffers[MAX_NAMES]; /* by GL's name */

cl_context clCreateContext(const cl_context_properties *properties, cl_uint num_devices,
                           const cl_device_id *devices,
                           void(CL_CALLBACK *pfn_notify)(const char *, const void *, size_t,
                                                         void *),
                           void *user_data, cl_int *errcode_ret) {
    cl_context_properties plain[] = {CL_CONTEXT_PLATFORM, 0, 0};
    for (; *properties; properties += 2) {
        if (*properties == CL_EGL_DISPLAY_KHR) {
            *errcode_ret = CL_INVALID_OPERATION;
            return NULL;
        }
        if (*properties == CL_CONTEXT_PLATFORM)
            plain[1] = properties[1];
    }
    return REAL(clCreateContext)(plain, num_devices, devices, pfn_notify, user_data, errcode_ret);
}

cl_mem clCreateFromGLBuffer(cl_context context, cl_mem_flags flags, cl_GLuint bufobj,
                            cl_int *errcode_ret) {
    GLint size = 0;
    glBindBuffer(GL_COPY_READ_BUFFER, bufobj);
    glGetBufferParameteriv(GL_COPY_READ_BUFFER, GL_BUFFER_SIZE, &size);
    cl_mem buffer = REAL(clCreateBuffer)(context, flags, (size_t)size, NULL, errcode_ret);
    for (size_t name = 0; name < MAX_NAMES; name++)
        if (name == bufobj || buffers[name] == buffer)
            buffers[name] = name == bufobj ? buffer : NULL;
    return buffer;
}

cl_int clGetGLObjectInfo(cl_mem memobj, cl_gl_object_type *gl_object_type,
                         cl_GLuint *gl_object_name) {
    *gl_object_type = CL_GL_OBJECT_BUFFER;
    for (*gl_object_name = 0; *gl_object_name < MAX_NAMES; ++*gl_object_name)
        if (buffers[*gl_object_name] == memobj)
            return CL_SUCCESS;
    return CL_INVALID_GL_OBJECT;
}

#define UNUSED __attribute__((unused))

cl_mem clCreateFromGLTexture(cl_context context UNUSED, cl_mem_flags flags UNUSED,
                             cl_GLenum target UNUSED, cl_GLint miplevel UNUSED,
                             cl_GLuint texture UNUSED, cl_int *errcode_ret) {
    *errcode_ret = CL_INVALID_IMAGE_FORMAT_DESCRIPTOR;
    return NULL;
}

cl_int clEnqueueAcquireGLObjects(cl_command_queue command_queue, cl_uint num_objects UNUSED,
                                 const cl_mem *mem_objects UNUSED, cl_uint num_events_in_wait_list,
                                 const cl_event *event_wait_list, cl_event *event) {
    return REAL(clEnqueueMarkerWithWaitList)(command_queue, num_events_in_wait_list,
                                             event_wait_list, event);
}

cl_int clEnqueueReleaseGLObjects(cl_command_queue command_queue, cl_uint num_objects,
                                 const cl_mem *mem_objects, cl_uint num_events_in_wait_list,
                                 const cl_event *event_wait_list, cl_event *event) {
    return clEnqueueAcquireGLObjects(command_queue, num_objects, mem_objects,
                                     num_events_in_wait_list, event_wait_list, event);
}
