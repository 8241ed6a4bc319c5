/* call_vkMapMemory(dispatcher, ...) and the like, for every row of calls.def. */
#pragma once

#include "base/error.h"
#include "driver/dispatch/call_table.h"

#include <vulkan/vulkan_core.h>

/* Finds the loader and its functions. No call may be made until this has succeeded. */
bool vulkan_calls_load(Error *error);
/* Finds the functions of the device's extensions. Those of one that is not enabled stay unusable.
 */
void vulkan_calls_extend(Dispatch *dispatch, VkDevice device);
/* An address inside the device's driver. */
const void *vulkan_calls_address(void);

#define CALL(type, name, failing, ...) DECLARE_CALL(type, call_##name, info_##name, __VA_ARGS__)
#define VOID(name, ...) DECLARE_CALL(void, call_##name, info_##name, __VA_ARGS__)
#define EXTENSION(name, ...) DECLARE_CALL(VkResult, call_##name, info_##name, __VA_ARGS__)
#include "driver/vulkan/calls.def"
#undef CALL
#undef VOID
#undef EXTENSION
