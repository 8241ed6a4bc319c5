#include "triage/report/coverage.h"
#include "triage/report/markup.h"

#include <stdlib.h>
#include <string.h>

/* The first prefix that a call has counts. */
static const struct {
    const char *prefix, *title;
} families[] = {{"glX", "GLX"}, {"gl", "OpenGL"}, {"egl", "EGL"}, {"cl", "OpenCL"},
                {"cu", "CUDA"}, {"vk", "Vulkan"}, {"X", "Xlib"},  {"", "GBM and DRM"}};

typedef struct {
    const char *name;
    uint64_t count;
    size_t family;
    Reachability reachability;
} Tried;

typedef LIST(Tried) Calls;

static void add_call(Calls *calls, const char *name, uint64_t count) {
    for (size_t i = 0; i < calls->count; i++) {
        if (strcmp(calls->items[i].name, name) == 0) {
            calls->items[i].count += count;
            return;
        }
    }
    size_t family = 0;
    while (family + 1 < COUNT_OF(families) && !string_starts_with(name, families[family].prefix))
        family++;
    LIST_ADD(*calls, (Tried){name, count, family});
}

static int compare_reachabilities(const Tried *a, const Tried *b) {
    return a->reachability.standing != b->reachability.standing
               ? (int)a->reachability.standing - (int)b->reachability.standing
               : strcmp(a->reachability.reason, b->reachability.reason);
}

static int compare_calls(const void *left, const void *right) {
    const Tried *a = left;
    const Tried *b = right;
    int order = compare_reachabilities(a, b);
    return order ? order : strcmp(a->name, b->name);
}

static void draw_family(Text *page, const Calls *calls, size_t family) {
    size_t counts[STANDING_COUNT] = {0};
    size_t total = 0;
    for (size_t i = 0; i < calls->count; i++) {
        counts[calls->items[i].reachability.standing] += calls->items[i].family == family;
        total += calls->items[i].family == family;
    }
    if (!total) {
        markup(page, "<p class=\"absent\"><b>%s</b> is not in the build that ran.</p>\n",
               families[family].title);
        return;
    }
    coverage_open_group(page, families[family].title, counts);
    const Tried *last = NULL;
    for (size_t i = 0; i < calls->count; i++) {
        const Tried *call = &calls->items[i];
        const Reachability *reachability = &call->reachability;
        if (call->family != family)
            continue;
        if (!last || compare_reachabilities(last, call)) {
            text_add(page, last ? "</ul>\n" : "");
            markup(page, "<p class=\"why\">%s%s%s</p><ul class=\"chips\">",
                   standing_words[reachability->standing], *reachability->reason ? ": " : "",
                   reachability->reason);
        }
        markup(page, "<li class=\"%s\" data-call=\"%s\">%s",
               standing_classes[reachability->standing], call->name, call->name);
        if (call->count)
            markup(page, " <small title=\"%s\">%s</small>", figure_count(call->count).text,
                   figure_rough((double)call->count).text);
        markup(page, "</li>");
        last = call;
    }
    markup(page, "</ul></details>\n");
}

void coverage_draw_calls(Text *page, const CampaignDir *folder, const Machine *machine) {
    static const size_t order[COUNT_OF(families)] = {1, 2, 3, 4, 5, 7, 0, 6};
    Calls calls = {0};
    for (size_t i = 0; i < json_array_size(folder->histories); i++) {
        json_t *counts = json_object_get(json_array_get(folder->histories, i), "calls");
        const char *name;
        json_t *count;
        json_object_foreach(counts, name, count) add_call(&calls, name, field_count(counts, name));
    }
    if (!calls.count) {
        markup(page, "<p>No worker got as far as a driver call.</p>\n");
        return;
    }
    for (size_t i = 0; i < calls.count; i++)
        if (!calls.items[i].count)
            calls.items[i].reachability = machine_call_reachability(machine, calls.items[i].name);
    qsort(calls.items, calls.count, sizeof(Tried), compare_calls);
    markup(page, "<p>Every driver call that Fencepost has, and how often the campaigns' workers "
                 "made it. A few are made only to list devices or after an error.</p>\n");
    coverage_draw_legend(page);
    for (size_t i = 0; i < COUNT_OF(order); i++)
        draw_family(page, &calls, order[i]);
    free(calls.items);
}
