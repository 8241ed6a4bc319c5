/* Chooses a device for each API, so that by default all of them are one physical device. */
#pragma once

#include "driver/description.h"

/* For each API, a device's index or a part of its name, or NULL to leave the choice open. */
typedef struct {
    const char *wish[API_COUNT];
} Wishes;

/* False if a wish names no device of an API that has some. */
bool matching_select(const Listing listings[API_COUNT], const Wishes *wishes, Selection *selection,
                     Problem *problem);
/* Whether the two are, as far as their drivers tell, one physical device. */
bool matching_same(const DeviceInfo *a, const DeviceInfo *b);
