/* --expect-driver: makes sure that the drivers in use are the builds that the user means to test.
 */
#pragma once

#include "driver/device/description.h"

/* `list` is items with commas. Each is a folder that holds all of a driver's libraries, or the path
 * or the start of the build id of one. `API=` before it names the driver; one of an API that is not
 * among `used`, which has a bit for each, is passed over. */
bool expect_driver_check(const char *list, const Description *description, unsigned used,
                         Error *error);
