#include "driver/backend.h"

static void open_bridge(Device *device, Flavour *flavour __attribute__((unused))) {
    door_fail(device->door, "dma-buf", "this build cannot run it", NULL);
}

const BridgeBackend dma_buf_bridge = {.open = open_bridge};
