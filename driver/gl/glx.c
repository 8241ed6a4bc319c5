/* The GLX platform: the X server that DISPLAY names, with libX11 and libGL loaded at run time. */
#include "base/memory.h"
#include "driver/device/library.h"
#include "driver/gl/platform.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    GLX_VENDOR = 1,
    GLX_DRAWABLE_TYPE = 0x8010,
    GLX_PBUFFER_BIT = 4,
    GLX_PBUFFER_HEIGHT = 0x8040,
    GLX_PBUFFER_WIDTH = 0x8041,
    GLX_CONTEXT_MAJOR_VERSION_ARB = 0x2091,
    GLX_CONTEXT_MINOR_VERSION_ARB = 0x2092,
    GLX_CONTEXT_PROFILE_MASK_ARB = 0x9126,
    GLX_CONTEXT_CORE_PROFILE_BIT_ARB = 1,
    GLX_CONTEXT_COMPATIBILITY_PROFILE_BIT_ARB = 2,
    GLX_CONTEXT_ES_PROFILE_BIT_EXT = 4,
    GLX_CONTEXT_RELEASE_BEHAVIOR_ARB = 0x2097,
    GLX_CONTEXT_RELEASE_BEHAVIOR_NONE_ARB = 0,
};

typedef struct {
    int type;
    void *display;
    unsigned long resource, serial;
    unsigned char code;
} XErrorEvent;

typedef int (*XErrorHandler)(void *display, XErrorEvent *event);

static _Thread_local unsigned pending_error;

/* Xlib's own handler ends the process. */
static int note_error(void *display __attribute__((unused)), XErrorEvent *event) {
    pending_error = event->code;
    return 0;
}

static const char *take_error(const Call *call __attribute__((unused)),
                              int code __attribute__((unused))) {
    static _Thread_local char name[24];
    if (!pending_error)
        return NULL;
    snprintf(name, sizeof name, "X error %u", pending_error);
    pending_error = 0;
    return name;
}

#define CALL DECLARED_CALL
#include "driver/gl/glx_calls.def"
#undef CALL

#define CALL_ERROR take_error
#define CALL LOADED_CALL_WITHOUT_HEADER
#include "driver/gl/glx_calls.def"

static void prepare(Dispatch *dispatch, GlDisplay *display) {
    static const int wanted[] = {GLX_DRAWABLE_TYPE, GLX_PBUFFER_BIT, 0};
    int screen = call_XDefaultScreen(dispatch, display->x);
    int count = 0;
    const char *extensions = call_glXQueryExtensionsString(dispatch, display->x, screen);
    if (!extensions || !epoxy_extension_in_string(extensions, "GLX_ARB_create_context_profile")) {
        dispatch_fail(
            dispatch, "glXQueryExtensionsString", "no GLX_ARB_create_context_profile",
            "the X server or the driver lacks GLX; Mesa's is in the package libglx-mesa0");
        return;
    }
    display->can_release_unflushed =
        epoxy_extension_in_string(extensions, "GLX_ARB_context_flush_control");
    display->vendor = call_glXGetClientString(dispatch, display->x, GLX_VENDOR);
    void **configs = call_glXChooseFBConfig(dispatch, display->x, screen, wanted, &count);
    if (!configs)
        return;
    display->config = configs[0];
    call_XFree(dispatch, configs);
}

static size_t find(Dispatch *dispatch, Platform platform, const DeviceInfo *wanted,
                   GlDisplay *displays, Error *error) {
    const char *name = getenv("DISPLAY");
    if (!name || !*name)
        return error_set(error, 0, "DISPLAY is not set");
    /* Otherwise the X server chooses the driver, and Xvfb chooses Mesa. */
    if (wanted && string_starts_with(wanted->vendor, "NVIDIA"))
        setenv("__GLX_VENDOR_LIBRARY_NAME", "nvidia", 0);
    if (!library_load(CALLS_XLIB, error) || !library_load(CALLS_GLX, error))
        return 0;
    call_XInitThreads(dispatch);
    call_XSetErrorHandler(dispatch, note_error);
    *displays = (GlDisplay){platform, .x = call_XOpenDisplay(dispatch, NULL)};
    if (!displays->x)
        return error_set(error, 0, "the X display %.100s cannot be opened", name);
    prepare(dispatch, displays);
    return !dispatch->failed || device_take_error(dispatch, error);
}

static void *create_context(Dispatch *dispatch, const GlDisplay *display, Profile profile,
                            void *share, unsigned options) {
    bool es = profile == PROFILE_ES;
    const int attributes[] = {
        GLX_CONTEXT_MAJOR_VERSION_ARB,
        es ? 3 : 4,
        GLX_CONTEXT_MINOR_VERSION_ARB,
        es ? 1 : 5,
        GLX_CONTEXT_PROFILE_MASK_ARB,
        es                                ? GLX_CONTEXT_ES_PROFILE_BIT_EXT
        : options & CONTEXT_COMPATIBILITY ? GLX_CONTEXT_COMPATIBILITY_PROFILE_BIT_ARB
                                          : GLX_CONTEXT_CORE_PROFILE_BIT_ARB,
        options & CONTEXT_FLUSHES ? 0 : GLX_CONTEXT_RELEASE_BEHAVIOR_ARB,
        GLX_CONTEXT_RELEASE_BEHAVIOR_NONE_ARB,
        0,
    };
    return call_glXCreateContextAttribsARB(dispatch, display->x, display->config, share, true,
                                           attributes);
}

static bool make_current(Dispatch *dispatch, const GlDisplay *display,
                         Profile profile __attribute__((unused)), void *context) {
    /* No drawable, which threads would have to share. */
    return call_glXMakeContextCurrent(dispatch, display->x, 0, 0, context);
}

static void destroy_context(Dispatch *dispatch, const GlDisplay *display, void *context) {
    call_glXDestroyContext(dispatch, display->x, context);
}

const WindowSystem glx_system = {find, create_context, make_current, destroy_context};
