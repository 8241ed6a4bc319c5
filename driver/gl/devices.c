/* Finds the devices that give OpenGL 4.5 or OpenGL ES 3.1, and opens one on each platform that is
 * asked for. */
#include "base/memory.h"
#include "driver/device/library.h"
#include "driver/device/matching.h"
#include "driver/device/startup.h"
#include "driver/gl/platform.h"

#include <string.h>

static GlDisplay listed[MAX_DEVICES];

static const char *get_string(Dispatch *dispatch, GLenum name) {
    const char *string = (const char *)call_glGetString(dispatch, name);
    return string ? string : "";
}

/* libepoxy ends the process if it has to load the library itself, and cannot. */
static bool can_call(Platform platform, Profile profile, Error *error) {
    return profile == PROFILE_CORE || platform == PLATFORM_GLX ||
           library_open("libGLESv2.so.2", error);
}

static bool describe_profile(Dispatch *dispatch, const GlDisplay *display, Profile profile,
                             DeviceInfo *info, Error *error) {
    const WindowSystem *system = window_system(display->platform);
    if (!can_call(display->platform, profile, error))
        return false;
    /* NVIDIA's 580 corrupts memory after a context that does not flush on release is destroyed
     * (corpus/known/standalone/). So the trial context flushes. */
    void *context = system->create_context(dispatch, display, profile, NULL, CONTEXT_FLUSHES);
    system->make_current(dispatch, display, profile, context);
    *info = (DeviceInfo){0};
    string_copy_plain(info->vendor, sizeof info->vendor, get_string(dispatch, GL_VENDOR));
    string_copy_plain(info->name, sizeof info->name, get_string(dispatch, GL_RENDERER));
    string_copy_plain(info->version, sizeof info->version, get_string(dispatch, GL_VERSION));
    info->software = strstr(info->name, "llvmpipe") || strstr(info->name, "softpipe");
    if (!dispatch->failed && epoxy_has_gl_extension("GL_EXT_memory_object"))
        call_glGetUnsignedBytei_vEXT(dispatch, GL_DEVICE_UUID_EXT, 0, info->uuid);
    system->make_current(dispatch, display, profile, NULL);
    system->destroy_context(dispatch, display, context);
    return !dispatch->failed || device_take_error(dispatch, error);
}

/* No context may be current. */
static bool describe(Dispatch *dispatch, const GlDisplay *display, DeviceInfo *info, Error *error) {
    return describe_profile(dispatch, display, PROFILE_CORE, info, error) ||
           describe_profile(dispatch, display, PROFILE_ES, info, error);
}

static bool is_same(const DeviceInfo *a, const DeviceInfo *b) {
    return matching_same(a, b) && strcmp(a->name, b->name) == 0;
}

static void list_platform(Dispatch *dispatch, Platform platform, Listing *listing, Error *error) {
    GlDisplay displays[MAX_DEVICES];
    size_t count = window_system(platform)->find(dispatch, platform, NULL, displays, error);
    for (size_t i = 0; i < count; i++) {
        DeviceInfo *info = &listing->devices[listing->count];
        bool is_new = describe(dispatch, &displays[i], info, error);
        /* A device has two DRM nodes. */
        for (int j = 0; j < listing->count && platform == PLATFORM_GBM; j++)
            is_new &= !is_same(info, &listing->devices[j]);
        if (is_new)
            listed[listing->count++] = displays[i];
    }
    listing->platform = platform;
}

void gl_list(Dispatch *dispatch, Listing *listing) {
    for (Platform platform = 0; platform < PLATFORM_COUNT && !listing->count; platform++)
        list_platform(dispatch, platform, listing,
                      *listing->error.message ? NULL : &listing->error);
}

static bool find_again(Dispatch *dispatch, Platform platform, const DeviceInfo *wanted,
                       GlDisplay *display, Error *error) {
    GlDisplay displays[MAX_DEVICES];
    DeviceInfo other = {0};
    error_set(error, 0, "it has no device");
    size_t count = window_system(platform)->find(dispatch, platform, wanted, displays, error);
    for (size_t i = 0; i < count; i++) {
        DeviceInfo info;
        if (!describe(dispatch, &displays[i], &info, error))
            continue;
        *display = displays[i];
        if (is_same(&info, wanted))
            return true;
        other = info;
    }
    if (*other.name)
        error_set(error, 0, "it gives another device, %s: choose that with --gl-device",
                  other.name);
    return false;
}

static uint32_t lower_limit(Dispatch *dispatch, GLenum name, uint32_t limit) {
    GLint64 value = 0;
    call_glGetInteger64v(dispatch, name, &value);
    return dispatch->failed ? limit : (uint32_t)MIN((uint64_t)value, limit);
}

/* OpenGL ES promises less than programs may use. Its second way of reading an image takes a copy.
 */
static bool has_shapes(Dispatch *dispatch, const GlConfig *gl_config) {
    uint32_t side = lower_limit(dispatch, GL_MAX_TEXTURE_SIZE, MAX_IMAGE_SIDE);
    return gl_config->abilities & ABLE(COPY_IMAGE) &&
           lower_limit(dispatch, GL_MAX_3D_TEXTURE_SIZE, MAX_3D_SIDE) == MAX_3D_SIDE &&
           lower_limit(dispatch, GL_MAX_CUBE_MAP_TEXTURE_SIZE, side) == side &&
           lower_limit(dispatch, GL_MAX_RENDERBUFFER_SIZE, side) == side;
}

