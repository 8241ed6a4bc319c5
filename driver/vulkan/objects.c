/* Creates, exports and destroys Vulkan's buffers, images and semaphores. */
#include "base/memory.h"
#include "driver/dispatch/script.h"
#include "driver/vulkan/allocator.h"

#include <stdlib.h>
#include <unistd.h>

#define MEMORY_HANDLE VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT
#define SEMAPHORE_HANDLE VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT

#define R_RG_RGBA(bits, type)                                                                      \
    VK_FORMAT_R##bits##_##type, VK_FORMAT_R##bits##G##bits##_##type,                               \
        VK_FORMAT_R##bits##G##bits##B##bits##A##bits##_##type

static const VkFormat vulkan_formats[FORMAT_COUNT] = {
    R_RG_RGBA(8, UINT),      R_RG_RGBA(16, UINT),
    R_RG_RGBA(32, UINT),     R_RG_RGBA(8, SINT),
    R_RG_RGBA(16, SINT),     R_RG_RGBA(32, SINT),
    R_RG_RGBA(8, UNORM),     R_RG_RGBA(16, UNORM),
    R_RG_RGBA(16, SFLOAT),   R_RG_RGBA(32, SFLOAT),
    R_RG_RGBA(8, SNORM),     R_RG_RGBA(16, SNORM),
    VK_FORMAT_R8G8B8A8_SRGB, [FORMAT_RGB10_A2] = VK_FORMAT_A2B10G10R10_UNORM_PACK32,
};

static void note_features(Dispatch *dispatch, const char *call,
                          VkExternalMemoryFeatureFlags features, Allocation *allocation) {
    if (!(features & VK_EXTERNAL_MEMORY_FEATURE_EXPORTABLE_BIT))
        dispatch_fail(dispatch, call, "it cannot be exported as an opaque fd", NULL);
    allocation->dedicated = features & VK_EXTERNAL_MEMORY_FEATURE_DEDICATED_ONLY_BIT;
}

static void create_buffer(Dispatch *dispatch, const Exporter *exporter, const Object *object,
                          Allocation *allocation, VkMemoryRequirements2 *needs) {
    VkPhysicalDeviceExternalBufferInfo query = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_BUFFER_INFO, .handleType = MEMORY_HANDLE,
        .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                 VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT |
                 VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT};
    VkExternalBufferProperties answer = {VK_STRUCTURE_TYPE_EXTERNAL_BUFFER_PROPERTIES};
    call_vkGetPhysicalDeviceExternalBufferProperties(dispatch, exporter->physical, &query, &answer);
    note_features(dispatch, "vkGetPhysicalDeviceExternalBufferProperties",
                  answer.externalMemoryProperties.externalMemoryFeatures, allocation);

    VkExternalMemoryBufferCreateInfo external = {
        VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO, .handleTypes = MEMORY_HANDLE};
    VkBufferCreateInfo info = {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, &external,
                               .size = object->width, .usage = query.usage};
    VkBufferMemoryRequirementsInfo2 made = {VK_STRUCTURE_TYPE_BUFFER_MEMORY_REQUIREMENTS_INFO_2};
    call_vkCreateBuffer(dispatch, exporter->handle, &info, NULL, &made.buffer);
    allocation->buffer = dispatch->failed ? NULL : made.buffer;
    call_vkGetBufferMemoryRequirements2(dispatch, exporter->handle, &made, needs);
}

/* GL is told no usage, and lays a texture out for all that its format has (EXT-2). */
static VkImageUsageFlags every_usage(Dispatch *dispatch, const Exporter *exporter,
                                     const Object *object) {
    VkFormatProperties properties = {0};
    call_vkGetPhysicalDeviceFormatProperties(dispatch, exporter->physical,
                                             vulkan_formats[object->format], &properties);
    VkFormatFeatureFlags features =
        object->mapped ? properties.linearTilingFeatures : properties.optimalTilingFeatures;
    VkImageUsageFlags usage = VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT |
                              VK_IMAGE_USAGE_SAMPLED_BIT;
    if (features & VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT)
        usage |= VK_IMAGE_USAGE_STORAGE_BIT;
    if (features & VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BIT)
        usage |= VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT;
    return usage;
}

