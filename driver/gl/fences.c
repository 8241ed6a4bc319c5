/* GL, EGL and native fences: signalling, waiting and draining. */
#include "base/memory.h"
#include "driver/device/startup.h"
#include "driver/dispatch/script.h"
#include "driver/gl/state.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* An hour. The watchdog detects hangs, and drivers may overflow on the largest time-out. */
#define WAIT_NANOSECONDS ((GLuint64)3600 * 1000 * 1000 * 1000)

static void delete_fence(Lane *lane, GlFence *fence) {
    if (fence->gl)
        call_glDeleteSync(lane->dispatch, fence->gl);
    if (fence->egl)
        call_eglDestroySync(lane->dispatch, gl_lane_display(lane), fence->egl);
    *fence = (GlFence){0};
}

static void delete_in_own_group(Lane *lane, GlFence *fences, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (fences[i].gl)
            gl_enter(lane, fences[i].timeline);
        delete_fence(lane, &fences[i]);
    }
}

void gl_delete_fences(Lane *lane) {
    GlLane *gl = lane->gl;
    delete_in_own_group(lane, gl->fences, lane->program->sync_count);
    for (size_t i = 0; i < lane->program->timeline_count; i++) {
        delete_in_own_group(lane, gl->replaced[i].items, gl->replaced[i].count);
        free(gl->replaced[i].items);
        memset(&gl->replaced[i], 0, sizeof gl->replaced[i]);
    }
}

/* LIFE-2 covers a wait that has begun. Nothing orders another context's glWaitSync before this
 * one's glDeleteSync, if that context stays current on its own thread and so is not flushed. */
static bool may_have_unbegun_wait(const Lane *lane, const GlFence *fence, uint8_t deleter) {
    return plan_is_threaded(lane->plan) && fence->waiters & ~(1U << deleter);
}

