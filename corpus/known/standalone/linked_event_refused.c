/* cc linked_event_refused.c -lepoxy -lX11 -lOpenCL
 * Waits on the host for an OpenCL event that was made from a GL fence. cl_khr_gl_event allows such
 * an event in every call that enqueues no command, so clWaitForEvents must succeed. */
#include "sharing.h"

int main(void) {
    cl_int status = 0;
    cl_context context = start_sharing(find_opencl_gpu());
    GLsync fence = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    glFlush();
    cl_event (*link)(cl_context, GLsync, cl_int *) = opencl_function("clCreateEventFromGLsyncKHR");
    cl_event event = link(context, fence, &status);
    require(!status, "clCreateEventFromGLsyncKHR");
    return verdict(CL_SUCCESS, clWaitForEvents(1, &event));
}
