/* The OpenCL contexts that are made from GL's share groups. */
#include "base/memory.h"
#include "driver/cl/sharing.h"

#include <stdlib.h>

/* On a GPU each takes hundreds of megabytes and a tenth of a second to make. Most programs need one
 * of half a dozen. */
enum { MAX_KEPT = 8 };

/* The list starts with the one that was used last. */
typedef struct ClGlContext {
    const void *group;
    size_t index;
    ClContext context;
    struct ClGlContext *next;
} ClGlContext;

static ClContext *find_partner(ClDevice *cl, const void *group, size_t index) {
    ClGlContext **link = &cl->gl_contexts;
    while (*link && ((*link)->group != group || (*link)->index != index))
        link = &(*link)->next;
    ClGlContext *made = *link ? *link : memory_copy(&(ClGlContext){group, index}, sizeof *made);
    *link = made->next;
    made->next = cl->gl_contexts;
    cl->gl_contexts = made;
    return &made->context;
}

ClContext *cl_context_from_gl(Device *device, const GlContext *gl, size_t index) {
    ClDevice *cl = device->cl;
    ClContext *context = find_partner(cl, gl->group, index);
    if (context->handle || device->dispatch->failed)
        return context;
    GlNative native = gl_native(gl);
    cl_context_properties properties[] = {
        CL_GL_CONTEXT_KHR,
        (cl_context_properties)native.context,
        native.platform == PLATFORM_GLX ? CL_GLX_DISPLAY_KHR : CL_EGL_DISPLAY_KHR,
        (cl_context_properties)native.display,
        CL_CONTEXT_PLATFORM,
        (cl_context_properties)cl->platform,
        0,
    };
    cl_int status = 0;
    context->handle =
        call_clCreateContext(device->dispatch, properties, 1, &cl->handle, NULL, NULL, &status);
    return context;
}

static void release_queues(Dispatch *dispatch, const cl_command_queue *queues, size_t size) {
    for (size_t i = 0; i < size / sizeof(cl_command_queue); i++)
        if (queues[i])
            call_clReleaseCommandQueue(dispatch, queues[i]);
}

static void release_context(Dispatch *dispatch, const ClContext *context) {
    const ClKernel *kernels = (const ClKernel *)context->kernels;
    release_queues(dispatch, (const cl_command_queue *)context->queues, sizeof context->queues);
    release_queues(dispatch, (const cl_command_queue *)context->out_of_order,
                   sizeof context->out_of_order);
    release_queues(dispatch, context->helpers, sizeof context->helpers);
    for (size_t i = 0; i < sizeof context->kernels / sizeof(ClKernel); i++)
        if (kernels[i].handle)
            call_clReleaseKernel(dispatch, kernels[i].handle);
    for (size_t i = 0; i < KERNELS_COUNT; i++)
        if (context->programs[i])
            call_clReleaseProgram(dispatch, context->programs[i]);
    if (context->handle)
        call_clReleaseContext(dispatch, context->handle);
}

void cl_trim_gl_contexts(Device *device) {
    ClGlContext **link = &device->cl->gl_contexts;
    for (size_t kept = 0; *link && kept < MAX_KEPT; kept++)
        link = &(*link)->next;
    while (*link) {
        ClGlContext *made = *link;
        if (made->context.users) {
            link = &made->next;
            continue;
        }
        *link = made->next;
        release_context(device->dispatch, &made->context);
        free(made);
    }
}
