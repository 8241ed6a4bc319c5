/* --devices: runs a command on several GPUs at once, each in a process of its own. */
#pragma once

#include "cli/common/options.h"

/* `device` is the GL device that the options now name, or NO_DEVICE without --devices. */
typedef Status DeviceCommand(const Options *options, int device, void *context);

/* Returns the gravest status. Each line that a device's process prints gets its number in front. */
Status multi_gpu_run(const Options *options, DeviceCommand *command, void *context);
