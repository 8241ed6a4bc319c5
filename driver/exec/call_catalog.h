/* Every row of every calls.def by name, whichever of them this build can make. It is for code that
 * has only the name, from a finding or a campaign's history. */
#pragma once

#include "driver/dispatch/call_group.h"

/* Some one of the bridges must work with all of the abilities, in one of the profiles and on one of
 * the platforms. A set that is empty asks for nothing. */
typedef struct {
    BridgeSet bridges;
    AbilitySet abilities;
    unsigned profiles, platforms;
} CallNeeds;

typedef struct {
    const char *name;
    CallGroup group;
    CallNeeds needs; /* for Fencepost to make it */
} CatalogEntry;

/* NULL if no row has the name. */
const CatalogEntry *call_catalog_find(const char *name);
/* The host's, if no row has the name. */
Api call_catalog_api(const char *name);
