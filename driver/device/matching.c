#include "driver/device/matching.h"

#include "base/lines.h"

#include <string.h>
#include <strings.h>

static unsigned bit_named(const char *word, const char *const *names, unsigned count) {
    for (unsigned i = 0; i < count; i++)
        if (strcasecmp(word, names[i]) == 0)
            return 1U << i;
    return 0;
}

bool matching_read_platform(const char *word, DeviceOptions *device_options, Error *error) {
    device_options->platforms = bit_named(word, platform_names, PLATFORM_COUNT);
    return device_options->platforms ||
           error_set(error, 0, "'%s' is not device, surfaceless, gbm or glx", word);
}

bool matching_read_profile(const char *word, DeviceOptions *device_options, Error *error) {
    device_options->profiles = bit_named(word, profile_names, PROFILE_COUNT);
    return device_options->profiles || error_set(error, 0, "'%s' is not core or es", word);
}

bool matching_has_uuid(const DeviceInfo *device) {
    static const uint8_t none[UUID_SIZE];
    return memcmp(device->uuid, none, UUID_SIZE) != 0;
}

void matching_print_uuid(const DeviceInfo *device, Text *text) {
    for (size_t i = 0; i < UUID_SIZE && matching_has_uuid(device); i++)
        text_format(text, "%02x", device->uuid[i]);
}

/* Vendors spell their names differently in each API, but start them alike. */
static bool same_vendor(const DeviceInfo *a, const DeviceInfo *b) {
    return strncasecmp(a->vendor, b->vendor, 3) == 0 ||
           (strcasestr(a->vendor, "AMD") && strcasestr(b->vendor, "Advanced Micro")) ||
           (strcasestr(b->vendor, "AMD") && strcasestr(a->vendor, "Advanced Micro"));
}

bool matching_same(const DeviceInfo *a, const DeviceInfo *b) {
    if (a->software || b->software)
        return a->software == b->software;
    if (matching_has_uuid(a) && matching_has_uuid(b))
        return memcmp(a->uuid, b->uuid, UUID_SIZE) == 0;
    return same_vendor(a, b);
}

static int find_same(const Listing *listing, const DeviceInfo *anchor) {
    for (int i = 0; i < listing->count; i++)
        if (matching_same(&listing->devices[i], anchor))
            return i;
    return NO_DEVICE;
}

static int find_wish(const Listing *listing, const char *wish) {
    uint64_t index = 0;
    if (lines_number(wish, &index) && index < MAX_DEVICES)
        return (int)index < listing->count ? (int)index : NO_DEVICE;
    for (int i = 0; i < listing->count; i++)
        if (strcasestr(listing->devices[i].name, wish) ||
            strcasestr(listing->devices[i].vendor, wish))
            return i;
    return NO_DEVICE;
}

static bool refuse_wish(Api api, const Listing *listing, const char *wish, Error *error) {
    Text names = {0};
    for (int i = 0; i < listing->count; i++)
        text_format(&names, "\n  %d  %s", i, listing->devices[i].name);
    error_set(error, 0, "no %s device matches '%s'. These exist:%s", apis[api].title, wish,
              text_string(&names));
    text_free(&names);
    return false;
}

/* Hardware before software, and then the device that the most APIs can use. */
static const DeviceInfo *find_best(const Listing listings[API_COUNT], Api api) {
    const DeviceInfo *best = NULL;
    int best_score = 0;
    for (int i = 0; i < listings[api].count; i++) {
        const DeviceInfo *device = &listings[api].devices[i];
        int score = device->software ? 0 : API_COUNT;
        for (Api other = API_GL; other < API_COUNT; other++)
            score += find_same(&listings[other], device) != NO_DEVICE;
        if (score > best_score) {
            best = device;
            best_score = score;
        }
    }
    return best;
}

bool matching_select(const Listing listings[API_COUNT], const DeviceOptions *device_options,
                     Selection *selection, Error *error) {
    const DeviceInfo *anchor = NULL;
    *selection = (Selection){0};
    for (Api api = 0; api < API_COUNT; api++) {
        selection->index[api] = NO_DEVICE;
        if (!device_options->wish[api] || !listings[api].count)
            continue;
        selection->index[api] = find_wish(&listings[api], device_options->wish[api]);
        if (selection->index[api] == NO_DEVICE)
            return refuse_wish(api, &listings[api], device_options->wish[api], error);
        if (!anchor)
            anchor = &listings[api].devices[selection->index[api]];
    }
    for (Api api = API_GL; api < API_COUNT; api++) {
        if (!listings[api].count || selection->index[api] != NO_DEVICE)
            continue;
        if (!anchor)
            anchor = find_best(listings, api);
        /* Some bridges work between any two devices, so one that differs is better than none. */
        int same = find_same(&listings[api], anchor);
        selection->index[api] = same == NO_DEVICE ? 0 : same;
    }
    return true;
}
