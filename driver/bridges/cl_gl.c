#include "driver/backend.h"

static void open_bridge(Device *device, Flavour *flavour __attribute__((unused))) {
    door_fail(device->door, "cl-gl", "this build cannot run it", NULL);
}

const BridgeBackend cl_gl_bridge = {.open = open_bridge};
