/* cc linked_event_refused.c -lepoxy -lX11 -lOpenCL
 * Waits on the host for an OpenCL event that was made from a GL fence. cl_khr_gl_event allows such
 * an event in every call that enqueues no command, so clWaitForEvents must succeed. It needs an X
 * display, and with Xvfb also __GLX_VENDOR_LIBRARY_NAME=nvidia. */
#include "opencl.h"

#include <epoxy/glx.h>

int main(void) {
    int count = 0;
    Display *x = XOpenDisplay(NULL);
    require(x != NULL, "XOpenDisplay");
    GLXFBConfig *configs = glXChooseFBConfig(x, 0, (int[]){GLX_DRAWABLE_TYPE, GLX_PBUFFER_BIT, None}, &count);
    require(count > 0, "glXChooseFBConfig");
    GLXContext gl = glXCreateContextAttribsARB(x, configs[0], NULL, True, (int[]){GLX_CONTEXT_MAJOR_VERSION_ARB, 4, GLX_CONTEXT_MINOR_VERSION_ARB, 5, None});
    require(gl && glXMakeContextCurrent(x, None, None, gl), "a GLX context");

    cl_int status = 0;
    cl_device_id device = find_opencl_gpu();
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)platform, CL_GL_CONTEXT_KHR, (cl_context_properties)gl, CL_GLX_DISPLAY_KHR, (cl_context_properties)x, 0};
    cl_context context = clCreateContext(properties, 1, &device, NULL, NULL, &status);
    require(!status, "clCreateContext");
    GLsync fence = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    glFlush();
    cl_event (*link)(cl_context, GLsync, cl_int *) = opencl_function("clCreateEventFromGLsyncKHR");
 cl_event event = link(context, fence, &status);
    require(!status, "clCreateEventFromGLsyncKHR");
    return verdict(CL_SUCCESS, clWaitForEvents(1, &event));
}
