#include "driver/backend.h"

static void open_bridge(Device *device, Flavour *flavour __attribute__((unused))) {
    door_fail(device->door, "opaque-fd", "this build cannot run it", NULL);
}

const BridgeBackend opaque_fd_bridge = {.open = open_bridge};