static void check_image(Dispatch *dispatch, const Exporter *exporter, const VkImageCreateInfo *info,
                        Allocation *allocation) {
    VkPhysicalDeviceExternalImageFormatInfo external = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_IMAGE_FORMAT_INFO, .handleType = MEMORY_HANDLE};
    VkPhysicalDeviceImageFormatInfo2 query = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_IMAGE_FORMAT_INFO_2,
                                              &external,
                                              .format = info->format,
                                              .type = info->imageType,
                                              .tiling = info->tiling,
                                              .usage = info->usage,
                                              .flags = info->flags};
    VkExternalImageFormatProperties answer = {VK_STRUCTURE_TYPE_EXTERNAL_IMAGE_FORMAT_PROPERTIES};
    VkImageFormatProperties2 limits = {VK_STRUCTURE_TYPE_IMAGE_FORMAT_PROPERTIES_2, &answer};
    call_vkGetPhysicalDeviceImageFormatProperties2(dispatch, exporter->physical, &query, &limits);
    note_features(dispatch, "vkGetPhysicalDeviceImageFormatProperties2",
                  answer.externalMemoryProperties.externalMemoryFeatures, allocation);
    VkExtent3D most = limits.imageFormatProperties.maxExtent;
    allocation->max_side = MIN(most.width, most.height);
    /* vkCreateImage does not have to check this. */
    if (info->extent.width > most.width || info->extent.height > most.height)
        dispatch_fail(dispatch, "vkGetPhysicalDeviceImageFormatProperties2",
                      "the image is beyond maxExtent", NULL);
}

static void create_image(Dispatch *dispatch, const Exporter *exporter, const Object *object,
                         Allocation *allocation, VkMemoryRequirements2 *needs) {
    VkExternalMemoryImageCreateInfo external = {VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_IMAGE_CREATE_INFO,
                                                .handleTypes = MEMORY_HANDLE};
    VkImageCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
        .pNext = &external,
        .flags = VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT, /* GL has texture views (EXT-2) */
        .imageType = VK_IMAGE_TYPE_2D,
        .format = vulkan_formats[object->format],
        .extent = {object->width, object->height, 1},
        .mipLevels = 1,
        .arrayLayers = 1,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .tiling = object->mapped ? VK_IMAGE_TILING_LINEAR : VK_IMAGE_TILING_OPTIMAL,
        .usage = every_usage(dispatch, exporter, object),
    };
    VkImageMemoryRequirementsInfo2 made = {VK_STRUCTURE_TYPE_IMAGE_MEMORY_REQUIREMENTS_INFO_2};
    check_image(dispatch, exporter, &info, allocation);
    call_vkCreateImage(dispatch, exporter->handle, &info, NULL, &made.image);
    allocation->image = dispatch->failed ? NULL : made.image;
    allocation->renderable = info.usage & VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT;
    call_vkGetImageMemoryRequirements2(dispatch, exporter->handle, &made, needs);
}

static uint32_t choose_memory_type(Dispatch *dispatch, const Exporter *exporter, uint32_t allowed,
                                   bool mapped) {
    VkMemoryPropertyFlags wanted =
        mapped ? VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT
               : VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
    for (uint32_t type = 0; type < exporter->memory.memoryTypeCount; type++)
        if (allowed >> type & 1U &&
            (exporter->memory.memoryTypes[type].propertyFlags & wanted) == wanted)
            return type;
    dispatch_fail(dispatch, "vkAllocateMemory",
                  mapped ? "no host-coherent memory can hold it" : "no device memory can hold it",
                  NULL);
    return 0;
}

static VkDeviceSize round_up(VkDeviceSize size, VkDeviceSize unit) {
    return unit ? (size + unit - 1) / unit * unit : size;
}

/* A loose fit is whole pages with one to spare, as a sub-allocator's block would be. A dedicated
 * allocation must have its object's size, and no offset. */
static void place(Allocation *allocation, const Layout *layout, VkMemoryRequirements needs) {
    VkDeviceSize page = (VkDeviceSize)sysconf(_SC_PAGESIZE);
    allocation->offset = allocation->dedicated ? 0 : round_up(layout->offset, needs.alignment);
    allocation->size = allocation->offset + needs.size;
    if (!allocation->dedicated && !layout->exact_fit)
        allocation->size = round_up(allocation->size, page) + page;
}

