/* A buffer and semaphores that Vulkan exports from its first discrete GPU. */
#pragma once

#include "context.h"

#include <vulkan/vulkan.h>

enum { MEMORY_SIZE = 65536 };

static VkDevice device;
static VkBuffer exported_buffer;
static VkDeviceMemory exported_memory;

static inline VkPhysicalDevice find_discrete_gpu(void) {
    VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .apiVersion = VK_API_VERSION_1_1};
    VkInstance instance = NULL;
    VkPhysicalDevice found[8];
    uint32_t count = 8;
    require(!vkCreateInstance(&(VkInstanceCreateInfo){VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                                      .pApplicationInfo = &application},
                              NULL, &instance),
            "vkCreateInstance");
    vkEnumeratePhysicalDevices(instance, &count, found);
    for (uint32_t i = 0; i < count; i++) {
        VkPhysicalDeviceProperties properties;
        vkGetPhysicalDeviceProperties(found[i], &properties);
        if (properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU)
            return found[i];
    }
    require(false, "finding a GPU");
    return NULL;
}

static inline void start_vulkan(void) {
    static const char *const extensions[] = {"VK_KHR_external_memory_fd",
                                             "VK_KHR_external_semaphore_fd"};
    VkPhysicalDevice gpu = find_discrete_gpu();
    VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo wanted = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, .queueCreateInfoCount = 1,
                                 .pQueueCreateInfos = &queue, .enabledExtensionCount = 2,
                                 .ppEnabledExtensionNames = extensions};
    require(!vkCreateDevice(gpu, &wanted, NULL, &device), "vkCreateDevice");

    VkExternalMemoryBufferCreateInfo external = {
        VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO,
        .handleTypes = VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT};
    VkBufferCreateInfo buffer = {
        VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, &external, .size = MEMORY_SIZE,
        .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT};
    VkMemoryRequirements needs;
    VkPhysicalDeviceMemoryProperties kinds;
    require(!vkCreateBuffer(device, &buffer, NULL, &exported_buffer), "vkCreateBuffer");
    vkGetBufferMemoryRequirements(device, exported_buffer, &needs);
    vkGetPhysicalDeviceMemoryProperties(gpu, &kinds);
    uint32_t type = 0;
    while (!(needs.memoryTypeBits >> type & 1U &&
             kinds.memoryTypes[type].propertyFlags & VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT))
        type++;
    VkExportMemoryAllocateInfo export = {VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO,
                                         .handleTypes = external.handleTypes};
    VkMemoryAllocateInfo memory = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &export, MEMORY_SIZE,
                                   type};
    require(!vkAllocateMemory(device, &memory, NULL, &exported_memory) &&
                !vkBindBufferMemory(device, exported_buffer, exported_memory, 0),
            "vkAllocateMemory");
}

static inline int export_memory(void) {
    int fd = -1;
    VkMemoryGetFdInfoKHR info = {VK_STRUCTURE_TYPE_MEMORY_GET_FD_INFO_KHR, NULL, exported_memory,
                                 VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT};
    require(!((PFN_vkGetMemoryFdKHR)vkGetDeviceProcAddr(device, "vkGetMemoryFdKHR"))(device, &info,
                                                                                     &fd),
            "vkGetMemoryFdKHR");
    return fd;
}

/* Makes a binary semaphore, and returns its descriptor. */
static inline int export_semaphore(VkSemaphore *semaphore) {
    int fd = -1;
    VkExportSemaphoreCreateInfo export = {VK_STRUCTURE_TYPE_EXPORT_SEMAPHORE_CREATE_INFO, NULL,
                                          VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT};
    require(!vkCreateSemaphore(
                device, &(VkSemaphoreCreateInfo){VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &export},
                NULL, semaphore),
            "vkCreateSemaphore");
    VkSemaphoreGetFdInfoKHR info = {VK_STRUCTURE_TYPE_SEMAPHORE_GET_FD_INFO_KHR, NULL, *semaphore,
                                    VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT};
    require(!((PFN_vkGetSemaphoreFdKHR)vkGetDeviceProcAddr(device, "vkGetSemaphoreFdKHR"))(
                device, &info, &fd),
            "vkGetSemaphoreFdKHR");
    return fd;
}
