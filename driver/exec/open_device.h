/* Lists and starts the drivers. They are never shut down, since several do not survive that, so a
 * process opens one Device and keeps it. Not thread-safe, and not safe across fork. */
#pragma once

#include "driver/device/device.h"

void device_list(Door *door, Api api, Listing *listing);
/* Opens the APIs in `wanted`, which has a bit for each, and those of the bridges; and the
 * selection's flavours, each with those of its bridges that are in `shared`. With a log, this is
 * a survey: what fails is only left out, as long as each bridge works in some flavour. */
bool device_open(Device *device, Door *door, const Selection *selection, unsigned wanted,
                 BridgeSet shared, StartupLog *log, Problem *problem);
