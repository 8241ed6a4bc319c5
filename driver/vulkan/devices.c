/* Finds the Vulkan device that is GL's, and opens it. */
#include "base/memory.h"
#include "driver/device/library.h"
#include "driver/vulkan/allocator.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

static const char advice[] =
    "install the Vulkan loader, and the Vulkan driver of the same release as the GL driver; on "
    "Debian, the packages libvulkan1 and mesa-vulkan-drivers have Mesa's";

static void start_loader(Door *door, Exporter *exporter) {
    Problem problem;
    if (!vulkan_calls_load(&problem)) {
        door_fail(door, "Vulkan", problem.message, NULL);
        return;
    }
    VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .pApplicationName = "Fencepost",
                                     .apiVersion = VK_API_VERSION_1_1};
    VkInstanceCreateInfo info = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                 .pApplicationInfo = &application};
    door_vkCreateInstance(door, &info, NULL, &exporter->instance);
    if (door->failed)
        exporter->instance = NULL;
}

static bool has_extension(Door *door, VkPhysicalDevice physical, const char *name) {
    uint32_t count = 0;
    bool found = false;
    door_vkEnumerateDeviceExtensionProperties(door, physical, NULL, &count, NULL);
    VkExtensionProperties *extensions = memory_zeroed(count, sizeof *extensions);
    door_vkEnumerateDeviceExtensionProperties(door, physical, NULL, &count, extensions);
    for (size_t i = 0; i < count; i++)
        found |= strcmp(extensions[i].extensionName, name) == 0;
    free(extensions);
    return found;
}

static bool has_identity(Door *door, VkPhysicalDevice physical, const Identity *identity) {
    VkPhysicalDeviceIDProperties ids = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES};
    VkPhysicalDeviceProperties2 all = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &ids};
    door_vkGetPhysicalDeviceProperties(door, physical, &all.properties);
    if (all.properties.apiVersion < VK_API_VERSION_1_1)
        return false;
    door_vkGetPhysicalDeviceProperties2(door, physical, &all);
    return memcmp(ids.deviceUUID, identity->device, UUID_SIZE) == 0 &&
           memcmp(ids.driverUUID, identity->driver, UUID_SIZE) == 0 &&
           (all.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU) == identity->software;
}

static VkPhysicalDevice find_device(Door *door, VkInstance instance, const Identity *identity) {
    uint32_t count = 0;
    VkPhysicalDevice found = NULL;
    door_vkEnumeratePhysicalDevices(door, instance, &count, NULL);
    VkPhysicalDevice *devices = memory_zeroed(count, sizeof(VkPhysicalDevice));
    door_vkEnumeratePhysicalDevices(door, instance, &count, devices);
    for (size_t i = 0; i < count && !found && !door->failed; i++)
        if (has_identity(door, devices[i], identity))
            found = devices[i];
    free(devices);
    return found;
}

static bool exports_semaphores(Door *door, VkPhysicalDevice physical) {
    VkPhysicalDeviceExternalSemaphoreInfo info = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_SEMAPHORE_INFO,
        .handleType = VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT};
    VkExternalSemaphoreProperties properties = {VK_STRUCTURE_TYPE_EXTERNAL_SEMAPHORE_PROPERTIES};
    if (has_extension(door, physical, VK_KHR_EXTERNAL_SEMAPHORE_FD_EXTENSION_NAME))
        door_vkGetPhysicalDeviceExternalSemaphoreProperties(door, physical, &info, &properties);
    return properties.externalSemaphoreFeatures & VK_EXTERNAL_SEMAPHORE_FEATURE_EXPORTABLE_BIT;
}

static void create_device(Door *door, Exporter *exporter) {
    static const char *const extensions[] = {VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME,
                                             VK_KHR_EXTERNAL_SEMAPHORE_FD_EXTENSION_NAME};
    if (!has_extension(door, exporter->physical, extensions[0]))
        door_fail(door, "Vulkan", "the device has no VK_KHR_external_memory_fd",
                  "update its driver");
    exporter->has_semaphores = exports_semaphores(door, exporter->physical);
    /* A device must have a queue, though nothing is submitted. */
    VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queue,
                               .enabledExtensionCount = exporter->has_semaphores ? 2 : 1,
                               .ppEnabledExtensionNames = extensions};
    door_vkCreateDevice(door, exporter->physical, &info, NULL, &exporter->handle);
    door_vkGetPhysicalDeviceMemoryProperties(door, exporter->physical, &exporter->memory);
    vulkan_calls_extend(door, exporter->handle);
    if (door->failed)
        exporter->handle = NULL;
}

static void describe(Door *door, const Exporter *exporter, DriverInfo *driver) {
    VkPhysicalDeviceDriverProperties names = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
    VkPhysicalDeviceProperties2 all = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2};
    if (has_extension(door, exporter->physical, VK_KHR_DRIVER_PROPERTIES_EXTENSION_NAME))
        all.pNext = &names;
    door_vkGetPhysicalDeviceProperties2(door, exporter->physical, &all);
    if (!all.pNext)
        snprintf(names.driverInfo, sizeof names.driverInfo, "%#x", all.properties.driverVersion);
    *driver = (DriverInfo){.device.software = exporter->identity.software};
    DeviceInfo *info = &driver->device;
    string_copy_plain(info->vendor, sizeof info->vendor, names.driverName);
    string_copy_plain(info->name, sizeof info->name, all.properties.deviceName);
    string_copy_plain(info->version, sizeof info->version, names.driverInfo);
    memcpy(info->uuid, exporter->identity.device, UUID_SIZE);
    library_identify(vulkan_calls_address(), driver);
}

/* A driver may hold an fd for each allocation and each import, and a batch has more of those than
 * the usual soft limit of 1024. */
static void allow_many_fds(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0)
        return;
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
}

void vulkan_open(Door *door, Exporter *exporter, const Identity *identity, DriverInfo *driver) {
    if (door->failed)
        return;
    if (exporter->handle) {
        if (!has_identity(door, exporter->physical, identity))
            door_fail(door, "Vulkan", "this GL platform is on another device than the others",
                      NULL);
        return;
    }
    if (!exporter->instance)
        start_loader(door, exporter);
    exporter->identity = *identity;
    exporter->physical = find_device(door, exporter->instance, identity);
    if (!exporter->physical) {
        door_fail(door, "Vulkan", "no device has GL's device and driver UUIDs", NULL);
        snprintf(door->failure.detail, sizeof door->failure.detail, "%s", advice);
        return;
    }
    create_device(door, exporter);
    if (door->failed)
        return;
    describe(door, exporter, driver);
    allow_many_fds();
}