static void map(Dispatch *dispatch, const Exporter *exporter, Allocation *allocation) {
    void *start = NULL;
    VkImageSubresource level = {VK_IMAGE_ASPECT_COLOR_BIT};
    VkSubresourceLayout layout = {0};
    call_vkMapMemory(dispatch, exporter->handle, allocation->memory, 0, VK_WHOLE_SIZE, 0, &start);
    if (allocation->image)
        call_vkGetImageSubresourceLayout(dispatch, exporter->handle, allocation->image, &level,
                                         &layout);
    allocation->mapping =
        dispatch->failed ? NULL : (uint8_t *)start + allocation->offset + layout.offset;
    allocation->pitch = layout.rowPitch;
}

/* In a dry run, `memory` stands for the file's variable with all of the allocation. */
static Allocation write_allocation(Dispatch *dispatch, const Object *object) {
    static const char *const types[] = {
        [CHANNEL_UINT] = "UINT",   [CHANNEL_SINT] = "SINT",          [CHANNEL_UNORM] = "UNORM",
        [CHANNEL_SNORM] = "SNORM", [CHANNEL_HALF] = "SFLOAT",        [CHANNEL_FLOAT] = "SFLOAT",
        [CHANNEL_SRGB] = "SRGB",   [CHANNEL_PACKED] = "UNORM_PACK32"};
    const FormatInfo *info = &formats[object->format];
    char *where = string_format("(Placement){%s, .offset = %u, .exact_fit = %s}",
                                object->mapped ? "HOST_MAPPED" : "DEVICE_LOCAL",
                                object->layout.offset, object->layout.exact_fit ? "true" : "false");
    Text text = {0};
    text_format(&text, "%s_vulkan", object->name);
    Word variable = script_variable(dispatch, "VulkanObject", text.bytes);
    text_clear(&text);
    if (object->format == FORMAT_RGB10_A2)
        text_add(&text, "A2B10G10R10");
    for (size_t i = 0; i < info->channels && object->format != FORMAT_RGB10_A2; i++)
        text_format(&text, "%c%d", "RGBA"[i], 8 * info -> channel_size);
    if (object->kind == KIND_BUFFER)
        script_line(dispatch, "$w = new_vulkan_buffer($n, $s);", variable, object->width, where);
    else
        script_line(dispatch, "$w = new_vulkan_image(VK_FORMAT_$s_$s, $n, $n, $s);", variable,
                    text.bytes, types[info->type], object->width, object->height, where);
    text_free(&text);
    free(where);
    return (Allocation){
        (VkDeviceMemory)variable, .size = script_wide(dispatch, "$w.size", variable),
        .offset = object->layout.offset ? script_wide(dispatch, "$w.offset", variable) : 0,
        .mapping = (uint8_t *)script_wide(dispatch, "$w.mapping", variable),
        .pitch = script_wide(dispatch, "$w.pitch", variable)};
}

static int write_export(Dispatch *dispatch, const char *function, Word source) {
    Word fd = script_variable(dispatch, "int", "fd");
    script_line(dispatch, "$w = $s($w);", fd, function, source);
    return (int)fd;
}

Allocation vulkan_allocate(Dispatch *dispatch, const Exporter *exporter, const Object *object) {
    if (dispatch->script)
        return write_allocation(dispatch, object);
    Allocation allocation = {0};
    VkMemoryDedicatedRequirements alone = {VK_STRUCTURE_TYPE_MEMORY_DEDICATED_REQUIREMENTS};
    VkMemoryRequirements2 needs = {VK_STRUCTURE_TYPE_MEMORY_REQUIREMENTS_2, &alone};
    if (object->kind == KIND_BUFFER)
        create_buffer(dispatch, exporter, object, &allocation, &needs);
    else
        create_image(dispatch, exporter, object, &allocation, &needs);
    /* OpenCL cannot be told that memory is dedicated, so a mere preference is passed over. */
    allocation.dedicated |= alone.requiresDedicatedAllocation != VK_FALSE;
    place(&allocation, &object->layout, needs.memoryRequirements);

    VkMemoryDedicatedAllocateInfo dedication = {VK_STRUCTURE_TYPE_MEMORY_DEDICATED_ALLOCATE_INFO,
                                                .image = allocation.image,
                                                .buffer = allocation.buffer};
    VkExportMemoryAllocateInfo export = {VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO,
                                         allocation.dedicated ? &dedication : NULL, MEMORY_HANDLE};
    VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &export, allocation.size,
                                 choose_memory_type(dispatch, exporter,
                                                    needs.memoryRequirements.memoryTypeBits,
                                                    object->mapped)};
    VkDeviceMemory memory = NULL;
    call_vkAllocateMemory(dispatch, exporter->handle, &info, NULL, &memory);
    allocation.memory = dispatch->failed ? NULL : memory;
    if (allocation.buffer)
        call_vkBindBufferMemory(dispatch, exporter->handle, allocation.buffer, memory,
                                allocation.offset);
    else
        call_vkBindImageMemory(dispatch, exporter->handle, allocation.image, memory,
                               allocation.offset);
    if (object->mapped)
        map(dispatch, exporter, &allocation);
    return allocation;
}

