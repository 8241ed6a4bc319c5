/* What the drivers of a discovery leave untested, and what they have. */
#pragma once

#include "runner/discovery/discovery.h"

#include <jansson.h>

/* Adds the profiles, abilities and formats that the usable ones of these bridges lack, to a list of
 * untested.h. What a bug has cost comes first. */
void discovery_list_untested(const Discovery *discovery, BridgeSet shared, json_t *list);
/* A new object with an array for each of those bridges: its profiles, abilities and formats. */
json_t *discovery_list_present(const Discovery *discovery, BridgeSet shared);
