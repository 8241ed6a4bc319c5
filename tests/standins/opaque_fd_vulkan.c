/* Gives lavapipe semaphores that can be exported, and finds the bytes behind its memory's fds. */
#include "tests/standins/opaque_fd.h"

#include <vulkan/vulkan_core.h>

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
enum { MAX_ALLOCATIONS = 4096, MAX_DEVICES = 32 };

_Thread_local Exported exported;

static struct {
    VkDeviceMemory handle;
    Exported memory;
} allocations[MAX_ALLOCATIONS];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static size_t slot_of(VkDeviceMemory handle) {
    size_t slot = 0;
    while (allocations[slot].handle != handle)
        require(++slot < MAX_ALLOCATIONS, "memory was freed twice, or too much was never freed");
    return slot;
}

void get_software_uuid(void *uuid) {
    static VkPhysicalDeviceIDProperties ids = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES};
    static VkPhysicalDeviceProperties2 all = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &ids};
    static VkInstance instance;
    VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .apiVersion = VK_API_VERSION_1_1};
    VkInstanceCreateInfo info = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                 .pApplicationInfo = &application};
    VkPhysicalDevice devices[MAX_DEVICES];
    uint32_t count = MAX_DEVICES;
    if (!instance && vkCreateInstance(&info, NULL, &instance) == VK_SUCCESS &&
        vkEnumeratePhysicalDevices(instance, &count, devices) == VK_SUCCESS)
        while (count-- && all.properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_CPU)
            vkGetPhysicalDeviceProperties2(devices[count], &all);
    memcpy(uuid, ids.deviceUUID, VK_UUID_SIZE);
}

VkResult vkEnumerateDeviceExtensionProperties(VkPhysicalDevice device, const char *layer,
                                              uint32_t *count, VkExtensionProperties *extensions) {
    VkResult result = REAL(vkEnumerateDeviceExtensionProperties)(device, layer, count, extensions);
    if (extensions)
        extensions[*count] =
            (VkExtensionProperties){VK_KHR_EXTERNAL_SEMAPHORE_FD_EXTENSION_NAME, 1};
    ++*count;
    return result;
}

void vkGetPhysicalDeviceExternalSemaphoreProperties(
    VkPhysicalDevice device UNUSED, const VkPhysicalDeviceExternalSemaphoreInfo *info UNUSED,
    VkExternalSemaphoreProperties *properties) {
    properties->externalSemaphoreFeatures = VK_EXTERNAL_SEMAPHORE_FEATURE_EXPORTABLE_BIT;
}

VkResult vkCreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                        const VkAllocationCallbacks *allocator, VkDevice *device) {
    VkDeviceCreateInfo without = *info;
    require(strcmp(info->ppEnabledExtensionNames[--without.enabledExtensionCount],
                   VK_KHR_EXTERNAL_SEMAPHORE_FD_EXTENSION_NAME) == 0,
            "the last extension is not that of semaphores");
    return REAL(vkCreateDevice)(physical, &without, allocator, device);
}

VkResult vkCreateSemaphore(VkDevice device UNUSED, const VkSemaphoreCreateInfo *info,
                           const VkAllocationCallbacks *allocator UNUSED, VkSemaphore *semaphore) {
    const VkExportSemaphoreCreateInfo *export = info->pNext;
    require(export && export->handleTypes == VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT,
            "a semaphore was not made for export");
    int fd = eventfd(0, EFD_CLOEXEC);
    *semaphore = (VkSemaphore)(intptr_t)fd;
    return fd < 0 ? VK_ERROR_TOO_MANY_OBJECTS : VK_SUCCESS;
}

void vkDestroySemaphore(VkDevice device UNUSED, VkSemaphore semaphore,
                        const VkAllocationCallbacks *allocator UNUSED) {
    require(close((int)(intptr_t)semaphore) == 0, "a semaphore was destroyed twice");
}

static VkResult export_semaphore(VkDevice device UNUSED, const VkSemaphoreGetFdInfoKHR *info,
                                 int *fd) {
    *fd = dup((int)(intptr_t)info->semaphore);
    return *fd < 0 ? VK_ERROR_TOO_MANY_OBJECTS : VK_SUCCESS;
}

/* All of lavapipe's memory can be mapped, and all of its images are linear. */
VkResult vkAllocateMemory(VkDevice device, const VkMemoryAllocateInfo *info,
                          const VkAllocationCallbacks *allocator, VkDeviceMemory *memory) {
    void *bytes = NULL;
    HOLD_TO_END_OF_BLOCK(lock);
    size_t slot = slot_of(NULL);
    VkResult result = REAL(vkAllocateMemory)(device, info, allocator, memory);
    if (result != VK_SUCCESS)
        return result;
    result = vkMapMemory(device, *memory, 0, VK_WHOLE_SIZE, 0, &bytes);
    allocations[slot].handle = *memory;
    allocations[slot].memory = (Exported){.bytes = bytes, .size = info->allocationSize};
    return result;
}

VkResult vkBindImageMemory(VkDevice device, VkImage image, VkDeviceMemory memory,
                           VkDeviceSize offset) {
    VkSubresourceLayout layout;
    vkGetImageSubresourceLayout(device, image, &(VkImageSubresource){VK_IMAGE_ASPECT_COLOR_BIT},
                                &layout);
    HOLD_TO_END_OF_BLOCK(lock);
    allocations[slot_of(memory)].memory.pitch = layout.rowPitch;
    return REAL(vkBindImageMemory)(device, image, memory, offset);
}

void vkFreeMemory(VkDevice device, VkDeviceMemory memory, const VkAllocationCallbacks *allocator) {
    HOLD_TO_END_OF_BLOCK(lock);
    allocations[slot_of(memory)].handle = NULL;
    REAL(vkFreeMemory)(device, memory, allocator);
}

static VkResult export_memory(VkDevice device, const VkMemoryGetFdInfoKHR *info, int *fd) {
    PFN_vkVoidFunction real = REAL(vkGetDeviceProcAddr)(device, "vkGetMemoryFdKHR");
    VkResult result = ((PFN_vkGetMemoryFdKHR)real)(device, info, fd);
    HOLD_TO_END_OF_BLOCK(lock);
    exported = allocations[slot_of(info->memory)].memory;
    exported.fd = *fd;
    return result;
}

PFN_vkVoidFunction vkGetDeviceProcAddr(VkDevice device, const char *name) {
    if (strcmp(name, "vkGetSemaphoreFdKHR") == 0)
        return (PFN_vkVoidFunction)export_semaphore;
    if (strcmp(name, "vkGetMemoryFdKHR") == 0)
        return (PFN_vkVoidFunction)export_memory;
    return REAL(vkGetDeviceProcAddr)(device, name);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
