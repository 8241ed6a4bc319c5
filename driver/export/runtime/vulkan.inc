/* Vulkan as the source of memory and semaphores, as in driver/vulkan/. */

//: open_vulkan
/* Vulkan only provides what the other APIs import. It runs no command. */
static VkPhysicalDevice vk_physical;
static VkDevice vk_device;
static struct rlimit most_files;

static bool is_gl_device(VkPhysicalDevice physical) {
    VkPhysicalDeviceIDProperties ids = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES};
    VkPhysicalDeviceProperties2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                       .pNext = &ids};
    vkGetPhysicalDeviceProperties2(physical, &all);
    return !memcmp(ids.deviceUUID, gl_device.uuid, VK_UUID_SIZE) &&
           !memcmp(ids.driverUUID, gl_device.driver_uuid, VK_UUID_SIZE) &&
           (all.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU) == gl_device.is_software;
}

static void open_vulkan(void) {
    static const char *const names[] = {VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME,
                                        VK_KHR_EXTERNAL_SEMAPHORE_FD_EXTENSION_NAME};
    VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .apiVersion = VK_API_VERSION_1_1};
    VkInstanceCreateInfo instance_info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                          .pApplicationInfo = &application};
    VkInstance instance = NULL;
    VkPhysicalDevice devices[32];
    uint32_t count = 32;
    getrlimit(RLIMIT_NOFILE, &most_files);
    most_files.rlim_cur = most_files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &most_files);
    STATUS(vkCreateInstance(&instance_info, NULL, &instance));
    STATUS(vkEnumeratePhysicalDevices(instance, &count, devices));
    for (uint32_t i = 0; i < count && !vk_physical; i++)
        vk_physical = is_gl_device(devices[i]) ? devices[i] : NULL;
    if (!vk_physical)
        end_with(CANNOT_RUN, "no Vulkan device has GL's device and driver UUIDs");
    VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueCount = 1, .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                               .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue,
                               .enabledExtensionCount = 2, .ppEnabledExtensionNames = names};
    if (vkCreateDevice(vk_physical, &info, NULL, &vk_device) == VK_SUCCESS)
        return;
    info.enabledExtensionCount = 1;
    STATUS(vkCreateDevice(vk_physical, &info, NULL, &vk_device));
}

#define VK_FUNCTION(name) ((PFN_##name)find_vulkan_function(#name))

static PFN_vkVoidFunction find_vulkan_function(const char *name) {
    PFN_vkVoidFunction function = vkGetDeviceProcAddr(vk_device, name);
    if (!function)
        end_with(CANNOT_RUN, "the Vulkan device has no %s", name);
    return function;
}

//: require_no_semaphores
static void require_no_semaphores(void) {
    VkPhysicalDeviceExternalSemaphoreInfo info = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_SEMAPHORE_INFO,
        .handleType = VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT};
    VkExternalSemaphoreProperties can = {.sType = VK_STRUCTURE_TYPE_EXTERNAL_SEMAPHORE_PROPERTIES};
    vkGetPhysicalDeviceExternalSemaphoreProperties(vk_physical, &info, &can);
    if (can.externalSemaphoreFeatures & VK_EXTERNAL_SEMAPHORE_FEATURE_EXPORTABLE_BIT &&
        epoxy_has_gl_extension("GL_EXT_semaphore_fd"))
        end_with(CANNOT_RUN, "fences order imported memory only where there are no semaphores");
}

//: VulkanObject
#define OPAQUE_FD VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT

typedef struct {
    enum { DEVICE_LOCAL, HOST_MAPPED } heap;
    VkDeviceSize offset;
    bool exact_fit;
} Placement;

/* One buffer or image, in memory of its own. */
typedef struct {
    VkBuffer buffer;
    VkImage image;
    VkDeviceMemory memory;
    VkDeviceSize size;
    bool dedicated, renderable;
    VkDeviceSize offset;
    uint8_t *mapping;
    size_t pitch;
} VulkanObject;

