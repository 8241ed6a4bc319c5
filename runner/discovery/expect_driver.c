#include "runner/discovery/expect_driver.h"

#include "base/memory.h"
#include "base/text.h"
#include "finding/finding.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Vulkan's driver takes the host's place among the APIs. */
#define EXPORTER API_HOST

enum { LEAST_ID_DIGITS = 8 };

static const DriverInfo *driver_of(const Description *description, Api api) {
    return api == EXPORTER ? &description->exporter : &description->drivers[api];
}

static const char *name_of(Api api) {
    return api == EXPORTER ? EXPORTER_NAME : apis[api].name;
}

static char *resolve(const char *path) {
    char *real = realpath(path, NULL);
    return real ? real : memory_copy_string(path);
}

static bool is_met_by(const char *item, const DriverInfo *driver) {
    char *wanted = resolve(item);
    size_t length = strlen(wanted);
    bool is_one = false;
    bool holds_all = driver->library_count > 0;
    for (size_t i = 0; i < driver->library_count; i++) {
        const Library *library = &driver->libraries[i];
        char *path = resolve(library->path);
        is_one |=
            strcmp(path, wanted) == 0 || (strlen(item) >= LEAST_ID_DIGITS &&
                                          strncasecmp(library->build_id, item, strlen(item)) == 0);
        holds_all &= strncmp(path, wanted, length) == 0 && path[length] == '/';
        free(path);
    }
    free(wanted);
    return is_one || holds_all;
}

static bool refuse_item(const char *item, const Description *description, unsigned asked,
                        Error *error) {
    Text loaded = {0};
    for (Api api = 0; api < API_COUNT; api++) {
        const DriverInfo *driver = driver_of(description, api);
        for (size_t i = 0; asked >> api & 1U && i < driver->library_count; i++)
            text_format(&loaded, "%s%s", loaded.size ? ", " : "", driver->libraries[i].path);
    }
    error_set(error, 0, "--expect-driver: '%.120s' was not loaded: %s%s", item,
              loaded.size ? "in use are " : "no such driver works; see `fencepost doctor`",
              text_string(&loaded));
    text_free(&loaded);
    return false;
}

static bool check_item(const char *item, const Description *description, unsigned used,
                       Error *error) {
    unsigned asked = ~0U;
    const char *place = item;
    for (Api api = 0; api < API_COUNT; api++) {
        size_t length = strlen(name_of(api));
        if (strncasecmp(item, name_of(api), length) == 0 && item[length] == '=') {
            asked = 1U << api;
            place = item + length + 1;
        }
    }
    bool is_met = place != item && !(asked & used);
    for (Api api = 0; api < API_COUNT && *place; api++)
        is_met |= asked >> api & 1U && is_met_by(place, driver_of(description, api));
    return is_met || refuse_item(item, description, asked, error);
}

bool expect_driver_check(const char *list, const Description *description, unsigned used,
                         Error *error) {
    char *copy = memory_copy_string(list);
    bool is_met = true;
    used &= ~(1U << EXPORTER);
    used |= (unsigned)(description->exporter.library_count > 0) << EXPORTER;
    for (char *rest = copy, *item; is_met && (item = strsep(&rest, ","));)
        is_met = check_item(item, description, used, error);
    free(copy);
    return is_met;
}
