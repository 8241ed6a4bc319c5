#include "triage/report/not_tested.h"

#include "finding/untested.h"
#include "triage/report/markup.h"

#include <stdlib.h>
#include <string.h>

/* Campaigns can leave one thing out for different reasons, each of which may quote a driver. */
enum { MOST_REASONS = 3 };

/* Its strings are borrowed from the campaigns' lists. */
typedef struct {
    const char *what, *reasons[MOST_REASONS];
    size_t campaigns, last_campaign;
    size_t rank; /* the most entries that any campaign lists as graver */
} MergedEntry;

typedef struct {
    LIST(MergedEntry) entries;
    json_t *indices; /* into `entries`, by `what` */
} MergedList;

BridgeSet not_tested_bridge(const char *what) {
    if (!string_starts_with(what, UNTESTED_BRIDGE))
        return 0;
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++)
        if (strcmp(what + strlen(UNTESTED_BRIDGE), bridges[bridge].name) == 0)
            return 1U << bridge;
    return 0;
}

bool not_tested_is_recorded(const json_t *campaign) {
    return json_is_array(json_object_get(campaign, "not_tested"));
}

/* A new reference. A summary of the first release tells only of whole bridges. */
static json_t *list_of(const json_t *campaign) {
    if (not_tested_is_recorded(campaign))
        return json_incref(json_object_get(campaign, "not_tested"));
    const json_t *records = json_object_get(campaign, "bridges");
    json_t *list = json_array();
    FOR_EACH_ITEM (record, records)
        if (!field_count(record, "programs"))
            untested_format(list, field_text(record, "reason"), UNTESTED_BRIDGE "%s",
                            field_text(record, "name"));
    return list;
}

static void add_reason(MergedEntry *merged, const char *why) {
    size_t at = 0;
    while (at < MOST_REASONS && merged->reasons[at] && strcmp(merged->reasons[at], why) != 0)
        at++;
    if (at < MOST_REASONS && *why)
        merged->reasons[at] = why;
}

static void add_entry(MergedList *all, const json_t *entry, size_t campaign, size_t rank) {
    const char *what = field_text(entry, "what");
    const json_t *found = json_object_get(all->indices, what);
    size_t index = found ? (size_t)json_integer_value(found) : all->entries.count;
    if (index >= all->entries.count) {
        json_object_set_new_nocheck(all->indices, what, json_integer((json_int_t)index));
        LIST_ADD(all->entries, (MergedEntry){what, .last_campaign = SIZE_MAX});
    }
    MergedEntry *merged = &all->entries.items[index];
    merged->campaigns += merged->last_campaign != campaign;
    merged->last_campaign = campaign;
    merged->rank = MAX(merged->rank, rank);
    add_reason(merged, field_text(entry, "why"));
}

static int compare_entries(const void *left, const void *right) {
    const MergedEntry *a = left;
    const MergedEntry *b = right;
    return a->rank == b->rank ? strcmp(a->what, b->what) : a->rank < b->rank ? -1 : 1;
}

static json_t *describe(const MergedEntry *merged, size_t campaigns) {
    Text why = {0};
    for (size_t i = 0; i < MOST_REASONS && merged->reasons[i]; i++)
        text_format(&why, "%s%s", i ? "; or " : "", merged->reasons[i]);
    json_t *entry = json_pack("{ss ss}", "what", merged->what, "why", text_string(&why));
    if (merged->campaigns < campaigns)
        json_object_set_new(entry, "share",
                            json_sprintf("in %s of %s campaigns",
                                         figure_count(merged->campaigns).text,
                                         figure_count(campaigns).text));
    text_free(&why);
    return entry;
}

json_t *not_tested_of(const CampaignDir *folder, const Fleet *fleet) {
    size_t campaigns = json_array_size(folder->campaigns);
    MergedList all = {.indices = json_object()};
    json_t *lists = json_array();
    for (size_t i = 0; i < campaigns; i++) {
        size_t device = fleet->places[i].device;
        BridgeSet ran = device == NO_TESTED_DEVICE ? 0 : fleet->devices.items[device].bridges;
        json_t *list = list_of(json_array_get(folder->campaigns, i));
        json_array_append_new(lists, list);
        for (size_t rank = 0; rank < json_array_size(list); rank++) {
            const json_t *entry = json_array_get(list, rank);
            if (*field_text(entry, "what") && !(not_tested_bridge(field_text(entry, "what")) & ran))
                add_entry(&all, entry, i, rank);
        }
    }
    if (all.entries.count)
        qsort(all.entries.items, all.entries.count, sizeof(MergedEntry), compare_entries);
    json_t *merged = json_array();
    for (size_t i = 0; i < all.entries.count; i++)
        json_array_append_new(merged, describe(&all.entries.items[i], campaigns));
    free(all.entries.items);
    json_decref(all.indices);
    json_decref(lists);
    return merged;
}

void not_tested_print_brief(const json_t *list, const char *where, Text *text) {
    json_t *qualified = json_array();
    FOR_EACH_ITEM (entry, list) {
        const char *share = field_text(entry, "share");
        json_array_append_new(
            qualified, *share ? json_pack("{ss++}", "what", field_text(entry, "what"), " ", share)
                              : json_incref(entry));
    }
    untested_print_brief(qualified, where, text);
    json_decref(qualified);
}
