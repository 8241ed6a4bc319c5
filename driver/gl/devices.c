/* Finds the devices that give OpenGL 4.5 or OpenGL ES 3.1, and opens one on each platform that is
 * asked for. */
#include "base/memory.h"
#include "driver/device/library.h"
#include "driver/device/matching.h"
#include "driver/device/startup.h"
#include "driver/gl/platform.h"

#include <string.h>

static GlDisplay listed[MAX_DEVICES];

static const char *get_string(Door *door, GLenum name) {
    const char *string = (const char *)door_glGetString(door, name);
    return string ? string : "";
}

/* libepoxy ends the process if it has to load the library itself, and cannot. */
static bool can_call(Platform platform, Profile profile, Problem *problem) {
    return profile == PROFILE_CORE || platform == PLATFORM_GLX ||
           library_load("libGLESv2.so.2", NULL, 0, problem);
}

static bool describe_profile(Door *door, const GlDisplay *display, Profile profile,
                             DeviceInfo *info, Problem *problem) {
    const WindowSystem *system = window_system(display->platform);
    if (!can_call(display->platform, profile, problem))
        return false;
    /* NVIDIA's 580 corrupts memory after a context that does not flush on release is destroyed
     * (corpus/known/standalone/). So this one flushes. */
    void *context = system->create_context(door, display, profile, NULL, false);
    system->make_current(door, display, profile, context);
    *info = (DeviceInfo){0};
    string_copy_plain(info->vendor, sizeof info->vendor, get_string(door, GL_VENDOR));
    string_copy_plain(info->name, sizeof info->name, get_string(door, GL_RENDERER));
    string_copy_plain(info->version, sizeof info->version, get_string(door, GL_VERSION));
    info->software = strstr(info->name, "llvmpipe") || strstr(info->name, "softpipe");
    if (!door->failed && epoxy_has_gl_extension("GL_EXT_memory_object"))
        door_glGetUnsignedBytei_vEXT(door, GL_DEVICE_UUID_EXT, 0, info->uuid);
    system->make_current(door, display, profile, NULL);
    system->destroy_context(door, display, context);
    return !door->failed || device_refuse(door, problem);
}

/* No context may be current. */
static bool describe(Door *door, const GlDisplay *display, DeviceInfo *info, Problem *problem) {
    return describe_profile(door, display, PROFILE_CORE, info, problem) ||
           describe_profile(door, display, PROFILE_ES, info, problem);
}

static bool is_same(const DeviceInfo *a, const DeviceInfo *b) {
    return matching_same(a, b) && strcmp(a->name, b->name) == 0;
}

static void list_platform(Door *door, Platform platform, Listing *listing, Problem *problem) {
    GlDisplay displays[MAX_DEVICES];
    size_t count = window_system(platform)->find(door, platform, NULL, displays, problem);
    for (size_t i = 0; i < count; i++) {
        DeviceInfo *info = &listing->devices[listing->count];
        bool is_new = describe(door, &displays[i], info, problem);
        /* A device has two DRM nodes. */
        for (int j = 0; j < listing->count && platform == PLATFORM_GBM; j++)
            is_new &= !is_same(info, &listing->devices[j]);
        if (is_new)
            listed[listing->count++] = displays[i];
    }
    listing->platform = platform;
}

void gl_list(Door *door, Listing *listing) {
    for (Platform platform = 0; platform < PLATFORM_COUNT && !listing->count; platform++)
        list_platform(door, platform, listing,
                      *listing->problem.message ? NULL : &listing->problem);
}

static bool find_again(Door *door, Platform platform, const DeviceInfo *wanted, GlDisplay *display,
                       Problem *problem) {
    GlDisplay displays[MAX_DEVICES];
    DeviceInfo other = {0};
    refuse(problem, 0, "it has no device");
    size_t count = window_system(platform)->find(door, platform, wanted, displays, problem);
    for (size_t i = 0; i < count; i++) {
        DeviceInfo info;
        if (!describe(door, &displays[i], &info, problem))
            continue;
        *display = displays[i];
        if (is_same(&info, wanted))
            return true;
        other = info;
    }
    if (*other.name)
        refuse(problem, 0, "it gives another device, %s: choose that with --gl-device", other.name);
    return false;
}

static uint32_t lower_limit(Door *door, GLenum name, uint32_t limit) {
    GLint64 value = 0;
    door_glGetInteger64v(door, name, &value);
    return door->failed ? limit : (uint32_t)MIN((uint64_t)value, limit);
}

/* OpenGL ES promises less than programs may use. Its second way of reading an image takes a copy.
 */
