/* Finds out, at start-up, which ways of sharing with GL and EGL work. */
#include "driver/cl/sharing.h"
#include "driver/device/startup.h"

enum { PROBE_SIDE = 4 };

GLuint cl_probe_texture(const ClProbe *probe, Format format, uint8_t last_level) {
    GLuint texture = gl_create_image(
        probe->dispatch,
        &(Object){.format = format, PROBE_SIDE, PROBE_SIDE, {.last_level = last_level}}, 0);
    call_glFinish(probe->dispatch);
    call_glGetError(probe->dispatch);
    return texture;
}

/* A driver may swap the channels, and raw transfers then differ from GL's (FMT-3). */
void cl_probe_check_format(const ClProbe *probe, Format format) {
    if (!cl_image_has_format(probe->dispatch, probe->object, cl_format(format)))
        dispatch_fail(probe->dispatch, "clGetImageInfo", "the image gets another format", NULL);
}

void cl_probe_pass(ClProbe *probe) {
    cl_command_queue queue = cl_queue_at(probe->device, probe->context, 0);
    probe->acquire(probe->dispatch, queue, 1, &probe->object, probe->linked != NULL,
                   probe->linked ? &probe->linked : NULL, NULL);
    probe->release(probe->dispatch, queue, 1, &probe->object, 0, NULL, &probe->released);
    call_clFlush(probe->dispatch, queue);
}

void cl_probe_settle(ClProbe *probe) {
    Dispatch *dispatch = probe->dispatch;
    dispatch_begin_clean_up(dispatch);
    if (probe->released)
        call_clFinish(dispatch, cl_queue_at(probe->device, probe->context, 0));
    cl_release_event(dispatch, &probe->released);
    cl_release_event(dispatch, &probe->linked);
    call_glFinish(dispatch);
    call_glGetError(dispatch);
    dispatch_end_clean_up(dispatch);
}

static void try_egl_sync(void *context) {
    ClProbe *probe = context;
    cl_probe_pass(probe);
    cl_wait_in_egl(probe->device, probe->released, false);
    cl_probe_settle(probe);
}

/* EGL lists the extension whichever OpenCL driver is loaded, and may know only its own vendor's. */
AbilitySet cl_probe_egl_sync(ClProbe *probe) {
    EGLDisplay display = gl_display();
    if (display == EGL_NO_DISPLAY || !gl_egl_has(probe->dispatch, display, "EGL_KHR_cl_event2"))
        return 0;
    return startup_try_ability(probe->device, ABILITY_EGL_SYNC_FROM_CL, CLAIM_OPTIONAL,
                               try_egl_sync, probe);
}
