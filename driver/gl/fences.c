/* GL and EGL fences: signalling, waiting and draining. */
#include "base/memory.h"
#include "driver/gl/state.h"

/* An hour. The watchdog judges hangs, and drivers may overflow on the largest time-out. */
#define WAIT_NANOSECONDS ((GLuint64)3600 * 1000 * 1000 * 1000)

static void delete_fence(Lane *lane, GlFence *fence) {
    if (fence->gl)
        door_glDeleteSync(lane->door, fence->gl);
    if (fence->egl)
        door_eglDestroySync(lane->door, lane->device->gl->display, fence->egl);
    *fence = (GlFence){0};
}

void gl_delete_fences(Lane *lane) {
    for (size_t i = 0; i < lane->gl->fence_count; i++) {
        GlFence *fence = &lane->gl->fences[i];
        if (fence->gl)
            gl_enter(lane, fence->timeline);
        delete_fence(lane, fence);
    }
}

void gl_signal(Lane *lane, const Operation *operation) {
    const Step *step = &operation->step;
    const Timeline *timelines = lane->program->timelines;
    GlLane *gl = lane->gl;
    GlFence old = gl->fences[step->sync];
    gl_enter(lane, step->timeline);
    if (old.gl && timelines[old.timeline].context != timelines[step->timeline].context) {
        /* Only its own share group can delete it. */
        RESERVE(gl->fences, gl->fence_capacity, gl->fence_count + 1);
        gl->fences[gl->fence_count++] = old;
    } else {
        delete_fence(lane, &old);
    }
    GlFence *fence = &gl->fences[step->sync];
    *fence = (GlFence){.timeline = step->timeline};
    if (step->action == GL_SIGNAL)
        fence->gl = door_glFenceSync(lane->door, GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    else
        fence->egl =
            door_eglCreateSync(lane->door, lane->device->gl->display, EGL_SYNC_FENCE, NULL);
}

static void wait_on_host(Door *door, GLsync fence, GLbitfield flags) {
    GLenum result = door_glClientWaitSync(door, fence, flags, WAIT_NANOSECONDS);
    if (result != GL_ALREADY_SIGNALED && result != GL_CONDITION_SATISFIED)
        door_fail(door, "glClientWaitSync",
                  result == GL_TIMEOUT_EXPIRED ? "GL_TIMEOUT_EXPIRED" : "GL_WAIT_FAILED", NULL);
}

void gl_wait(Lane *lane, const Operation *operation) {
    const Step *step = &operation->step;
    Door *door = lane->door;
    EGLDisplay display = lane->device->gl->display;
    const GlFence *fence = &lane->gl->fences[step->sync];
    bool flushes = action_has(step->action, TRAIT_FLUSHES);
    gl_enter(lane, step->timeline);
    if (step->action == GL_WAIT_DEVICE)
        door_glWaitSync(door, fence->gl, 0, GL_TIMEOUT_IGNORED);
    else if (step->action == GL_WAIT_EGL_DEVICE)
        door_eglWaitSync(door, display, fence->egl, 0);
    else if (fence->gl)
        wait_on_host(door, fence->gl, flushes ? GL_SYNC_FLUSH_COMMANDS_BIT : 0);
    else if (door_eglClientWaitSync(door, display, fence->egl,
                                    flushes ? EGL_SYNC_FLUSH_COMMANDS_BIT : 0,
                                    EGL_FOREVER) != EGL_CONDITION_SATISFIED)
        door_fail(door, "eglClientWaitSync", "EGL_TIMEOUT_EXPIRED", NULL);
}

void gl_drain(Lane *lane, uint8_t timeline) {
    Door *door = lane->door;
    if (!lane->gl->contexts[timeline])
        return;
    gl_enter(lane, timeline);
    door_glMemoryBarrier(door, GL_ALL_BARRIER_BITS);
    GLsync fence = door_glFenceSync(door, GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    door_glFinish(door);
    door_glGetError(door);
    wait_on_host(door, fence, GL_SYNC_FLUSH_COMMANDS_BIT);
    door_glDeleteSync(door, fence);
}
