/* What is known of devices and drivers, as plain data that can pass between processes. Strings come
 * from drivers, cut to size and made printable. */
#pragma once

#include "program/capabilities.h"

enum { MAX_DEVICES = 32, NO_DEVICE = -1, UUID_SIZE = 16, MAX_LIBRARIES = 2 };

typedef struct {
    char vendor[96], name[160], version[160];
    uint8_t uuid[UUID_SIZE]; /* all zeros when the driver gives none */
    bool software;           /* it runs on the CPU */
} DeviceInfo;

/* One API's devices that Fencepost can use. */
typedef struct {
    DeviceInfo devices[MAX_DEVICES];
    int count;
    Error error;       /* why there are none */
    Platform platform; /* of GL's: the first that has any */
} Listing;

enum { MAX_PLANTED = 2 };

/* What to open. */
typedef struct {
    int index[API_COUNT];              /* into each API's Listing, or NO_DEVICE */
    unsigned profiles[PLATFORM_COUNT]; /* the GL configurations, as a bit for each profile */
    BridgeSet bridges[PLATFORM_COUNT][PROFILE_COUNT]; /* that each may have */
    Capabilities discovered;                          /* the formats and abilities that each has */
    uint64_t pins[API_COUNT]; /* unless 0, what the device at the index must be: see pinning.h */
    /* The self-test's faults, by their places in its table. They are a part of the drivers, so that
     * every worker has them, and whatever starts workers need not know. */
    uint32_t planted[MAX_PLANTED], planted_count;
} Selection;

typedef struct {
    char path[512];
    char build_id[72]; /* empty if it has none */
} Library;

typedef struct {
    DeviceInfo device;
    Library libraries[MAX_LIBRARIES];
    size_t library_count;
} DriverInfo;

/* The devices in use. A driver is filled in where its API is usable. */
typedef struct {
    Capabilities capabilities;
    DriverInfo drivers[API_COUNT];
    DriverInfo exporter; /* Vulkan's, where opaque-fd works */
} Description;
