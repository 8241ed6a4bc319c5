#include "driver/vulkan/calls.h"

#include "base/memory.h"
#include "driver/dispatch/error_names.h"

static const ErrorName names[] = {
    ERROR_NAME(VK_INCOMPLETE),
    ERROR_NAME(VK_ERROR_OUT_OF_HOST_MEMORY),
    ERROR_NAME(VK_ERROR_OUT_OF_DEVICE_MEMORY),
    ERROR_NAME(VK_ERROR_INITIALIZATION_FAILED),
    ERROR_NAME(VK_ERROR_DEVICE_LOST),
    ERROR_NAME(VK_ERROR_MEMORY_MAP_FAILED),
    ERROR_NAME(VK_ERROR_EXTENSION_NOT_PRESENT),
    ERROR_NAME(VK_ERROR_FEATURE_NOT_PRESENT),
    ERROR_NAME(VK_ERROR_INCOMPATIBLE_DRIVER),
    ERROR_NAME(VK_ERROR_TOO_MANY_OBJECTS),
    ERROR_NAME(VK_ERROR_FORMAT_NOT_SUPPORTED),
    ERROR_NAME(VK_ERROR_UNKNOWN),
    ERROR_NAME(VK_ERROR_INVALID_EXTERNAL_HANDLE),
};

static const char *vulkan_error(const Call *call __attribute__((unused)), int code) {
    return error_name(names, COUNT_OF(names), code);
}

#define CALL_ERROR vulkan_error
#define CALL LOADED_CALL
#include "driver/vulkan/calls.def"

void vulkan_calls_extend(Dispatch *dispatch, VkDevice device) {
    for (const Call *call = first_call; call < end_of_calls; call++)
        if (call->group == CALLS_VULKAN_DEVICE)
            library_set_address(
                call, (const void *)call_vkGetDeviceProcAddr(dispatch, device, call->symbol));
}
