/* call_vkMapMemory(dispatch, ...) and the like, for every row of calls.def. */
#pragma once

#include "driver/device/library.h"
#include "driver/dispatch/call_table.h"

#include <vulkan/vulkan_core.h>

#define CALL DECLARED_CALL
#include "driver/vulkan/calls.def"
#undef CALL

/* Finds the calls of the device's extensions. Those of one that is not enabled stay unusable. */
void vulkan_calls_extend(Dispatch *dispatch, VkDevice device);
