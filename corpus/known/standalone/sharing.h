/* A GLX context, and an OpenCL context made from it. This needs an X display, and with Xvfb also
 * __GLX_VENDOR_LIBRARY_NAME=nvidia. */
#pragma once

#include "opencl.h"

#include <epoxy/glx.h>

/* The GL context is left current. */
static inline cl_context start_sharing(cl_device_id device) {
    int count = 0;
    Display *x = XOpenDisplay(NULL);
    require(x != NULL, "XOpenDisplay");
    GLXFBConfig *configs =
        glXChooseFBConfig(x, 0, (int[]){GLX_DRAWABLE_TYPE, GLX_PBUFFER_BIT, None}, &count);
    require(count > 0, "glXChooseFBConfig");
    GLXContext gl = glXCreateContextAttribsARB(
        x, configs[0], NULL, True,
        (int[]){GLX_CONTEXT_MAJOR_VERSION_ARB, 4, GLX_CONTEXT_MINOR_VERSION_ARB, 5, None});
    require(gl && glXMakeContextCurrent(x, None, None, gl), "a GLX context");

    cl_int status = 0;
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                                (cl_context_properties)platform,
                                                CL_GL_CONTEXT_KHR,
                                                (cl_context_properties)gl,
                                                CL_GLX_DISPLAY_KHR,
                                                (cl_context_properties)x,
                                                0};
    cl_context context = clCreateContext(properties, 1, &device, NULL, NULL, &status);
    require(!status, "clCreateContext");
    return context;
}
