#include "triage/report/verdict/losses.h"

#include <string.h>

/* One campaign, against those before it on its device. */
typedef struct {
    const json_t *campaign;
    const char *device;
    /* For each bridge that has worked, an object whose keys are what it had. A loss is taken out,
     * so that it is named once. */
    json_t *had;
    Gaps *losses;
} Comparison;

static json_t *set_of(const json_t *list) {
    json_t *set = json_object();
    FOR_EACH_ITEM (entry, list)
        if (json_is_string(entry))
            json_object_set_new(set, json_string_value(entry), json_true());
    return set;
}

static void compare_abilities(const Comparison *comparison, const char *bridge, const json_t *has) {
    json_t *before = json_object_get(comparison->had, bridge);
    json_t *now = set_of(has);
    Text lost = {0};
    for (void *at = json_object_iter(before); at; at = json_object_iter_next(before, at))
        if (!json_object_get(now, json_object_iter_key(at)))
            text_format(&lost, "%s%s", lost.size ? ", " : "", json_object_iter_key(at));
    if (lost.size)
        LIST_ADD(*comparison->losses,
                 string_format("Gone: %s had %s for %s earlier, and not in %s.", comparison->device,
                               lost.bytes, bridge, field_text(comparison->campaign, "name")));
    text_free(&lost);
    json_object_set_new(comparison->had, bridge, now);
}

/* A campaign that did not ask for the bridge says nothing of it. A summary without `has` says
 * only whether it worked. */
static void compare_bridge(const Comparison *comparison, const json_t *record) {
    const char *bridge = field_text(record, "name");
    const json_t *has = json_object_get(json_object_get(comparison->campaign, "has"), bridge);
    bool worked = json_object_get(comparison->had, bridge);
    if (json_is_array(has)) {
        compare_abilities(comparison, bridge, has);
    } else if (field_count(record, "programs") && !worked) {
        json_object_set_new(comparison->had, bridge, json_object());
    } else if (worked && strcmp(field_text(record, "status"), "unusable") == 0) {
        LIST_ADD(*comparison->losses,
                 string_format("Gone: %s had the bridge %s earlier, and not in %s: %s.",
                               comparison->device, bridge, field_text(comparison->campaign, "name"),
                               field_text(record, "reason")));
        json_object_del(comparison->had, bridge);
    }
}

void losses_find(const CampaignDir *folder, const Fleet *fleet, Gaps *losses) {
    json_t *had = json_array();
    for (size_t i = 0; i < fleet->devices.count; i++)
        json_array_append_new(had, json_object());
    for (size_t i = 0; i < json_array_size(folder->campaigns); i++) {
        size_t device = fleet->places[i].device;
        if (device == NO_TESTED_DEVICE)
            continue;
        Comparison comparison = {json_array_get(folder->campaigns, i),
                                 fleet->devices.items[device].title, json_array_get(had, device),
                                 losses};
        const json_t *records = json_object_get(comparison.campaign, "bridges");
        FOR_EACH_ITEM (record, records)
            compare_bridge(&comparison, record);
    }
    json_decref(had);
}
