#include "triage/report/markup.h"
#include "triage/report/page/coverage.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *name;
    uint64_t count;
    const CatalogEntry *entry;
    Reachability reachability;
} Tried;

typedef LIST(Tried) Calls;

static void add_call(Calls *calls, const char *name, uint64_t count) {
    /* An older release may have had calls that this one has not. */
    const CatalogEntry *entry = call_catalog_find(name);
    if (entry)
        LIST_ADD(*calls, (Tried){name, count, entry});
}

static int compare_reachabilities(const Tried *a, const Tried *b) {
    return a->reachability.status != b->reachability.status
               ? (int)a->reachability.status - (int)b->reachability.status
               : strcmp(a->reachability.reason, b->reachability.reason);
}

static int compare_calls(const void *left, const void *right) {
    const Tried *a = left;
    const Tried *b = right;
    int order = compare_reachabilities(a, b);
    return order ? order : strcmp(a->name, b->name);
}

static bool has_title(CallGroup group, const char *title) {
    return strcmp(call_groups[group].title, title) == 0;
}

static void draw_family(Text *page, const Calls *calls, const char *title) {
    size_t counts[COVERAGE_STATUS_COUNT] = {0};
    size_t total = 0;
    for (size_t i = 0; i < calls->count; i++) {
        bool belongs = has_title(calls->items[i].entry->group, title);
        counts[calls->items[i].reachability.status] += belongs;
        total += belongs;
    }
    if (!total) {
        markup(page, "<p class=\"absent\"><b>%s</b> is not in the build that ran.</p>\n", title);
        return;
    }
    coverage_open_group(page, title, counts);
    const Tried *last = NULL;
    for (size_t i = 0; i < calls->count; i++) {
        const Tried *call = &calls->items[i];
        const Reachability *reachability = &call->reachability;
        if (!has_title(call->entry->group, title))
            continue;
        if (!last || compare_reachabilities(last, call)) {
            text_add(page, last ? "</ul>\n" : "");
            markup(page, "<p class=\"why\">%s%s%s</p><ul class=\"chips\">",
                   coverage_words[reachability->status], *reachability->reason ? ": " : "",
                   reachability->reason);
        }
        markup(page, "<li class=\"%s\" data-call=\"%s\">%s", coverage_classes[reachability->status],
               call->name, call->name);
        if (call->count)
            markup(page, " <small title=\"%s\">%s</small>", figure_count(call->count).text,
                   figure_rough((double)call->count).text);
        markup(page, "</li>");
        last = call;
    }
    markup(page, "</ul></details>\n");
}

void coverage_draw_calls(Text *page, const CampaignDir *folder, const Machine *machine) {
    Calls calls = {0};
    json_t *counts = folder->tried->calls;
    const char *name;
    json_t *count;
    json_object_foreach(counts, name, count) add_call(&calls, name, field_count(counts, name));
    if (!calls.count) {
        markup(page, "<p>No worker got as far as a driver call.</p>\n");
        return;
    }
    for (size_t i = 0; i < calls.count; i++)
        if (!calls.items[i].count)
            calls.items[i].reachability = reachability_of_call(machine, calls.items[i].entry);
    qsort(calls.items, calls.count, sizeof(Tried), compare_calls);
    markup(page, "<p>Every driver call that Fencepost has, and how often the campaigns' workers "
                 "made it. A few are made only to list devices or after an error.</p>\n");
    coverage_draw_legend(page);
    for (CallGroup group = 0; group < CALL_GROUP_COUNT; group++)
        if (!group || !has_title(group - 1, call_groups[group].title))
            draw_family(page, &calls, call_groups[group].title);
    free(calls.items);
}
