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

static void start_loader(Dispatch *dispatch, Exporter *exporter) {
    Error error;
    if (!library_load(CALLS_VULKAN, &error)) {
        dispatch_fail(dispatch, "Vulkan", error.message, NULL);
        return;
    }
    VkApplicationInfo application = {VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .pApplicationName = "Fencepost",
                                     .apiVersion = VK_API_VERSION_1_1};
    VkInstanceCreateInfo info = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                 .pApplicationInfo = &application};
    call_vkCreateInstance(dispatch, &info, NULL, &exporter->instance);
    if (dispatch->failed)
        exporter->instance = NULL;
}

static bool has_extension(Dispatch *dispatch, VkPhysicalDevice physical, const char *name) {
    uint32_t count = 0;
    bool found = false;
    call_vkEnumerateDeviceExtensionProperties(dispatch, physical, NULL, &count, NULL);
    VkExtensionProperties *extensions = memory_zeroed(count, sizeof *extensions);
    call_vkEnumerateDeviceExtensionProperties(dispatch, physical, NULL, &count, extensions);
    for (size_t i = 0; i < count; i++)
        found |= strcmp(extensions[i].extensionName, name) == 0;
    free(extensions);
    return found;
}

static bool has_identity(Dispatch *dispatch, VkPhysicalDevice physical, const Identity *identity) {
    VkPhysicalDeviceIDProperties ids = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES};
    VkPhysicalDeviceProperties2 all = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &ids};
    call_vkGetPhysicalDeviceProperties(dispatch, physical, &all.properties);
    if (all.properties.apiVersion < VK_API_VERSION_1_1)
        return false;
    call_vkGetPhysicalDeviceProperties2(dispatch, physical, &all);
    return memcmp(ids.deviceUUID, identity->device, UUID_SIZE) == 0 &&
           memcmp(ids.driverUUID, identity->driver, UUID_SIZE) == 0 &&
           (all.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU) == identity->software;
}

static VkPhysicalDevice find_device(Dispatch *dispatch, VkInstance instance,
                                    const Identity *identity) {
    uint32_t count = 0;
    VkPhysicalDevice found = NULL;
    call_vkEnumeratePhysicalDevices(dispatch, instance, &count, NULL);
    VkPhysicalDevice *devices = memory_zeroed(count, sizeof(VkPhysicalDevice));
    call_vkEnumeratePhysicalDevices(dispatch, instance, &count, devices);
    for (size_t i = 0; i < count && !found && !dispatch->failed; i++)
        if (has_identity(dispatch, devices[i], identity))
            found = devices[i];
    free(devices);
    return found;
}

static bool exports_semaphores(Dispatch *dispatch, VkPhysicalDevice physical) {
    VkPhysicalDeviceExternalSemaphoreInfo info = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_SEMAPHORE_INFO,
        .handleType = VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT};
    VkExternalSemaphoreProperties properties = {VK_STRUCTURE_TYPE_EXTERNAL_SEMAPHORE_PROPERTIES};
    if (has_extension(dispatch, physical, VK_KHR_EXTERNAL_SEMAPHORE_FD_EXTENSION_NAME))
        call_vkGetPhysicalDeviceExternalSemaphoreProperties(dispatch, physical, &info, &properties);
    return properties.externalSemaphoreFeatures & VK_EXTERNAL_SEMAPHORE_FEATURE_EXPORTABLE_BIT;
}

static void create_device(Dispatch *dispatch, Exporter *exporter) {
    static const char *const extensions[] = {VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME,
                                             VK_KHR_EXTERNAL_SEMAPHORE_FD_EXTENSION_NAME};
    if (!has_extension(dispatch, exporter->physical, extensions[0]))
        dispatch_fail(dispatch, "Vulkan", "the device has no VK_KHR_external_memory_fd",
                      "update its driver");
    exporter->has_semaphores = exports_semaphores(dispatch, exporter->physical);
    /* A device must have a queue, though nothing is submitted. */
    VkDeviceQueueCreateInfo queue = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo info = {VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO, .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queue,
                               .enabledExtensionCount = exporter->has_semaphores ? 2 : 1,
                               .ppEnabledExtensionNames = extensions};
    call_vkCreateDevice(dispatch, exporter->physical, &info, NULL, &exporter->handle);
    call_vkGetPhysicalDeviceMemoryProperties(dispatch, exporter->physical, &exporter->memory);
    vulkan_calls_extend(dispatch, exporter->handle);
    if (dispatch->failed)
        exporter->handle = NULL;
}

static void describe(Dispatch *dispatch, const Exporter *exporter, DriverInfo *driver) {
    VkPhysicalDeviceDriverProperties names = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
    VkPhysicalDeviceProperties2 all = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2};
    if (has_extension(dispatch, exporter->physical, VK_KHR_DRIVER_PROPERTIES_EXTENSION_NAME))
        all.pNext = &names;
    call_vkGetPhysicalDeviceProperties2(dispatch, exporter->physical, &all);
    if (!all.pNext)
        snprintf(names.driverInfo, sizeof names.driverInfo, "%#x", all.properties.driverVersion);
    *driver = (DriverInfo){.device.software = exporter->identity.software};
    DeviceInfo *info = &driver->device;
    string_copy_plain(info->vendor, sizeof info->vendor, names.driverName);
    string_copy_plain(info->name, sizeof info->name, all.properties.deviceName);
    string_copy_plain(info->version, sizeof info->version, names.driverInfo);
    memcpy(info->uuid, exporter->identity.device, UUID_SIZE);
    library_identify(library_address(&info_vkGetMemoryFdKHR), driver);
}

/* A driver may hold an fd for each allocation and each import, and a wide program has more of those
 * than the usual soft limit of 1024. */
static void allow_many_fds(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0)
        return;
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
}

void vulkan_open(Dispatch *dispatch, Exporter *exporter, const Identity *identity,
                 DriverInfo *driver) {
    if (dispatch->failed)
        return;
    if (exporter->handle) {
        if (!has_identity(dispatch, exporter->physical, identity))
            dispatch_fail(dispatch, "Vulkan",
                          "this GL platform is on another device than the others", NULL);
        return;
    }
    if (!exporter->instance)
        start_loader(dispatch, exporter);
    exporter->identity = *identity;
    exporter->physical = find_device(dispatch, exporter->instance, identity);
    if (!exporter->physical) {
        dispatch_fail(dispatch, "Vulkan", "no device has GL's device and driver UUIDs", NULL);
        snprintf(dispatch->failure.detail, sizeof dispatch->failure.detail, "%s", advice);
        return;
    }
    create_device(dispatch, exporter);
    if (dispatch->failed)
        return;
    describe(dispatch, exporter, driver);
    allow_many_fds();
}
