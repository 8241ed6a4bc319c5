#include "driver/exec/call_catalog.h"

#include "base/memory.h"
#include "program/capabilities.h"

#include <string.h>

/* The words of the `needs` column. */
#define ALWAYS .bridges = 0
#define FOR(bridge) .bridges = ONLY(bridge)
#define FOR_EITHER(first, second) .bridges = (ONLY(first) | ONLY(second))
#define WITH(ability) .abilities = ABLE(ability)
#define FOR_WITH(bridge, ability) FOR(bridge), WITH(ability)
#define DESKTOP .profiles = 1U << PROFILE_CORE
#define ON(platform) .platforms = 1U << PLATFORM_##platform
#define NOT_ON(platform) .platforms = ~(1U << PLATFORM_##platform)

#define CALL(group, type, name, failing, needs, ...) {#name, CALLS_##group, {needs}},
#define WRAPPED CALL
static const CatalogEntry entries[] = {
#include "driver/cl/calls.def"
#include "driver/cuda/calls.def"
#include "driver/cuda/egl_calls.def"
#include "driver/gbm/calls.def"
#include "driver/gl/calls.def"
#include "driver/gl/glx_calls.def"
#include "driver/vulkan/calls.def"
};

const CatalogEntry *call_catalog_find(const char *name) {
    for (size_t i = 0; i < COUNT_OF(entries); i++)
        if (strcmp(entries[i].name, name) == 0)
            return &entries[i];
    return NULL;
}

Api call_catalog_api(const char *name) {
    const CatalogEntry *entry = call_catalog_find(name);
    return entry ? call_groups[entry->group].api : API_HOST;
}
