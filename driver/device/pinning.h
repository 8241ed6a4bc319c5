/* Holds every API to one GPU, for --gpu. Where matching.h makes the best of what there is, this
 * refuses whatever may be another device. */
#pragma once

#include "driver/device/matching.h"

/* As matching_select, for `device_options->gpu`. `used` has a bit for each API that must have that
 * GPU if it has any device; another that lacks it has its listing emptied, with the reason. */
bool pinning_select(Listing listings[API_COUNT], const DeviceOptions *device_options, unsigned used,
                    Selection *selection, Error *error);
/* Whether a device, listed anew, may be opened as the selection's. A GPU that is lost gives its
 * place in the list to the next device. */
bool pinning_allows(const Selection *selection, Api api, const DeviceInfo *device);
