/* The EGL platforms: devices, Mesa's surfaceless display, and GBM. */
#include "driver/device/library.h"
#include "driver/gbm/nodes.h"
#include "driver/gl/egl_14.h"
#include "driver/gl/platform.h"

#ifndef EGL_DRM_RENDER_NODE_FILE_EXT /* it is newer than libepoxy 1.5 */
#define EGL_DRM_RENDER_NODE_FILE_EXT 0x3377
#endif

bool gl_egl_has(Dispatch *dispatch, EGLDisplay display, const char *extension) {
    const char *extensions = call_eglQueryString(dispatch, display, EGL_EXTENSIONS);
    return extensions && epoxy_extension_in_string(extensions, extension);
}

static bool initialize(Dispatch *dispatch, EGLenum kind, void *native, GlDisplay *display,
                       Error *error) {
    EGLint major = 0;
    EGLint minor = 0;
    display->egl = call_eglGetPlatformDisplayEXT(dispatch, kind, native, NULL);
    call_eglInitialize(dispatch, display->egl, &major, &minor);
    if (major * 10 + minor < 15 && (dispatch->failed || !gl_adopt_egl_14(display->egl)))
        dispatch_fail(dispatch, "eglInitialize", "the version is older than EGL 1.5", NULL);
    display->can_release_unflushed =
        gl_egl_has(dispatch, display->egl, "EGL_KHR_context_flush_control");
    display->vendor = call_eglQueryString(dispatch, display->egl, EGL_VENDOR);
    return !dispatch->failed || device_take_error(dispatch, error);
}

static size_t find_devices(Dispatch *dispatch, GlDisplay *displays, Error *error) {
    EGLDeviceEXT devices[MAX_DEVICES];
    EGLint count = 0;
    size_t found = 0;
    if (!call_eglQueryDevicesEXT(dispatch, MAX_DEVICES, devices, &count))
        return device_take_error(dispatch, error);
    for (EGLint i = 0; i < count; i++) {
        displays[found] = (GlDisplay){PLATFORM_DEVICE};
        found += initialize(dispatch, EGL_PLATFORM_DEVICE_EXT, devices[i], &displays[found], error);
    }
    return found;
}

static size_t find_nodes(Dispatch *dispatch, GlDisplay *displays, Error *error) {
    DrmNode nodes[MAX_DRM_NODES];
    size_t count = drm_list_nodes(dispatch, nodes);
    size_t found = 0;
    if (dispatch->failed)
        return device_take_error(dispatch, error);
    for (size_t i = 0; i < count && found < MAX_DEVICES; i++) {
        GlDisplay *display = &displays[found];
        *display = (GlDisplay){PLATFORM_GBM, .gbm = drm_open_node(dispatch, nodes[i].path)};
        found += initialize(dispatch, EGL_PLATFORM_GBM_KHR, display->gbm, display, error);
    }
    return found;
}

static size_t find(Dispatch *dispatch, Platform platform,
                   const DeviceInfo *wanted __attribute__((unused)), GlDisplay *displays,
                   Error *error) {
    static const char *const extensions[PLATFORM_COUNT] = {
        [PLATFORM_DEVICE] = "EGL_EXT_platform_device",
        [PLATFORM_SURFACELESS] = "EGL_MESA_platform_surfaceless",
        [PLATFORM_GBM] = "EGL_KHR_platform_gbm",
    };
    if (!library_open("libEGL.so.1", error))
        return 0;
    if (!gl_egl_has(dispatch, EGL_NO_DISPLAY, extensions[platform]))
        return error_set(error, 0, "EGL has no driver with %s", extensions[platform]);
    if (platform == PLATFORM_DEVICE)
        return find_devices(dispatch, displays, error);
    if (platform == PLATFORM_GBM)
        return find_nodes(dispatch, displays, error);
    *displays = (GlDisplay){platform};
    return initialize(dispatch, EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, displays,
                      error);
}

/* The bound API decides what kind of context is created, and some drivers look for the current one
 * under it.
 */
static void bind_api(Dispatch *dispatch, Profile profile) {
    static _Thread_local Profile bound = PROFILE_COUNT;
    if (profile != bound &&
        call_eglBindAPI(dispatch, profile == PROFILE_ES ? EGL_OPENGL_ES_API : EGL_OPENGL_API))
        bound = profile;
}

static void *create_context(Dispatch *dispatch, const GlDisplay *display, Profile profile,
                            void *share, unsigned options) {
    bool es = profile == PROFILE_ES;
    EGLint attributes[9] = {EGL_CONTEXT_MAJOR_VERSION, es ? 3 : 4, EGL_CONTEXT_MINOR_VERSION,
                            es ? 1 : 5};
    EGLint *next = &attributes[4];
    if (!es) {
        *next++ = EGL_CONTEXT_OPENGL_PROFILE_MASK;
        *next++ = options & CONTEXT_COMPATIBILITY ? EGL_CONTEXT_OPENGL_COMPATIBILITY_PROFILE_BIT
                                                  : EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT;
    }
    if (!(options & CONTEXT_FLUSHES)) {
        *next++ = EGL_CONTEXT_RELEASE_BEHAVIOR_KHR;
        *next++ = EGL_CONTEXT_RELEASE_BEHAVIOR_NONE_KHR;
    }
    *next = EGL_NONE;
    bind_api(dispatch, profile);
    return call_eglCreateContext(dispatch, display->egl, EGL_NO_CONFIG_KHR, share, attributes);
}

static bool make_current(Dispatch *dispatch, const GlDisplay *display, Profile profile,
                         void *context) {
    bind_api(dispatch, profile);
    return call_eglMakeCurrent(dispatch, display->egl, EGL_NO_SURFACE, EGL_NO_SURFACE, context);
}

static void destroy_context(Dispatch *dispatch, const GlDisplay *display, void *context) {
    call_eglDestroyContext(dispatch, display->egl, context);
}

const WindowSystem egl_system = {find, create_context, make_current, destroy_context};

const char *gl_drm_node(const Device *device, bool render) {
    Dispatch *dispatch = device->dispatch;
    EGLAttrib handle = 0;
    if (!gl_display() || !gl_egl_has(dispatch, EGL_NO_DISPLAY, "EGL_EXT_device_query") ||
        !call_eglQueryDisplayAttribEXT(dispatch, gl_display(), EGL_DEVICE_EXT, &handle))
        return NULL;
    const char *extensions =
        call_eglQueryDeviceStringEXT(dispatch, (EGLDeviceEXT)handle, EGL_EXTENSIONS);
    if (!extensions ||
        !epoxy_extension_in_string(extensions, render ? "EGL_EXT_device_drm_render_node"
                                                      : "EGL_EXT_device_drm"))
        return NULL;
    return call_eglQueryDeviceStringEXT(dispatch, (EGLDeviceEXT)handle,
                                        render ? EGL_DRM_RENDER_NODE_FILE_EXT
                                               : EGL_DRM_DEVICE_FILE_EXT);
}