static void give_memory(VulkanObject *object, VkMemoryRequirements needs, Placement placement) {
    VkMemoryPropertyFlags wanted =
        placement.heap == HOST_MAPPED
            ? VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT
            : VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
    static VkPhysicalDeviceMemoryProperties heaps;
    uint32_t type = 0;
    if (!heaps.memoryTypeCount)
        vkGetPhysicalDeviceMemoryProperties(vk_physical, &heaps);
    while (type < heaps.memoryTypeCount && (!(needs.memoryTypeBits >> type & 1) ||
            (heaps.memoryTypes[type].propertyFlags & wanted) != wanted))
        type++;
    CHECK(type < heaps.memoryTypeCount);
    VkDeviceSize page = (VkDeviceSize)sysconf(_SC_PAGESIZE);
    if (!object->dedicated)
        object->offset =
            (placement.offset + needs.alignment - 1) / needs.alignment * needs.alignment;
    object->size = object->offset + needs.size;
    /* Whole pages with one to spare, as a sub-allocator's block would have. */
    if (!object->dedicated && !placement.exact_fit)
        object->size = (object->size + page - 1) / page * page + page;
    VkMemoryDedicatedAllocateInfo owner = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO,
        .image = object->image, .buffer = object->buffer};
    VkExportMemoryAllocateInfo exported = {VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO,
                                           object->dedicated ? &owner : NULL, OPAQUE_FD};
    VkMemoryAllocateInfo info =
        {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &exported, object->size, type};
    STATUS(vkAllocateMemory(vk_device, &info, NULL, &object->memory));
    if (object->buffer)
        STATUS(vkBindBufferMemory(vk_device, object->buffer, object->memory, object->offset));
    else
        STATUS(vkBindImageMemory(vk_device, object->image, object->memory, object->offset));
    if (placement.heap != HOST_MAPPED)
        return;
    void *start = NULL;
    VkSubresourceLayout layout = {.offset = 0};
    STATUS(vkMapMemory(vk_device, object->memory, 0, VK_WHOLE_SIZE, 0, &start));
    if (object->image)
        vkGetImageSubresourceLayout(vk_device, object->image,
            &(VkImageSubresource){VK_IMAGE_ASPECT_COLOR_BIT, 0, 0}, &layout);
    object->mapping = (uint8_t *)start + object->offset + layout.offset;
    object->pitch = layout.rowPitch;
}

static bool must_be_dedicated(VkExternalMemoryProperties external, VkBool32 required) {
    return required ||
        external.externalMemoryFeatures & VK_EXTERNAL_MEMORY_FEATURE_DEDICATED_ONLY_BIT;
}

/* Whoever imports the descriptor takes it over. */
static int export_memory(VulkanObject object) {
    VkMemoryGetFdInfoKHR info = {VK_STRUCTURE_TYPE_MEMORY_GET_FD_INFO_KHR, NULL, object.memory,
                                 OPAQUE_FD};
    int descriptor = -1;
    STATUS(VK_FUNCTION(vkGetMemoryFdKHR)(vk_device, &info, &descriptor));
    CHECK(descriptor >= 0);
    return descriptor;
}

//: free_vulkan_object
static void free_vulkan_object(VulkanObject object) {
    if (object.buffer)
        vkDestroyBuffer(vk_device, object.buffer, NULL);
    else
        vkDestroyImage(vk_device, object.image, NULL);
    vkFreeMemory(vk_device, object.memory, NULL);
}

//: new_vulkan_buffer
static VulkanObject new_vulkan_buffer(VkDeviceSize size, Placement placement) {
    VulkanObject object = {.size = 0};
    VkPhysicalDeviceExternalBufferInfo query = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_BUFFER_INFO, .handleType = OPAQUE_FD,
        .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                 VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT |
                 VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT};
    VkExternalBufferProperties answer = {.sType = VK_STRUCTURE_TYPE_EXTERNAL_BUFFER_PROPERTIES};
    vkGetPhysicalDeviceExternalBufferProperties(vk_physical, &query, &answer);
    VkExternalMemoryBufferCreateInfo external = {
        VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO, NULL, OPAQUE_FD};
    VkBufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .pNext = &external,
                               .size = size, .usage = query.usage};
    STATUS(vkCreateBuffer(vk_device, &info, NULL, &object.buffer));
    VkBufferMemoryRequirementsInfo2 made = {VK_STRUCTURE_TYPE_BUFFER_MEMORY_REQUIREMENTS_INFO_2,
                                            NULL, object.buffer};
    VkMemoryDedicatedRequirements alone =
        {.sType = VK_STRUCTURE_TYPE_MEMORY_DEDICATED_REQUIREMENTS};
    VkMemoryRequirements2 needs =
        {.sType = VK_STRUCTURE_TYPE_MEMORY_REQUIREMENTS_2, .pNext = &alone};
    vkGetBufferMemoryRequirements2(vk_device, &made, &needs);
    object.dedicated =
        must_be_dedicated(answer.externalMemoryProperties, alone.requiresDedicatedAllocation);
    give_memory(&object, needs.memoryRequirements, placement);
    return object;
}

