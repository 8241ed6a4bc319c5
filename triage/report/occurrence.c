#include "triage/report/occurrence.h"

#include "triage/report/markup.h"

enum { MOST_NAMED_DEVICES = 4 };

typedef struct {
    uint64_t hits;
    uint64_t chances;      /* programs that could have shown it */
    size_t tested, failed; /* devices */
    Text names;            /* of the first that failed */
} Counts;

/* The most programs of a campaign that can have had the finding's bridges and APIs. */
static uint64_t chances_in(const json_t *campaign, const Filed *filed) {
    uint64_t programs = field_count(campaign, "programs");
    BridgeSet shared = campaign_dir_bridges_of(filed);
    unsigned used = filed->has_program ? program_used_apis(&filed->program) : 0;
    for (Api api = API_GL; api < API_COUNT; api++)
        if (used >> api & 1U &&
            !field_find(json_object_get(campaign, "drivers"), "api", apis[api].name))
            return 0;
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++)
        if (bridge_set_has(shared, bridge))
            programs = MIN(programs, campaign_dir_programs_with(campaign, bridge));
    return programs;
}

static Counts count(const Fleet *fleet, size_t setup, const Filed *filed) {
    Counts counts = {0};
    for (size_t testbed = 0; testbed < fleet->testbeds.count; testbed++) {
        uint64_t hits = 0;
        uint64_t chances = 0;
        for (size_t i = 0; i < fleet->stints.count; i++) {
            const Stint *stint = &fleet->stints.items[i];
            if (stint->testbed != testbed || stint->setup != setup)
                continue;
            chances += chances_in(stint->campaign, filed);
            hits += field_count(
                field_find(json_object_get(stint->campaign, "finding_list"), "id", filed->id),
                "hits");
        }
        counts.hits += hits;
        counts.chances += chances;
        counts.tested += chances || hits;
        if (hits && ++counts.failed <= MOST_NAMED_DEVICES)
            text_format(&counts.names, "%s%s", counts.names.size ? ", " : "",
                        fleet->testbeds.items[testbed].title);
    }
    return counts;
}

static void print_why_untested(const Filed *filed, Text *text) {
    text_add(text, "not tested, as no program used ");
    if (campaign_dir_bridges_of(filed))
        bridge_set_print(campaign_dir_bridges_of(filed), text);
    text_add(text, campaign_dir_bridges_of(filed) ? " with its APIs" : "its APIs");
}

Occurrence occurrence_print(const Fleet *fleet, size_t setup, const Filed *filed, Text *text) {
    const Setup *drivers = &fleet->setups.items[setup];
    const json_t *own = json_object_get(filed->json, "drivers");
    Counts counts = count(fleet, setup, filed);
    /* A campaign that is killed may have saved the finding, and not yet its summary. */
    bool is_own = json_array_size(own) && fleet_same_setup(own, drivers->drivers);
    if (counts.hits)
        text_format(text, "%s hit%s in %s program%s, on %zu of %zu device%s: %s%s",
                    figure_count(counts.hits).text, plural(counts.hits),
                    figure_count(drivers->programs).text, plural(drivers->programs), counts.failed,
                    counts.tested, plural(counts.tested), text_string(&counts.names),
                    counts.failed > MOST_NAMED_DEVICES ? " and others" : "");
    else if (is_own)
        text_add(text, "seen, by a campaign whose summary does not count it");
    else if (counts.chances)
        text_format(text, "not seen in %s program%s on %zu device%s",
                    figure_count(counts.chances).text, plural(counts.chances), counts.tested,
                    plural(counts.tested));
    else
        print_why_untested(filed, text);
    text_free(&counts.names);
    return counts.hits || is_own ? OCCURRENCE_SEEN
           : counts.chances      ? OCCURRENCE_NOT_SEEN
                                 : OCCURRENCE_NOT_TESTED;
}