static bool has_shapes(Door *door, const Flavour *flavour) {
    uint32_t side = lower_limit(door, GL_MAX_TEXTURE_SIZE, MAX_IMAGE_SIDE);
    return flavour->abilities & ABLE(COPY_IMAGE) &&
           lower_limit(door, GL_MAX_3D_TEXTURE_SIZE, MAX_3D_SIDE) == MAX_3D_SIDE &&
           lower_limit(door, GL_MAX_CUBE_MAP_TEXTURE_SIZE, side) == side &&
           lower_limit(door, GL_MAX_RENDERBUFFER_SIZE, side) == side;
}

static Flavour examine(Device *device, Profile profile) {
    Flavour flavour = {true, .abilities = ABLE(CLEAR_TEXTURE) | ABLE(COPY_IMAGE),
                       .formats = gl_readable_formats(device->door, profile)};
    if (profile == PROFILE_ES) {
        if (!epoxy_has_gl_extension("GL_EXT_clear_texture"))
            flavour.abilities &= ~ABLE(CLEAR_TEXTURE);
        device->gl->copy_image_is_extension = epoxy_gl_version() < 32;
        if (device->gl->copy_image_is_extension && !epoxy_has_gl_extension("GL_EXT_copy_image"))
            flavour.abilities &= ~ABLE(COPY_IMAGE);
    }
    if (profile == PROFILE_CORE || has_shapes(device->door, &flavour))
        flavour.abilities |= ABLE(GL_SHAPES);
    flavour.abilities |= gl_try_fences(device);
    return flavour;
}

static void try_profile(Device *device, Platform platform, Profile profile) {
    Door *door = device->door;
    Capabilities *capabilities = &device->description.capabilities;
    ApiCapabilities *limits = &capabilities->apis[API_GL];
    DriverInfo *driver = &device->description.drivers[API_GL];
    Problem problem;
    if (!can_call(platform, profile, &problem))
        door_fail(door, "OpenGL ES", "it cannot be loaded", problem.message);
    gl_enter_flavour(device, platform, profile, SET_FOCUS, 0, 0);
    if (door->failed)
        return;
    /* The driver has made a context of this version. */
    startup_claim(device, CLAIM_REQUIRED);
    Flavour flavour = examine(device, profile);
    limits->max_image_side = lower_limit(door, GL_MAX_TEXTURE_SIZE, limits->max_image_side);
    capabilities->max_storage_size =
        lower_limit(door, GL_MAX_SHADER_STORAGE_BLOCK_SIZE, capabilities->max_storage_size);
    limits->shaped_formats |= flavour.formats;
    if (profile == PROFILE_CORE)
        limits->view_alignment = lower_limit(door, GL_TEXTURE_BUFFER_OFFSET_ALIGNMENT, UINT32_MAX);
    library_identify(get_string(door, GL_VENDOR), driver);
    library_identify(device->gl->displays[platform].vendor, driver);
    door_glGetError(door);
    if (door->failed)
        return;
    capabilities->flavours[platform][profile] = flavour;
    limits->formats |= flavour.formats;
}

static void fail_platform(Door *door, Platform platform, const Problem *problem) {
    door_fail(door, "the GL platform", platform_names[platform], problem->message);
}

static void open_platform(Device *device, Platform platform) {
    unsigned profiles = device->selection.profiles[platform];
    Problem problem = {0};
    bool opened = !profiles;
    for (Profile profile = 0; profile < PROFILE_COUNT && !device->door->failed; profile++) {
        StartupTrial trial = {TRIAL_PROFILE, CLAIM_OPTIONAL, API_GL, .platform = platform, profile};
        if (!(profiles >> profile & 1U))
            continue;
        if (startup_begin(device, trial)) {
            try_profile(device, platform, profile);
            opened |= startup_end(device);
        }
        if (!opened && device->log)
            device_refuse_trial(device, &trial, &problem);
    }
    if (!opened)
        fail_platform(device->door, platform, &problem);
}

void gl_open(Device *device, int index) {
    static GlDevice opened;
    Door *door = device->door;
    Capabilities *capabilities = &device->description.capabilities;
    device->gl = &opened;
    capabilities->apis[API_GL] =
        (ApiCapabilities){.max_image_side = MAX_IMAGE_SIDE, .max_buffer_size = MAX_OBJECT_SIZE};
    capabilities->apis[API_GL].defers_only_draws =
        device->description.drivers[API_GL].device.software;
    capabilities->apis[API_GL].software = device->description.drivers[API_GL].device.software;
    capabilities->max_storage_size = MAX_OBJECT_SIZE;
    for (Platform platform = 0; platform < PLATFORM_COUNT && !door->failed; platform++) {
        Problem problem;
        if (platform == listed[index].platform)
            opened.displays[platform] = listed[index];
        else if (device->selection.profiles[platform] &&
                 !find_again(door, platform, &device->description.drivers[API_GL].device,
                             &opened.displays[platform], &problem))
            fail_platform(door, platform, &problem);
    }
    for (Platform platform = 0; platform < PLATFORM_COUNT; platform++)
        open_platform(device, platform);
}