static AbilitySet try_compatibility(Dispatch *dispatch) {
    GlContext like = *gl_current;
    GlContext trial;
    if (dispatch->failed)
        return 0;
    like.handle = NULL;
    like.options = CONTEXT_COMPATIBILITY;
    if (gl_create_temporary_context(dispatch, &like, &trial))
        gl_destroy_temporary_context(dispatch, &trial);
    return dispatch_recover(dispatch) ? 0 : ABLE(COMPATIBILITY);
}

static GlConfig examine(Device *device, Profile profile) {
    GlConfig gl_config = {true, .formats = gl_readable_formats(device->dispatch, profile)};
    if (profile == PROFILE_CORE) {
        gl_config.abilities =
            ABLE(CLEAR_TEXTURE) | ABLE(COPY_IMAGE) | try_compatibility(device->dispatch);
    } else {
        device->gl->copy_image_is_extension = epoxy_gl_version() < 32;
        gl_config.abilities = device->gl->copy_image_is_extension ? 0 : ABLE(COPY_IMAGE);
    }
    for (Ability ability = 0; ability < ABILITY_COUNT; ability++) {
        const char *extension = ability_info[ability].gl_extension;
        if (extension && epoxy_has_gl_extension(extension))
            gl_config.abilities |= (AbilitySet)1 << ability;
    }
    if (profile == PROFILE_CORE || has_shapes(device->dispatch, &gl_config))
        gl_config.abilities |= ABLE(GL_SHAPES);
    gl_config.abilities |= gl_try_fences(device);
    return gl_config;
}

static void try_profile(Device *device, Platform platform, Profile profile) {
    Dispatch *dispatch = device->dispatch;
    Capabilities *capabilities = &device->description.capabilities;
    ApiCapabilities *limits = &capabilities->apis[API_GL];
    DriverInfo *driver = &device->description.drivers[API_GL];
    Error error;
    if (!can_call(platform, profile, &error))
        dispatch_fail(dispatch, "OpenGL ES", "it cannot be loaded", error.message);
    gl_enter_config(device, platform, profile, 0, 0, 0);
    if (dispatch->failed)
        return;
    /* The driver has made a context of this version. */
    startup_claim(device, CLAIM_REQUIRED);
    GlConfig gl_config = examine(device, profile);
    limits->max_image_side = lower_limit(dispatch, GL_MAX_TEXTURE_SIZE, limits->max_image_side);
    capabilities->max_storage_size =
        lower_limit(dispatch, GL_MAX_SHADER_STORAGE_BLOCK_SIZE, capabilities->max_storage_size);
    limits->shaped_formats |= gl_config.formats;
    if (profile == PROFILE_CORE)
        limits->view_alignment =
            lower_limit(dispatch, GL_TEXTURE_BUFFER_OFFSET_ALIGNMENT, UINT32_MAX);
    library_identify(get_string(dispatch, GL_VENDOR), driver);
    library_identify(device->gl->displays[platform].vendor, driver);
    call_glGetError(dispatch);
    if (dispatch->failed)
        return;
    capabilities->gl_configs[platform][profile] = gl_config;
    limits->formats |= gl_config.formats;
}

static void fail_platform(Dispatch *dispatch, Platform platform, const Error *error) {
    dispatch_fail(dispatch, "the GL platform", platform_names[platform], error->message);
}

static void open_platform(Device *device, Platform platform) {
    unsigned profiles = device->selection.profiles[platform];
    Error error = {0};
    bool opened = !profiles;
    for (Profile profile = 0; profile < PROFILE_COUNT && !device->dispatch->failed; profile++) {
        StartupTrial trial = {TRIAL_PROFILE, CLAIM_OPTIONAL, API_GL, .platform = platform, profile};
        if (!(profiles >> profile & 1U))
            continue;
        if (startup_begin(device, trial)) {
            try_profile(device, platform, profile);
            opened |= startup_end(device);
        }
        if (!opened && device->log)
            device_take_trial_error(device, &trial, &error);
    }
    if (!opened)
        fail_platform(device->dispatch, platform, &error);
}

void gl_open(Device *device, int index) {
    static GlDevice opened;
    Dispatch *dispatch = device->dispatch;
    Capabilities *capabilities = &device->description.capabilities;
    device->gl = &opened;
    capabilities->apis[API_GL] =
        (ApiCapabilities){.max_image_side = MAX_IMAGE_SIDE, .max_buffer_size = MAX_OBJECT_SIZE};
    capabilities->apis[API_GL].defers_only_draws =
        device->description.drivers[API_GL].device.software;
    capabilities->apis[API_GL].software = device->description.drivers[API_GL].device.software;
    capabilities->max_storage_size = MAX_OBJECT_SIZE;
    for (Platform platform = 0; platform < PLATFORM_COUNT && !dispatch->failed; platform++) {
        Error error;
        if (platform == listed[index].platform)
            opened.displays[platform] = listed[index];
        else if (device->selection.profiles[platform] &&
                 !find_again(dispatch, platform, &device->description.drivers[API_GL].device,
                             &opened.displays[platform], &error))
            fail_platform(dispatch, platform, &error);
    }
    for (Platform platform = 0; platform < PLATFORM_COUNT; platform++)
        open_platform(device, platform);
}
