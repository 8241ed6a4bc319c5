/* What the process holds between two runs, for finding leaks. */
#pragma once

#include "driver/device/device.h"

/* An object that leaks takes memory too, so the more telling come first. A GPU's memory is last, so
 * that a leak has one name whether or not the driver gives that figure. */
typedef enum {
    RESOURCE_DESCRIPTORS,
    RESOURCE_REFERENCES,    /* to the OpenCL contexts and queues of the last run */
    RESOURCE_HEAP,          /* in bytes; this and the next are 0 under AddressSanitizer */
    RESOURCE_MAPPINGS,      /* in bytes of address space */
    RESOURCE_DEVICE_MEMORY, /* in bytes; 0 where no driver says */
    RESOURCE_COUNT
} Resource;

typedef struct {
    int64_t held[RESOURCE_COUNT];
} ResourceUsage;

/* The last run was of a program that measures leaks, alone. */
ResourceUsage resource_usage_take(const Device *device);
