/* What a device can do, as plain data, and whether that is enough for a program. */
#pragma once

#include "program/program.h"

typedef struct {
    bool usable;
    FormatSet formats;
    uint32_t max_image_side, max_buffer_size;
    uint64_t max_allocation; /* of an image, or of all that a timeline checks; 0 for no limit */
} ApiCapabilities;

typedef struct {
    ApiCapabilities apis[API_COUNT];
    BridgeSet bridges;
    bool egl_fences;
    FormatSet egl_image_formats;
    uint32_t max_storage_size; /* of a buffer that a GL shader uses */
} Capabilities;

/* A device that can do everything, for work without a driver. */
Capabilities capabilities_unlimited(void);
/* Narrows to these bridges and the APIs that they need. */
Capabilities capabilities_restrict(Capabilities capabilities, BridgeSet allowed);

bool capabilities_allow_action(const Capabilities *capabilities, Action action);
/* The formats that an image could have, given its homes and its way of sharing. */
FormatSet capabilities_formats(const Capabilities *capabilities, const Object *object);

/* Calls `report`, unless it is NULL, for each need that is not met. True if all are. */
typedef void UnmetNeed(void *context, uint32_t line, const char *need);
bool capabilities_suffice(const Capabilities *capabilities, const Program *program,
                          UnmetNeed *report, void *context);
