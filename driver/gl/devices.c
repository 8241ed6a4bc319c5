/* Finds the EGL devices that give OpenGL 4.5, and opens one. */
#include "base/memory.h"
#include "driver/gl/egl_14.h"
#include "driver/gl/state.h"
#include "driver/library.h"

#include <string.h>

static GlDevice found[MAX_DEVICES];

static bool has_extension(Door *door, EGLDisplay display, const char *name) {
    return epoxy_extension_in_string(door_eglQueryString(door, display, EGL_EXTENSIONS), name);
}

static const char *get_string(Door *door, GLenum name) {
    const char *string = (const char *)door_glGetString(door, name);
    return string ? string : "";
}

static void describe(Door *door, DeviceInfo *info) {
    *info = (DeviceInfo){0};
    string_copy_plain(info->vendor, sizeof info->vendor, get_string(door, GL_VENDOR));
    string_copy_plain(info->name, sizeof info->name, get_string(door, GL_RENDERER));
    string_copy_plain(info->version, sizeof info->version, get_string(door, GL_VERSION));
    info->software = strstr(info->name, "llvmpipe") || strstr(info->name, "softpipe");
    if (!door->failed && epoxy_has_gl_extension("GL_EXT_memory_object"))
        door_glGetUnsignedBytei_vEXT(door, GL_DEVICE_UUID_EXT, 0, info->uuid);
}

static void try_display(Door *door, EGLenum platform, void *native, Listing *listing) {
    EGLint major = 0;
    EGLint minor = 0;
    GlDevice *gl = &found[listing->count];
    gl->display = door_eglGetPlatformDisplayEXT(door, platform, native, NULL);
    door_eglInitialize(door, gl->display, &major, &minor);
    if (major * 10 + minor < 15 && (door->failed || !gl_adopt_egl_14(gl->display)))
        door_fail(door, "eglInitialize", "the version is older than EGL 1.5", NULL);
    /* NVIDIA's 580 corrupts memory after a context that does not flush on release is destroyed
     * (corpus/known/standalone/). This is the only context that is ever destroyed. */
    gl->can_release_unflushed = false;
    door_eglBindAPI(door, EGL_OPENGL_API);
    EGLContext context = gl_create_context(door, gl, EGL_NO_CONTEXT);
    door_eglMakeCurrent(door, gl->display, EGL_NO_SURFACE, EGL_NO_SURFACE, context);
    describe(door, &listing->devices[listing->count]);
    door_eglMakeCurrent(door, gl->display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    door_eglDestroyContext(door, gl->display, context);
    if (door->failed)
        device_refuse(door, &listing->problem);
    else
        listing->count++;
}

void gl_list(Door *door, Listing *listing) {
    if (!library_load("libEGL.so.1", NULL, 0, &listing->problem))
        return;
    EGLDeviceEXT devices[MAX_DEVICES];
    EGLint count = 0;
    if (has_extension(door, EGL_NO_DISPLAY, "EGL_EXT_platform_device"))
        door_eglQueryDevicesEXT(door, MAX_DEVICES, devices, &count);
    for (EGLint i = 0; i < count; i++)
        try_display(door, EGL_PLATFORM_DEVICE_EXT, devices[i], listing);
    if (!listing->count && has_extension(door, EGL_NO_DISPLAY, "EGL_MESA_platform_surfaceless"))
        try_display(door, EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, listing);
}

static uint32_t get_limit(Door *door, GLenum name, uint32_t ceiling) {
    GLint64 value = 0;
    door_glGetInteger64v(door, name, &value);
    return (uint32_t)MIN((uint64_t)value, ceiling);
}

void gl_open(Device *device, int index) {
    Door *door = device->door;
    Capabilities *capabilities = &device->description.capabilities;
    device->gl = &found[index];
    device->gl->can_release_unflushed =
        has_extension(door, device->gl->display, "EGL_KHR_context_flush_control");
    gl_enter_context(device, SET_FOCUS, 0, 0);
    /* OpenGL 4.5 requires every format for textures, framebuffers and image units. */
    capabilities->apis[API_GL] = (ApiCapabilities){
        .formats = ALL_FORMATS,
        .max_image_side = get_limit(door, GL_MAX_TEXTURE_SIZE, MAX_IMAGE_SIDE),
        .max_buffer_size = MAX_OBJECT_SIZE,
    };
    capabilities->max_storage_size =
        get_limit(door, GL_MAX_SHADER_STORAGE_BLOCK_SIZE, MAX_OBJECT_SIZE);
    /* EGL 1.5 has fences for any context with GL fences. */
    capabilities->flavours[PLATFORM_DEVICE][PROFILE_CORE] =
        (Flavour){true, .abilities = ABLE(EGL_FENCES) | ABLE(CLEAR_TEXTURE) | ABLE(COPY_IMAGE),
                  .formats = ALL_FORMATS};
    if (gl_has_native_fences(device))
        capabilities->flavours[PLATFORM_DEVICE][PROFILE_CORE].abilities |= ABLE(NATIVE_FENCES);
    DriverInfo *driver = &device->description.drivers[API_GL];
    library_identify(get_string(door, GL_VENDOR), driver);
    library_identify(door_eglQueryString(door, device->gl->display, EGL_VENDOR), driver);
    door_glGetError(door);
}