int vulkan_export_memory(Dispatch *dispatch, const Exporter *exporter,
                         const Allocation *allocation) {
    if (dispatch->script)
        return write_export(dispatch, "export_memory", (Word)allocation->memory);
    VkMemoryGetFdInfoKHR info = {VK_STRUCTURE_TYPE_MEMORY_GET_FD_INFO_KHR,
                                 .memory = allocation->memory, .handleType = MEMORY_HANDLE};
    int fd = NO_FD;
    call_vkGetMemoryFdKHR(dispatch, exporter->handle, &info, &fd);
    /* lavapipe reports success when the process has run out of fds. */
    if (fd < 0)
        dispatch_fail(dispatch, "vkGetMemoryFdKHR", "no fd", NULL);
    return dispatch->failed ? NO_FD : fd;
}

void vulkan_free(Dispatch *dispatch, const Exporter *exporter, const Allocation *allocation) {
    if (dispatch->script && allocation->memory) {
        script_line(dispatch, "free_vulkan_object($w);", (Word)allocation->memory);
        return;
    }
    if (allocation->buffer)
        call_vkDestroyBuffer(dispatch, exporter->handle, allocation->buffer, NULL);
    if (allocation->image)
        call_vkDestroyImage(dispatch, exporter->handle, allocation->image, NULL);
    if (allocation->memory)
        call_vkFreeMemory(dispatch, exporter->handle, allocation->memory, NULL);
}

VkSemaphore vulkan_new_semaphore(Dispatch *dispatch, const Exporter *exporter) {
    if (dispatch->script) {
        Word variable = script_variable(dispatch, "VkSemaphore", "semaphore");
        script_line(dispatch, "$w = new_vulkan_semaphore();", variable);
        return (VkSemaphore)variable;
    }
    VkExportSemaphoreCreateInfo export = {VK_STRUCTURE_TYPE_EXPORT_SEMAPHORE_CREATE_INFO,
                                          .handleTypes = SEMAPHORE_HANDLE};
    VkSemaphoreCreateInfo info = {VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &export};
    VkSemaphore semaphore = NULL;
    if (!exporter->has_semaphores)
        dispatch_fail(dispatch, "Vulkan", "the device cannot export semaphores as opaque fds",
                      "update its driver");
    call_vkCreateSemaphore(dispatch, exporter->handle, &info, NULL, &semaphore);
    return dispatch->failed ? NULL : semaphore;
}

int vulkan_export_semaphore(Dispatch *dispatch, const Exporter *exporter, VkSemaphore semaphore) {
    if (dispatch->script)
        return write_export(dispatch, "export_semaphore", (Word)semaphore);
    VkSemaphoreGetFdInfoKHR info = {VK_STRUCTURE_TYPE_SEMAPHORE_GET_FD_INFO_KHR,
                                    .semaphore = semaphore, .handleType = SEMAPHORE_HANDLE};
    int fd = NO_FD;
    call_vkGetSemaphoreFdKHR(dispatch, exporter->handle, &info, &fd);
    return dispatch->failed ? NO_FD : fd;
}

void vulkan_destroy_semaphore(Dispatch *dispatch, const Exporter *exporter, VkSemaphore semaphore) {
    if (semaphore)
        call_vkDestroySemaphore(dispatch, exporter->handle, semaphore, NULL);
}
