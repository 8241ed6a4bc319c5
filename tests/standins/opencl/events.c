/* Events made from fences, and syncs made from events. Whatever waits does so on the host. */
#include "tests/standins/opencl/standin.h"

#include <stdlib.h>

static Map marked[EVENT_RELEASE + 1][THROUGH_EGL + 1]; /* of retained events */
static Map syncs; /* from our GL and EGL syncs to their retained events */

void event_mark(cl_event event, EventKind kind, Route route) {
    LOCK_TO_END_OF_BLOCK;
    Map *map = &marked[kind][route];
    for (size_t i = map->count; i-- > 0;) {
        cl_uint references = 0;
        cl_event old = map->entries[i].key;
        below.clGetEventInfo(old, CL_EVENT_REFERENCE_COUNT, sizeof references, &references, NULL);
        if (references == 1)
            below.clReleaseEvent(map_take(map, old));
    }
    below.clRetainEvent(event);
    map_put(map, event, event);
}

static bool event_is(cl_event event, EventKind kind, Route route) {
    return map_get(&marked[kind][route], event);
}

cl_int events_admit(cl_uint wait_count, const cl_event *waits, unsigned routes) {
    if (!wait_count != !waits)
        return error_set(CL_INVALID_EVENT_WAIT_LIST, "the count and the wait list disagree");
    for (cl_uint i = 0; i < wait_count; i++)
        for (Route route = THROUGH_GL; route <= THROUGH_EGL; route++)
            if (!(routes >> route & 1U) && event_is(waits[i], EVENT_LINKED, route))
                return error_set(CL_INVALID_EVENT,
                                 "this command takes no event made from that fence");
    return CL_SUCCESS;
}

static cl_event new_linked_event(cl_context context, Route route, cl_int *status) {
    cl_event event = below.clCreateUserEvent(context, status);
    if (event) {
        below.clSetUserEventStatus(event, CL_COMPLETE);
        event_mark(event, EVENT_LINKED, route);
    }
    return event;
}

static cl_event from_gl_fence(cl_context context, cl_GLsync fence, cl_int *status) {
    if (poses_as("no-events"))
        return refuse_creation(status, CL_INVALID_OPERATION, "cl_khr_gl_event is not offered");
    if (!group_of_cl(context))
        return refuse_creation(status, CL_INVALID_CONTEXT, "the context was not made from GL's");
    if (!storage_await(group_of_cl(context), (GLsync)fence))
        return refuse_creation(status, CL_INVALID_GL_OBJECT, "the share group has no such fence");
    return new_linked_event(context, THROUGH_GL, status);
}

static cl_event from_egl_fence(cl_context context, CLeglSyncKHR fence, CLeglDisplayKHR display,
                               cl_int *status) {
    EGLAttrib type = 0;
    if (poses_as("no-events"))
        return refuse_creation(status, CL_INVALID_OPERATION, "cl_khr_egl_event is not offered");
    if (!group_of_cl(context))
        return refuse_creation(status, CL_INVALID_CONTEXT, "the context was not made from GL's");
    if (!REAL(eglGetSyncAttrib)(display, fence, EGL_SYNC_TYPE, &type) || type != EGL_SYNC_FENCE)
        return refuse_creation(status, CL_INVALID_EGL_OBJECT_KHR, "that is no EGL fence");
    REAL(eglClientWaitSync)(display, fence, 0, EGL_FOREVER);
    return new_linked_event(context, THROUGH_EGL, status);
}

static cl_int wait_for_events(cl_uint count, const cl_event *events) {
    cl_int status = below.clWaitForEvents(count, events);
    for (cl_uint i = 0; i < count && !status; i++)
        objects_deliver(events[i]);
    return status;
}

void events_install(cl_icd_dispatch *table) {
    table->clCreateEventFromGLsyncKHR = from_gl_fence;
    table->clCreateEventFromEGLSyncKHR = from_egl_fence;
    table->clWaitForEvents = wait_for_events;
}

