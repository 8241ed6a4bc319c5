/* Finds out, at start-up, which ways of sharing with GL and EGL work. */
#include "driver/cl/sharing.h"
#include "driver/device/startup.h"

enum { PROBE_SIDE = 4 };

GLuint cl_probe_texture(const ClProbe *probe, Format format, uint8_t last_level) {
    GLuint texture = gl_create_image(
        probe->door,
        &(Object){.format = format, PROBE_SIDE, PROBE_SIDE, {.last_level = last_level}});
    door_glFinish(probe->door);
    door_glGetError(probe->door);
    return texture;
}

/* A driver may swap the channels, and raw transfers then differ from GL's (FMT-3). */
void cl_probe_check_format(const ClProbe *probe, Format format) {
    cl_image_format found = {0};
    cl_image_format wanted = cl_format(format);
    door_clGetImageInfo(probe->door, probe->object, CL_IMAGE_FORMAT, sizeof found, &found, NULL);
    if (found.image_channel_order != wanted.image_channel_order ||
        found.image_channel_data_type != wanted.image_channel_data_type)
        door_fail(probe->door, "clGetImageInfo", "the image gets another format", NULL);
}

void cl_probe_pass(ClProbe *probe) {
    cl_command_queue queue = cl_queue_at(probe->device, probe->context, SET_FOCUS, 0);
    probe->acquire(probe->door, queue, 1, &probe->object, probe->linked != NULL,
                   probe->linked ? &probe->linked : NULL, NULL);
    probe->release(probe->door, queue, 1, &probe->object, 0, NULL, &probe->released);
    door_clFlush(probe->door, queue);
}

void cl_probe_settle(ClProbe *probe) {
    Door *door = probe->door;
    door_begin_clean_up(door);
    if (probe->released) {
        door_clFinish(door, cl_queue_at(probe->device, probe->context, SET_FOCUS, 0));
        door_clReleaseEvent(door, probe->released);
    }
    if (probe->linked)
        door_clReleaseEvent(door, probe->linked);
    probe->released = probe->linked = NULL;
    door_glFinish(door);
    door_glGetError(door);
    door_end_clean_up(door);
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
    if (display == EGL_NO_DISPLAY || !gl_egl_has(probe->door, display, "EGL_KHR_cl_event2"))
        return 0;
    return startup_try_ability(probe->device, ABILITY_EGL_SYNC_FROM_CL, CLAIM_OPTIONAL,
                               try_egl_sync, probe);
}

void cl_probe_drop(ClProbe *probe) {
    door_begin_clean_up(probe->door);
    if (probe->object)
        door_clReleaseMemObject(probe->door, probe->object);
    door_end_clean_up(probe->door);
    probe->object = NULL;
}