void gl_signal(Lane *lane, const Operation *operation) {
    const Step *step = &operation->step;
    const Timeline *timelines = lane->program->timelines;
    GlLane *gl = lane->gl;
    GlFence old = gl->fences[step->sync];
    gl_enter(lane, step->timeline);
    /* Only its own share group can delete a GL fence. A CUDA event that was made from an EGL fence
     * is of no more use once that is destroyed (CUEGL-3). */
    if ((old.gl && timelines[old.timeline].context != timelines[step->timeline].context) ||
        may_have_unbegun_wait(lane, &old, step->timeline) ||
        (old.egl && bridge_set_has(gl->bridges, BRIDGE_CUDA_EGL))) {
        LIST_ADD(gl->replaced[step->timeline], old);
    } else {
        delete_fence(lane, &old);
    }
    GlFence *fence = &gl->fences[step->sync];
    *fence = (GlFence){.timeline = step->timeline};
    if (step->action == GL_SIGNAL)
        fence->gl = call_glFenceSync(lane->dispatch, GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    else
        fence->egl = call_eglCreateSync(
            lane->dispatch, gl_lane_display(lane),
            step->action == GL_SIGNAL_NATIVE ? EGL_SYNC_NATIVE_FENCE_ANDROID : EGL_SYNC_FENCE,
            NULL);
}

void gl_wait_on_host(Dispatch *dispatch, GLsync fence, bool flush) {
    GLenum result = call_glClientWaitSync(dispatch, fence, flush ? GL_SYNC_FLUSH_COMMANDS_BIT : 0,
                                          WAIT_NANOSECONDS);
    if (result != GL_ALREADY_SIGNALED && result != GL_CONDITION_SATISFIED)
        dispatch_fail(dispatch, "glClientWaitSync",
                      result == GL_TIMEOUT_EXPIRED ? "GL_TIMEOUT_EXPIRED" : "GL_WAIT_FAILED", NULL);
}

static void wait_on_host_egl(Dispatch *dispatch, EGLDisplay display, EGLSync fence, bool flush) {
    if (call_eglClientWaitSync(dispatch, display, fence, flush ? EGL_SYNC_FLUSH_COMMANDS_BIT : 0,
                               EGL_FOREVER) != EGL_CONDITION_SATISFIED)
        dispatch_fail(dispatch, "eglClientWaitSync", "EGL_TIMEOUT_EXPIRED", NULL);
}

void gl_wait_for_egl_sync(Dispatch *dispatch, EGLDisplay display, EGLSync sync, bool on_host) {
    if (on_host)
        wait_on_host_egl(dispatch, display, sync, false);
    else
        call_eglWaitSync(dispatch, display, sync, 0);
}

void gl_drop_egl_sync(Dispatch *dispatch, EGLDisplay display, EGLSync sync) {
    dispatch_begin_clean_up(dispatch);
    if (sync)
        call_eglDestroySync(dispatch, display, sync);
    dispatch_end_clean_up(dispatch);
}

void gl_wait(Lane *lane, const Operation *operation) {
    const Step *step = &operation->step;
    Dispatch *dispatch = lane->dispatch;
    EGLDisplay display = gl_lane_display(lane);
    GlFence *fence = &lane->gl->fences[step->sync];
    fence->waiters |= (uint32_t)(step->action == GL_WAIT_DEVICE) << step->timeline;
    bool flushes = action_has(step->action, TRAIT_FLUSHES);
    gl_enter(lane, step->timeline);
    if (step->action == GL_WAIT_DEVICE)
        call_glWaitSync(dispatch, fence->gl, 0, GL_TIMEOUT_IGNORED);
    else if (step->action == GL_WAIT_EGL_DEVICE)
        call_eglWaitSync(dispatch, display, fence->egl, 0);
    else if (fence->gl)
        gl_wait_on_host(dispatch, fence->gl, flushes);
    else
        wait_on_host_egl(dispatch, display, fence->egl, flushes);
}

static void poll_fence(Dispatch *dispatch, int descriptor) {
    struct pollfd fence = {descriptor, POLLIN};
    if (dispatch->script)
        script_line(dispatch, "poll_fence($n);", descriptor);
    else if (TEMP_FAILURE_RETRY(poll(&fence, 1, -1)) != 1 || !(fence.revents & POLLIN))
        dispatch_fail(dispatch, "eglDupNativeFenceFDANDROID", "the descriptor cannot be polled",
                      NULL);
}

/* Waits through the fence's descriptor, as another process would (SYNC-3, SYNC-4). */
static void wait_native(Dispatch *dispatch, EGLDisplay display, EGLSync fence, Action how) {
    int descriptor = call_eglDupNativeFenceFDANDROID(dispatch, display, fence);
    if (descriptor < 0)
        dispatch_fail_in_driver(dispatch, "eglDupNativeFenceFDANDROID", "no descriptor", NULL);
    if (dispatch->failed)
        return;
    const EGLAttrib attributes[] = {EGL_SYNC_NATIVE_FENCE_FD_ANDROID, descriptor, EGL_NONE};
    EGLSync imported = EGL_NO_SYNC;
    if (how == GL_WAIT_NATIVE_POLL)
        poll_fence(dispatch, descriptor);
    else
        imported = call_eglCreateSync(dispatch, display, EGL_SYNC_NATIVE_FENCE_ANDROID, attributes);
    if (!imported) {
        if (dispatch->script)
            script_line(dispatch, "close($n);", descriptor);
        else
            close(descriptor);
        return;
    }
    gl_wait_for_egl_sync(dispatch, display, imported, how != GL_WAIT_NATIVE_DEVICE);
    /* The imported sync owns the descriptor, so it is destroyed even after a failed wait. */
    gl_drop_egl_sync(dispatch, display, imported);
}

void gl_wait_native(Lane *lane, const Operation *operation) {
    const Step *step = &operation->step;
    gl_enter(lane, step->timeline);
    wait_native(lane->dispatch, gl_lane_display(lane), lane->gl->fences[step->sync].egl,
                step->action);
}

/* This also makes libepoxy look eglDestroySync up, which it cannot do while GLX has the thread. */
static void try_egl_fence(void *dispatch) {
    EGLSync fence = call_eglCreateSync(dispatch, gl_display(), EGL_SYNC_FENCE, NULL);
    call_eglDestroySync(dispatch, gl_display(), fence);
}

static void try_native_fence(void *dispatch) {
    EGLDisplay display = gl_display();
    EGLSync fence = call_eglCreateSync(dispatch, display, EGL_SYNC_NATIVE_FENCE_ANDROID, NULL);
    call_glFlush(dispatch);
    wait_native(dispatch, display, fence, GL_WAIT_NATIVE_HOST);
    gl_drop_egl_sync(dispatch, display, fence);
}

AbilitySet gl_try_fences(Device *device) {
    Dispatch *dispatch = device->dispatch;
    if (!gl_display())
        return 0;
    AbilitySet found =
        startup_try_ability(device, ABILITY_EGL_FENCES, CLAIM_REQUIRED, try_egl_fence, dispatch);
    if (gl_egl_has(dispatch, gl_display(), "EGL_ANDROID_native_fence_sync"))
        found |= startup_try_ability(device, ABILITY_NATIVE_FENCES, CLAIM_REQUIRED,
                                     try_native_fence, dispatch);
    return found;
}

void gl_drain(Lane *lane, uint8_t timeline) {
    Dispatch *dispatch = lane->dispatch;
    if (!lane->gl->contexts[timeline])
        return;
    gl_enter(lane, timeline);
    call_glMemoryBarrier(dispatch, GL_ALL_BARRIER_BITS);
    GLsync fence = call_glFenceSync(dispatch, GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    call_glFinish(dispatch);
    call_glGetError(dispatch);
    gl_wait_on_host(dispatch, fence, true);
    call_glDeleteSync(dispatch, fence);
}
