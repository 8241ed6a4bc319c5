/* Faults in cl-gl and cl-egl, for any driver that has them. Preload
 * build/tests/cl-sharing-faults.so, before the stand-in if there is one. */
#include "tests/faults/faults.h"

#include <epoxy/egl.h>
#include <epoxy/gl.h>

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl_egl.h>
#include <CL/cl_gl.h>
#include <stdatomic.h>

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
#define TRANSFER_PARAMETERS                                                                        \
    cl_command_queue queue, cl_uint count, const cl_mem *objects, cl_uint wait_count,              \
        const cl_event *waits, cl_event *event
#define OBJECTS queue, count, objects
#define WAITS wait_count, waits, event

typedef cl_int Transfer(TRANSFER_PARAMETERS);

static Transfer *acquire_egl, *release_egl;
/* Retained, so that no other event gets its address. */
static _Atomic(cl_event) last_release;

static bool is_writable(cl_mem object) {
    cl_mem_flags flags = 0;
    REAL(clGetMemObjectInfo)(object, CL_MEM_FLAGS, sizeof flags, &flags, NULL);
    return !(flags & CL_MEM_READ_ONLY);
}

/* Zeroes the first texel, or the first bytes, after an event. */
static cl_int spoil(cl_command_queue queue, cl_mem object, cl_event after, cl_event *event) {
    static const cl_uint zeros[4];
    static const size_t origin[] = {0, 0, 0};
    static const size_t texel[] = {1, 1, 1};
    cl_mem_object_type type = 0;
    size_t size = 0;
    REAL(clGetMemObjectInfo)(object, CL_MEM_TYPE, sizeof type, &type, NULL);
    REAL(clGetMemObjectInfo)(object, CL_MEM_SIZE, sizeof size, &size, NULL);
    cl_int status =
        type != CL_MEM_OBJECT_BUFFER
            ? REAL(clEnqueueFillImage)(queue, object, zeros, origin, texel, 1, &after, event)
            : REAL(clEnqueueFillBuffer)(queue, object, zeros, 1, 0, size < 8 ? size : 8, 1, &after,
                                        event);
    REAL(clReleaseEvent)(after);
    return status;
}

static cl_int acquire_badly(const char *fault, Transfer *acquire, TRANSFER_PARAMETERS) {
    if (!fault_is(fault) || !is_writable(*objects))
        return acquire(OBJECTS, WAITS);
    cl_event acquired = NULL;
    cl_int status = acquire(OBJECTS, wait_count, waits, &acquired);
    return status ? status : spoil(queue, *objects, acquired, event);
}

/* Only a release may take its wait list and give its event, so there are two. */
static cl_int release_badly(const char *fault, Transfer *acquire, Transfer *release,
                            TRANSFER_PARAMETERS) {
    if (!fault_is(fault) || !is_writable(*objects))
        return release(OBJECTS, WAITS);
    cl_event released = NULL;
    cl_event acquired = NULL;
    cl_event spoiled = NULL;
    release(OBJECTS, wait_count, waits, &released);
    acquire(OBJECTS, 1, &released, &acquired);
    spoil(queue, *objects, acquired, &spoiled);
    cl_int status = release(OBJECTS, 1, &spoiled, event);
    REAL(clReleaseEvent)(released);
    REAL(clReleaseEvent)(spoiled);
    return status;
}

cl_int clEnqueueAcquireGLObjects(TRANSFER_PARAMETERS) {
    return acquire_badly("cl-gl-bad-acquire", REAL(clEnqueueAcquireGLObjects), OBJECTS, WAITS);
}

cl_int clEnqueueReleaseGLObjects(TRANSFER_PARAMETERS) {
    cl_int status = release_badly("cl-gl-bad-release", REAL(clEnqueueAcquireGLObjects),
                                  REAL(clEnqueueReleaseGLObjects), OBJECTS, WAITS);
    if (status == CL_SUCCESS && event && fault_is("cl-gl-early-wait")) {
        REAL(clRetainEvent)(*event);
        cl_event earlier = atomic_exchange(&last_release, *event);
        if (earlier)
            REAL(clReleaseEvent)(earlier);
    }
    return status;
}

static cl_int acquire_image(TRANSFER_PARAMETERS) {
    return acquire_badly("cl-egl-bad-acquire", acquire_egl, OBJECTS, WAITS);
}

static cl_int release_image(TRANSFER_PARAMETERS) {
    return release_badly("cl-egl-bad-release", acquire_egl, release_egl, OBJECTS, WAITS);
}

void *clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char *name) {
    void *real = REAL(clGetExtensionFunctionAddressForPlatform)(platform, name);
    if (real && strcmp(name, "clEnqueueAcquireEGLObjectsKHR") == 0) {
        acquire_egl = (Transfer *)real;
        return (void *)acquire_image;
    }
    if (real && strcmp(name, "clEnqueueReleaseEGLObjectsKHR") == 0) {
        release_egl = (Transfer *)real;
        return (void *)release_image;
    }
    return real;
}

cl_int clGetGLObjectInfo(cl_mem object, cl_gl_object_type *type, cl_GLuint *name) {
    cl_int status = REAL(clGetGLObjectInfo)(object, type, name);
    if (name && fault_is("cl-gl-wrong-name"))
        ++*name;
    return status;
}

cl_int clWaitForEvents(cl_uint count, const cl_event *events) {
    return count == 1 && *events == last_release ? CL_SUCCESS
                                                 : REAL(clWaitForEvents)(count, events);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

/* These two give a sync that signals without the event. */
static GLsync unlinked_gl_sync(cl_context context __attribute__((unused)),
                               cl_event event __attribute__((unused)), GLbitfield flags) {
    GLsync fence = glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, flags);
    glFlush();
    return fence;
}

static EGLSync unlinked_egl_sync(EGLDisplay display, EGLenum type, const EGLAttrib *attributes) {
    PFNEGLCREATESYNCPROC create = (PFNEGLCREATESYNCPROC)eglGetProcAddress("eglCreateSync");
    if (type != EGL_SYNC_CL_EVENT)
        return create(display, type, attributes);
    EGLSync fence = create(display, EGL_SYNC_FENCE, NULL);
    glFlush();
    return fence;
}

__attribute__((constructor)) static void plant(void) {
    if (fault_is("gl-sync-ignores-event"))
        glCreateSyncFromCLeventARB = unlinked_gl_sync;
    if (fault_is("egl-sync-ignores-event"))
        eglCreateSync = unlinked_egl_sync;
}
