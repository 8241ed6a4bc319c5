/* Misuses the stand-in of cuda_egl_syncs.c, which is preloaded, and exits 1 if it lets that pass.
 */
#include "corpus/known/standalone/context.h"

#include <dlfcn.h>

static int accepted;

static void expect_refusal(bool refused, const char *misuse) {
    printf("%s: %s\n", misuse, refused ? "refused" : "ACCEPTED");
    accepted += !refused;
}

/* The preloaded definition, where there is one. */
#define CALL(name, types, ...)                                                                     \
    ((int(*) types)dlsym(RTLD_DEFAULT, name))(__VA_ARGS__) // NOLINT(bugprone-macro-parentheses)

int main(void) {
    void *context = NULL;
    void *stream = NULL;
    void *event = NULL;
    void *linked = NULL;
    enter_new_context(true);
    require(dlopen("libcuda.so.1", RTLD_NOW | RTLD_GLOBAL) && !CALL("cuInit", (unsigned), 0) &&
                !CALL("cuDevicePrimaryCtxRetain", (void **, int), &context, 0) &&
                !CALL("cuCtxSetCurrent", (void *), context) &&
                !CALL("cuStreamCreate", (void **, unsigned), &stream, 1) &&
                !CALL("cuEventCreate", (void **, unsigned), &event, 0),
            "starting CUDA");
    const EGLAttrib attributes[] = {EGL_CUDA_EVENT_HANDLE_NV, (EGLAttrib)&event, EGL_NONE};
    expect_refusal(!eglCreateSync(display, EGL_SYNC_CUDA_EVENT_NV, attributes),
                   "a sync from an event that was never recorded");
    require(!CALL("cuEventRecord", (void *, void *), event, stream), "cuEventRecord");
    expect_refusal(!eglCreateSync(display, EGL_SYNC_CUDA_EVENT_NV, NULL), "a sync from no event");
    EGLSync sync = eglCreateSync(display, EGL_SYNC_CUDA_EVENT_NV, attributes);
    require(sync && eglWaitSync(display, sync, 0), "a sync from an event");
    expect_refusal(!eglWaitSync(display, sync, 1), "a device wait with flags");
    expect_refusal(CALL("cuEventDestroy_v2", (void *), event),
                   "destroying an event before its sync");
    expect_refusal(CALL("cuEventCreateFromEGLSync", (void **, void *, unsigned), &linked, sync, 0),
                   "an event from a sync that is no fence");
    EGLSync fence = eglCreateSync(display, EGL_SYNC_FENCE, NULL);
    glFlush();
    require(!CALL("cuEventCreateFromEGLSync", (void **, void *, unsigned), &linked, fence, 0),
            "an event from a fence");
    expect_refusal(CALL("cuEventRecord", (void *, void *), linked, stream),
                   "recording an event that was made from a fence");
    eglDestroySync(display, fence);
    expect_refusal(CALL("cuStreamWaitEvent", (void *, void *, unsigned), stream, linked, 0),
                   "waiting for an event whose fence has been destroyed");
    return accepted != 0;
}
