#include "program/capabilities.h"

#include "base/memory.h"

const char *const platform_names[PLATFORM_COUNT] = {"device", "surfaceless", "gbm", "glx"};

Capabilities capabilities_unlimited(void) {
    Capabilities capabilities = {.bridges = ALL_BRIDGES,
                                 .read_write_formats = ALL_FORMATS,
                                 .max_storage_size = MAX_OBJECT_SIZE,
                                 .asked_breaches = ~0U};
    for (Api api = 0; api < API_COUNT; api++)
        capabilities.apis[api] =
            (ApiCapabilities){true,
                              apis[api].formats,
                              MAX_IMAGE_SIDE,
                              MAX_OBJECT_SIZE,
                              .imported_formats = apis[api].formats,
                              .shaped_formats = api == API_CL ? CL_FORMATS : ALL_FORMATS,
                              .view_alignment = MAX_TEXEL_SIZE};

    for (Profile profile = 0; profile < PROFILE_COUNT; profile++) {
        GlConfig *gl_config = &capabilities.gl_configs[PLATFORM_DEVICE][profile];
        *gl_config = (GlConfig){true, ALL_BRIDGES, .abilities = ALL_ABILITIES};
        for (unsigned format = 0; format < FORMAT_COUNT; format++)
            gl_config->formats |=
                (FormatSet)(profile == PROFILE_CORE || format_in_es((Format)format)) << format;
        for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++)
            gl_config->shared_formats[bridge] =
                bridge_is(bridge, SHARING_NATIVE) ? ALL_FORMATS : BRIDGED_FORMATS;
    }
    return capabilities;
}

ApiSet gl_config_importers(const GlConfig *gl_config, BridgeSet shared) {
    ApiSet able = 0;
    for (Api api = 0; api < API_COUNT; api++)
        able |= (ApiSet)ability_set_has(gl_config->abilities, apis[api].import_ability) << api;
    return able & bridge_set_optional_importers(shared);
}

unsigned capabilities_apis(const Capabilities *capabilities, BridgeSet shared) {
    unsigned used = bridge_set_apis(shared & capabilities->bridges);
    for (Platform platform = 0; platform < PLATFORM_COUNT; platform++) {
        for (Profile profile = 0; profile < PROFILE_COUNT; profile++) {
            const GlConfig *gl_config = &capabilities->gl_configs[platform][profile];
            used |= gl_config_importers(gl_config, shared & gl_config->bridges);
        }
    }
    return used;
}

Capabilities capabilities_restrict(Capabilities capabilities, BridgeSet allowed) {
    unsigned used = capabilities_apis(&capabilities, allowed);
    capabilities.bridges &= allowed;
    for (Platform platform = 0; platform < PLATFORM_COUNT; platform++)
        for (Profile profile = 0; profile < PROFILE_COUNT; profile++)
            capabilities.gl_configs[platform][profile].bridges &= allowed;
    for (Api api = FIRST_DRIVER_API; api < API_COUNT; api++)
        capabilities.apis[api].usable &= used >> api & 1U;
    return capabilities;
}

static void merge_gl_config(GlConfig *gl_config, const GlConfig *more) {
    gl_config->usable |= more->usable;
    gl_config->bridges |= more->bridges;
    gl_config->bufferless |= more->bufferless;
    gl_config->abilities |= more->abilities;
    gl_config->formats |= more->formats;
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++)
        gl_config->shared_formats[bridge] |= more->shared_formats[bridge];
}

void capabilities_limit_exports(Capabilities *capabilities, uint32_t side) {
    if (side && (!capabilities->max_exported_side || side < capabilities->max_exported_side))
        capabilities->max_exported_side = side;
}

uint32_t capabilities_shared_side(const Capabilities *capabilities, const Object *image) {
    return object_is(image, SHARING_SEMAPHORES) && capabilities->max_exported_side
               ? capabilities->max_exported_side
               : MAX_IMAGE_SIDE;
}

void capabilities_merge(Capabilities *capabilities, const Capabilities *more) {
    for (Api api = 0; api < API_COUNT; api++) {
        FormatSet imported = capabilities->apis[api].imported_formats;
        if (more->apis[api].usable)
            capabilities->apis[api] = more->apis[api];
        capabilities->apis[api].imported_formats |= imported;
    }
    for (Platform platform = 0; platform < PLATFORM_COUNT; platform++)
        for (Profile profile = 0; profile < PROFILE_COUNT; profile++)
            merge_gl_config(&capabilities->gl_configs[platform][profile],
                            &more->gl_configs[platform][profile]);
    capabilities->bridges |= more->bridges;
    capabilities->unadvertised |= more->unadvertised;
    capabilities->abilities |= more->abilities;
    capabilities->read_write_formats |= more->read_write_formats;
    capabilities->max_storage_size = MAX(capabilities->max_storage_size, more->max_storage_size);
    capabilities_limit_exports(capabilities, more->max_exported_side);
}

FormatSet capabilities_formats(const Capabilities *capabilities, const GlConfig *gl_config,
                               const Object *object) {
    FormatSet set = ALL_FORMATS;
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++)
        if (bridge_is(bridge, SHARING_NATIVE) ? object->egl_image : object_has(object, bridge))
            set &= gl_config->shared_formats[bridge];
    for (Api api = FIRST_DRIVER_API; api < API_COUNT; api++)
        if (object->home[api] != NO_TIMELINE)
            set &=
                capabilities_api_formats(capabilities, gl_config, api, object_is_imported(object));
    return set;
}
