/* Vulkan as the source of memory and semaphores that the other APIs import. It runs no command. */
#pragma once

#include "driver/device/description.h"
#include "driver/vulkan/calls.h"

enum { NO_FD = -1 };

/* What an importer and its exporter must have in common (EXT-1). */
typedef struct {
    uint8_t device[UUID_SIZE], driver[UUID_SIZE];
    bool software; /* Mesa 22's software drivers give zeros for both UUIDs */
} Identity;

/* It starts zeroed, and lasts as long as the process. */
typedef struct {
    VkInstance instance;
    VkPhysicalDevice physical;
    VkDevice handle;
    Identity identity;
    VkPhysicalDeviceMemoryProperties memory;
    bool has_semaphores;
} Exporter;

/* One object in memory of its own. */
typedef struct Allocation {
    VkDeviceMemory memory;
    VkBuffer buffer;
    VkImage image;
    VkDeviceSize size;   /* of the memory */
    VkDeviceSize offset; /* of the object in it */
    uint32_t max_side;   /* of any image with its format, tiling and usage; 0 for a buffer */
    bool dedicated, renderable;
    uint8_t *mapping; /* for share=mapped: its first texel, with rows `pitch` bytes apart */
    size_t pitch;
} Allocation;

/* devices.c */
/* Opens the device with this identity and describes it, or fails the dispatcher with what to do. It
 * may be called again, and then checks that the open device is that one. */
void vulkan_open(Dispatch *dispatch, Exporter *exporter, const Identity *identity,
                 DriverInfo *driver);

/* objects.c. Each export gives a new fd, which the caller owns, or NO_FD if the dispatcher has
 * failed. */
/* The caller frees it, also after a failure. */
Allocation vulkan_allocate(Dispatch *dispatch, const Exporter *exporter, const Object *object);
int vulkan_export_memory(Dispatch *dispatch, const Exporter *exporter,
                         const Allocation *allocation);
void vulkan_free(Dispatch *dispatch, const Exporter *exporter, const Allocation *allocation);
/* A binary one, not signalled. */
VkSemaphore vulkan_new_semaphore(Dispatch *dispatch, const Exporter *exporter);
int vulkan_export_semaphore(Dispatch *dispatch, const Exporter *exporter, VkSemaphore semaphore);
void vulkan_destroy_semaphore(Dispatch *dispatch, const Exporter *exporter, VkSemaphore semaphore);
