/* cc linked_event_refused.c -lepoxy -lX11 -lOpenCL
 * Waits on the host for an OpenCL event that was made from a GL fence. cl_khr_gl_event allows such
 * an event in every call that enqueues no command, so clWaitForEvents must succeed. It needs an X
 * display, and with Xvfb also __GLX_VENDOR_LIBRARY_NAME=nvidia. */
#include "context.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl_gl.h>
#include <epoxy/glx.h>

static cl_platform_id find_gpu(cl_device_id *device) {
    cl_platform_id platforms[8];
    cl_uint count = 0;
    cl_uint index = 0;
    clGetPlatformIDs(8, platforms, &count);
    while (index < count && clGetDeviceIDs(platforms[index], CL_DEVICE_TYPE_GPU, 1, device, NULL))
        index++;
    require(index < count, "finding an OpenCL GPU");
    return platforms[index];
}

int main(void) {
    int count = 0;
    Display *x = XOpenDisplay(NULL);
    require(x != NULL, "XOpenDisplay");
    GLXFBConfig *configs = glXChooseFBConfig(x, 0, (int[]){GLX_DRAWABLE_TYPE, GLX_PBUFFER_BIT, None}, &count);
    require(count > 0, "glXChooseFBConfig");
    GLXContext gl = glXCreateContextAttribsARB(x, configs[0], NULL, True, (int[]){GLX_CONTEXT_MAJOR_VERSION_ARB, 4, GLX_CONTEXT_MINOR_VERSION_ARB, 5, None});
    require(gl && glXMakeContextCurrent(x, None, None, gl), "a GLX context");

    cl_int status = 0;
    cl_device_id device = NULL;
    cl_platform_id platform = find_gpu(&device);
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)platform, CL_GL_CONTEXT_KHR, (cl_context_properties)gl, CL_GLX_DISPLAY_KHR, (cl_context_properties)x, 0};
    cl_context context = clCreateContext(properties, 1, &device, NULL, NULL, &status);
    require(!status, "clCreateContext");
    GLsync fence = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    glFlush();
    cl_event event = clCreateEventFromGLsyncKHR(context, fence, &status);
    require(!status, "clCreateEventFromGLsyncKHR");
    return verdict(CL_SUCCESS, clWaitForEvents(1, &event));
}
