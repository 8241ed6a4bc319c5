/* Starts the drivers. They are never shut down, since several do not survive that, so a process
 * opens one Device and keeps it. Not thread-safe, and not safe across fork. */
#pragma once

#include "driver/description.h"
#include "driver/doorway.h"

typedef struct {
    Door *door;
    Selection selection;
    Description description;
    struct GlDevice *gl;
    struct ClDevice *cl;
    struct CudaDevice *cuda;
    void *bridged[BRIDGE_COUNT]; /* what each bridge keeps for the life of the process */
    int64_t references;          /* see census.h */
    bool drops_shaders; /* for images, after each program: there are thousands, and each is large */
} Device;

void device_list(Door *door, Api api, Listing *listing);
/* Opens the APIs in `wanted`, which has a bit for each, and those of the bridges; and the
 * selection's flavours, each with those of its bridges that are in `shared`. While a bridge is
 * being opened, the beacon's lane is the profile. */
bool device_open(Device *device, Door *door, const Selection *selection, unsigned wanted,
                 BridgeSet shared, Problem *problem);
/* Puts the door's failure into words, and recovers the door. Returns false. */
bool device_refuse(Door *door, Problem *problem);
