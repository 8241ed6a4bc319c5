/* What the process holds between two runs, for finding leaks. */
#pragma once

#include "driver/device.h"

/* An object that leaks takes memory too, so the more telling come first. */
typedef enum {
    RESOURCE_DESCRIPTORS,
    RESOURCE_REFERENCES, /* to the OpenCL contexts and queues of the last run */
    RESOURCE_HEAP,       /* in bytes; this and the next are 0 under AddressSanitizer */
    RESOURCE_MAPPINGS,   /* in bytes of address space */
    RESOURCE_COUNT
} Resource;

typedef struct {
    int64_t held[RESOURCE_COUNT];
} Census;

/* The last run was of a program that measures leaks, alone. */
Census census_take(const Device *device);
