#include "driver/backend.h"

static void open_bridge(Device *device, Flavour *flavour __attribute__((unused))) {
    door_fail(device->door, "cuda-egl", "this build cannot run it", NULL);
}

const BridgeBackend cuda_egl_bridge = {.open = open_bridge};
