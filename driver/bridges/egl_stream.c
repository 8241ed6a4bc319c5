#include "driver/backend.h"

static void open_bridge(Device *device, Flavour *flavour __attribute__((unused))) {
    door_fail(device->door, "egl-stream", "this build cannot run it", NULL);
}

const BridgeBackend egl_stream_bridge = {.open = open_bridge};
