/* What a device can do, as plain data, and whether that is enough for a program. */
#pragma once

#include "program/action_set.h"
#include "program/program.h"

/* Where GL contexts come from, in order of preference. A program names none. */
typedef enum {
    PLATFORM_DEVICE,
    PLATFORM_SURFACELESS,
    PLATFORM_GBM,
    PLATFORM_GLX,
    PLATFORM_COUNT
} Platform;

extern const char *const platform_names[PLATFORM_COUNT];

typedef struct {
    bool usable;
    FormatSet formats;
    uint32_t max_image_side, max_buffer_size;
    uint64_t max_allocation;    /* of an image, or of all that a timeline checks; 0 for no limit */
    FormatSet imported_formats; /* of OpenCL's and CUDA's images over Vulkan's memory */
    FormatSet shaped_formats; /* of images that are not plain 2D ones, and of images over buffers */
    uint32_t view_alignment;  /* of the start of a view in a buffer */
    bool defers_only_draws;   /* GL on the CPU, where all else is done when its call returns */
    bool software;            /* its device is the CPU */
} ApiCapabilities;

/* What works with one profile of GL on one platform. A program runs in one such configuration. */
typedef struct {
    bool usable;
    BridgeSet bridges;
    BridgeSet bufferless; /* those of them whose buffers have failed, and whose images have not */
    AbilitySet abilities;
    FormatSet formats;
    /* Of the images that each bridge shares. For gl-gl, of those with share=egl-image. */
    FormatSet shared_formats[BRIDGE_COUNT];
} GlConfig;

typedef struct {
    ApiCapabilities apis[API_COUNT];
    BridgeSet bridges;      /* that work in some GL configuration */
    BridgeSet unadvertised; /* those of them whose extension the driver does not list */
    AbilitySet abilities;   /* that do not depend on GL */
    GlConfig gl_configs[PLATFORM_COUNT][PROFILE_COUNT];
    FormatSet read_write_formats; /* of an OpenCL kernel's read_write images */
    uint32_t max_storage_size;    /* of a buffer that a GL shader uses */
    uint32_t max_exported_side;   /* of an image in Vulkan's memory; 0 for no limit */
    /* Empty for a device. The generator chooses none of the first, and more of the second. */
    ActionSet withheld, favoured;
    /* 0 for a device. The classes of breach that may be unsafe, a bit each: see overrun.h. */
    unsigned asked_breaches;
} Capabilities;

/* A device that can do everything, for work without a driver. */
Capabilities capabilities_unlimited(void);
/* Narrows to these bridges and the APIs that they use. */
Capabilities capabilities_restrict(Capabilities capabilities, BridgeSet allowed);
/* Adds what another trial of the same devices has found. */
void capabilities_merge(Capabilities *capabilities, const Capabilities *more);
/* Lowers max_exported_side to this, unless it is 0. */
void capabilities_limit_exports(Capabilities *capabilities, uint32_t side);
/* The longest side that an image with these bridges can have for their sake. */
uint32_t capabilities_shared_side(const Capabilities *capabilities, const Object *image);
/* The APIs that the usable ones of these bridges can use, as a bit for each. */
unsigned capabilities_apis(const Capabilities *capabilities, BridgeSet shared);

/* Those optional importers of these bridges that work in a GL configuration. */
ApiSet gl_config_importers(const GlConfig *gl_config, BridgeSet shared);

/* The first platform that meets all of the program's needs, or else the one that meets most. */
Platform capabilities_platform(const Capabilities *capabilities, const Program *program);
const GlConfig *capabilities_gl_config(const Capabilities *capabilities, const Program *program);

static inline bool capabilities_have(const Capabilities *capabilities, const GlConfig *gl_config,
                                     Ability ability) {
    return ability_set_has(capabilities->abilities | gl_config->abilities, ability);
}

/* What GL can do depends on its configuration, which these two take into account. */
static inline bool capabilities_api_usable(const Capabilities *capabilities,
                                           const GlConfig *gl_config, Api api) {
    return capabilities->apis[api].usable && (api != API_GL || gl_config->usable);
}

static inline FormatSet capabilities_api_formats(const Capabilities *capabilities,
                                                 const GlConfig *gl_config, Api api,
                                                 bool imported) {
    const ApiCapabilities *can = &capabilities->apis[api];
    return api == API_GL ? gl_config->formats : imported ? can->imported_formats : can->formats;
}

bool capabilities_allow_sharing(const Capabilities *capabilities, const GlConfig *gl_config,
                                const Object *object);
bool capabilities_allow_view(const Capabilities *capabilities, const View *view);
bool capabilities_allow_step(const Capabilities *capabilities, const GlConfig *gl_config,
                             const Program *program, const Step *step);
/* The formats that an image could have, given its homes and its way of sharing. */
FormatSet capabilities_formats(const Capabilities *capabilities, const GlConfig *gl_config,
                               const Object *object);

/* Calls `report`, unless it is NULL, for each need that is not met. True if all are. */
typedef void UnmetNeed(void *context, uint32_t line, const char *need);
bool capabilities_suffice(const Capabilities *capabilities, const Program *program,
                          UnmetNeed *report, void *context);
