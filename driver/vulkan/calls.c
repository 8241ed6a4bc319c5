#include "driver/vulkan/calls.h"

#include "base/memory.h"
#include "driver/device/library.h"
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

static const char *vulkan_error(Failing failing __attribute__((unused)), int code) {
    return error_name(names, COUNT_OF(names), code);
}

#define CALL(type, name, failing, ...)                                                             \
    static PFN_##name entry_##name;                                                                \
    DEFINE_CALL(type, info_##name, #name, failing, vulkan_error,                                   \
                INVOKE(entry_##name, __VA_ARGS__), __VA_ARGS__)
#define VOID(name, ...)                                                                            \
    static PFN_##name entry_##name;                                                                \
    DEFINE_CALL(void, info_##name, #name, FAILS_SILENTLY, vulkan_error,                            \
                (INVOKE(entry_##name, __VA_ARGS__), 0), __VA_ARGS__)
#define EXTENSION(name, ...) CALL(VkResult, name, FAILS_STATUS, __VA_ARGS__)
#include "driver/vulkan/calls.def"
#undef CALL
#undef VOID
#undef EXTENSION

bool vulkan_calls_load(Error *error) {
    static const EntryPoint entries[] = {
#define CALL(type, name, ...) {#name, &entry_##name},
#define VOID(name, ...) {#name, &entry_##name},
#define EXTENSION(...)
#include "driver/vulkan/calls.def"
#undef CALL
#undef VOID
#undef EXTENSION
    };
    return library_load("libvulkan.so.1", entries, COUNT_OF(entries), error);
}

void vulkan_calls_extend(Dispatch *dispatch, VkDevice device) {
#define CALL(...)
#define VOID(...)
#define EXTENSION(name, ...)                                                                       \
    entry_##name = (PFN_##name)call_vkGetDeviceProcAddr(dispatch, device, #name);
#include "driver/vulkan/calls.def"
}

const void *vulkan_calls_address(void) {
    return (const void *)entry_vkGetMemoryFdKHR;
}