static void *new_sync(cl_event event) {
    void *sync = malloc(1);
    below.clRetainEvent(event);
    map_put(&syncs, sync, event);
    return sync;
}

/* These two return false for a sync that is the driver's own. */
static bool await_sync(const void *sync) {
    cl_event event = map_get(&syncs, sync);
    return event && wait_for_events(1, &event) == CL_SUCCESS;
}

static bool delete_sync(void *sync) {
    cl_event event = map_take(&syncs, sync);
    if (!event)
        return false;
    below.clReleaseEvent(event);
    free(sync);
    return true;
}

static GLsync create_gl_sync(cl_context context, cl_event event, GLbitfield flags) {
    cl_context owner = NULL;
    below.clGetEventInfo(event, CL_EVENT_CONTEXT, sizeof(cl_context), &owner, NULL);
    if (!epoxy_has_gl_extension("GL_ARB_cl_event"))
        gl_refuse(GL_INVALID_OPERATION, "GL_ARB_cl_event is not offered");
    else if (flags || !owner || owner != context)
        gl_refuse(GL_INVALID_VALUE, "there are flags, or the event is not of that context");
    else if (!event_is(event, EVENT_RELEASE, THROUGH_GL))
        gl_refuse(GL_INVALID_OPERATION, "the event is not that of a release to GL");
    else if (group_of_cl(context) != group_of_gl(eglGetCurrentContext()))
        gl_refuse(GL_INVALID_OPERATION, "the context was made from another share group");
    else
        return new_sync(event);
    return NULL;
}

static void wait_gl(GLsync sync, GLbitfield flags, GLuint64 timeout) {
    if (!await_sync(sync))
        REAL(glWaitSync)(sync, flags, timeout);
}

static GLenum wait_gl_on_host(GLsync sync, GLbitfield flags, GLuint64 timeout) {
    return await_sync(sync) ? GL_CONDITION_SATISFIED : REAL(glClientWaitSync)(sync, flags, timeout);
}

static void delete_gl_sync(GLsync sync) {
    if (!delete_sync(sync))
        REAL(glDeleteSync)(sync);
}

static EGLSync create_egl_sync(EGLDisplay display, EGLenum type, const EGLAttrib *attributes) {
    if (type != EGL_SYNC_CL_EVENT)
        return REAL(eglCreateSync)(display, type, attributes);
    cl_event event = attributes && attributes[0] == EGL_CL_EVENT_HANDLE && attributes[2] == EGL_NONE
                         ? (cl_event)attributes[1]
                         : NULL;
    if (!poses_as("no-events") &&
        (event_is(event, EVENT_RELEASE, THROUGH_GL) || event_is(event, EVENT_RELEASE, THROUGH_EGL)))
        return new_sync(event);
    error_set(0, "no EGL sync is made from that event");
    /* With no event, the driver sets EGL_BAD_ATTRIBUTE. */
    return REAL(eglCreateSync)(display, type, NULL);
}

static EGLBoolean wait_egl(EGLDisplay display, EGLSync sync, EGLint flags) {
    return await_sync(sync) || REAL(eglWaitSync)(display, sync, flags);
}

static EGLint wait_egl_on_host(EGLDisplay display, EGLSync sync, EGLint flags, EGLTime timeout) {
    return await_sync(sync) ? EGL_CONDITION_SATISFIED
                            : REAL(eglClientWaitSync)(display, sync, flags, timeout);
}

static EGLBoolean destroy_egl_sync(EGLDisplay display, EGLSync sync) {
    return delete_sync(sync) || REAL(eglDestroySync)(display, sync);
}

__attribute__((constructor)) static void plant(void) {
    glCreateSyncFromCLeventARB = create_gl_sync;
    glWaitSync = wait_gl;
    glClientWaitSync = wait_gl_on_host;
    glDeleteSync = delete_gl_sync;
    eglCreateSync = create_egl_sync;
    eglWaitSync = wait_egl;
    eglClientWaitSync = wait_egl_on_host;
    eglDestroySync = destroy_egl_sync;
}
