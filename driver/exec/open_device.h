/* Lists and starts the drivers. They are never shut down, since several do not survive that, so a
 * process opens one Device and keeps it. Not thread-safe, and not safe across fork. */
#pragma once

#include "driver/device/device.h"

void device_list(Dispatch *dispatch, Api api, Listing *listing);
/* Opens the APIs in `wanted`, which has a bit for each, and those of the bridges; and the
 * selection's GL configurations, each with those of its bridges that are in `shared`. With a log,
 * this is a discovery: what fails is only left out, as long as each bridge works in some GL
 * configuration. */
bool device_open(Device *device, Dispatch *dispatch, const Selection *selection, unsigned wanted,
                 BridgeSet shared, StartupLog *log, Error *error);
