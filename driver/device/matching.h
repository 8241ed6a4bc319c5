/* Chooses a device for each API, so that by default all of them are one physical device. */
#pragma once

#include "base/text.h"
#include "driver/device/description.h"

/* Words for `gpu`: the only one that this process can see, and CPU drivers alone. */
#define GPU_VISIBLE "visible"
#define GPU_NONE "none"

/* For each API, a device's index or a part of its name, or NULL to leave the choice open. */
typedef struct {
    const char *wish[API_COUNT];
    unsigned platforms, profiles; /* the bit of the one to use, or 0 */
    const char *expected;         /* the drivers that must be loaded, or NULL: see
                                     runner/discovery/expect_driver.h */
    const char *gpu;              /* the only one to use, or NULL: see pinning.h */
    bool allows_cpu;              /* in an API that lacks that GPU */
} DeviceOptions;

bool matching_read_platform(const char *word, DeviceOptions *device_options, Error *error);
bool matching_read_profile(const char *word, DeviceOptions *device_options, Error *error);

/* Chooses no GL configuration yet. False if an option names no device of an API that has some. */
bool matching_select(const Listing listings[API_COUNT], const DeviceOptions *device_options,
                     Selection *selection, Error *error);
/* Whether the two are, as far as their drivers tell, one physical device. */
bool matching_same(const DeviceInfo *a, const DeviceInfo *b);
bool matching_has_uuid(const DeviceInfo *device);
/* In hexadecimal, or nothing if it has none. */
void matching_print_uuid(const DeviceInfo *device, Text *text);