//: new_vulkan_image
/* GL is told no usage, and lays a texture out for all that its format has, and for views. */
static VulkanObject new_vulkan_image(VkFormat format, uint32_t width, uint32_t height,
                                     Placement placement) {
    VkFormatProperties properties;
    vkGetPhysicalDeviceFormatProperties(vk_physical, format, &properties);
    VkFormatFeatureFlags features =
        placement.heap == HOST_MAPPED ? properties.linearTilingFeatures :
            properties.optimalTilingFeatures;
    VulkanObject object = {.renderable = features & VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT};
    VkExternalMemoryImageCreateInfo external = {VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMAGE_CREATE_INFO,
                                                NULL, OPAQUE_FD};
    VkImageCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO, .pNext = &external,
        .flags = VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT, .imageType = VK_IMAGE_TYPE_2D,
        .format = format,
        .extent = {width, height, 1}, .mipLevels = 1, .arrayLayers = 1,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .tiling = placement.heap == HOST_MAPPED ? VK_IMAGE_TILING_LINEAR : VK_IMAGE_TILING_OPTIMAL,
        .usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT |
                 VK_IMAGE_USAGE_SAMPLED_BIT};
    if (features & VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT)
        info.usage |= VK_IMAGE_USAGE_STORAGE_BIT;
    if (object.renderable)
        info.usage |= VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT;
    VkPhysicalDeviceExternalImageFormatInfo handle = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_IMAGE_FORMAT_INFO, NULL, OPAQUE_FD};
    VkPhysicalDeviceImageFormatInfo2 query = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_IMAGE_FORMAT_INFO_2,
                                              &handle, format, info.imageType, info.tiling,
                                              info.usage, info.flags};
    VkExternalImageFormatProperties answer = {
        .sType = VK_STRUCTURE_TYPE_EXTERNAL_IMAGE_FORMAT_PROPERTIES};
    VkImageFormatProperties2 most = {.sType = VK_STRUCTURE_TYPE_IMAGE_FORMAT_PROPERTIES_2,
                                     .pNext = &answer};
    STATUS(vkGetPhysicalDeviceImageFormatProperties2(vk_physical, &query, &most));
    if (width > most.imageFormatProperties.maxExtent.width ||
        height > most.imageFormatProperties.maxExtent.height)
        end_with(CANNOT_RUN, "Vulkan has no such image of %ux%u texels", width, height);
    STATUS(vkCreateImage(vk_device, &info, NULL, &object.image));
    VkImageMemoryRequirementsInfo2 made = {VK_STRUCTURE_TYPE_IMAGE_MEMORY_REQUIREMENTS_INFO_2, NULL,
                                           object.image};
    VkMemoryDedicatedRequirements alone =
        {.sType = VK_STRUCTURE_TYPE_MEMORY_DEDICATED_REQUIREMENTS};
    VkMemoryRequirements2 needs =
        {.sType = VK_STRUCTURE_TYPE_MEMORY_REQUIREMENTS_2, .pNext = &alone};
    vkGetImageMemoryRequirements2(vk_device, &made, &needs);
    object.dedicated =
        must_be_dedicated(answer.externalMemoryProperties, alone.requiresDedicatedAllocation);
    give_memory(&object, needs.memoryRequirements, placement);
    return object;
}

//: new_vulkan_semaphore
/* A binary one, not signalled. */
static VkSemaphore new_vulkan_semaphore(void) {
    VkExportSemaphoreCreateInfo exported = {VK_STRUCTURE_TYPE_EXPORT_SEMAPHORE_CREATE_INFO, NULL,
                                            VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT};
    VkSemaphoreCreateInfo info = {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &exported, 0};
    VkSemaphore made = VK_NULL_HANDLE;
    find_vulkan_function("vkGetSemaphoreFdKHR");
    STATUS(vkCreateSemaphore(vk_device, &info, NULL, &made));
    return made;
}

static int export_semaphore(VkSemaphore source) {
    VkSemaphoreGetFdInfoKHR info = {VK_STRUCTURE_TYPE_SEMAPHORE_GET_FD_INFO_KHR, NULL, source,
                                    VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT};
    int descriptor = -1;
    STATUS(VK_FUNCTION(vkGetSemaphoreFdKHR)(vk_device, &info, &descriptor));
    /* Calls that have done nothing wrong would soon fail. */
    if (descriptor > 0 && (rlim_t)descriptor > most_files.rlim_cur / 2)
        end_with(CANNOT_RUN, "the driver leaks descriptors, and only %llu runs fit", this_run);
    return descriptor;
}
