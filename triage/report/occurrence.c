#include "triage/report/occurrence.h"

#include "triage/report/bug_records.h"
#include "triage/report/markup.h"
#include "triage/report/standing.h"

enum { MOST_NAMED_DEVICES = 4 };

typedef struct {
    uint64_t hits;
    uint64_t chances;      /* programs that could have shown it */
    size_t tested, failed; /* devices */
    Text names;            /* of the first that failed */
    BugState replayed;     /* by the campaigns that have a verdict */
} Counts;

/* The most programs of a campaign that can have had the finding's bridges and APIs. */
static uint64_t chances_in(const json_t *campaign, const SavedFinding *saved) {
    uint64_t programs = field_count(campaign, "programs");
    BridgeSet shared = campaign_dir_bridges_of(saved);
    unsigned used = saved->has_program ? program_used_apis(&saved->program) : 0;
    for (Api api = FIRST_DRIVER_API; api < API_COUNT; api++)
        if (used >> api & 1U &&
            !field_find(json_object_get(campaign, "drivers"), "api", apis[api].name))
            return 0;
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++)
        if (bridge_set_has(shared, bridge))
            programs = MIN(programs, campaign_dir_programs_with(campaign, bridge));
    return programs;
}

static BugState state_in(const json_t *campaign, const SavedFinding *saved) {
    const json_t *replayed = bug_records_replay_of(campaign, saved);
    return replayed ? standing_of_known(replayed)
                    : bug_state_of(bug_records_status_in(campaign, saved), false);
}

static Counts count(const Fleet *fleet, size_t setup, const SavedFinding *saved) {
    Counts counts = {0};
    for (size_t device = 0; device < fleet->devices.count; device++) {
        uint64_t hits = 0;
        uint64_t chances = 0;
        for (size_t i = 0; i < fleet->runs.count; i++) {
            const CampaignRun *run = &fleet->runs.items[i];
            if (run->device != device || run->setup != setup)
                continue;
            BugState state = state_in(run->campaign, saved);
            /* A pass on one device does not speak for another that has failed. */
            if (state && !(state == BUG_FIXED && counts.replayed))
                counts.replayed = state;
            chances += chances_in(run->campaign, saved);
            hits += field_count(
                field_find(json_object_get(run->campaign, "finding_list"), "id", saved->id),
                "hits");
        }
        counts.hits += hits;
        counts.chances += chances;
        counts.tested += chances || hits;
        if (hits && ++counts.failed <= MOST_NAMED_DEVICES)
            text_format(&counts.names, "%s%s", counts.names.size ? ", " : "",
                        fleet->devices.items[device].title);
    }
    return counts;
}

static void print_why_untested(const SavedFinding *saved, Text *text) {
    text_add(text, "not tested, as no program used ");
    if (campaign_dir_bridges_of(saved))
        bridge_set_print(campaign_dir_bridges_of(saved), text);
    text_add(text, campaign_dir_bridges_of(saved) ? " with its APIs" : "its APIs");
}

Occurrence occurrence_print(const Fleet *fleet, size_t setup, const SavedFinding *saved,
                            Text *text) {
    const Setup *drivers = &fleet->setups.items[setup];
    const json_t *own = json_object_get(saved->json, "drivers");
    Counts counts = count(fleet, setup, saved);
    /* A campaign that is killed may have saved the finding, and not yet its summary. */
    bool is_own = json_array_size(own) && fleet_same_setup(own, drivers->drivers);
    if (counts.hits)
        text_format(text, "%s hit%s in %s program%s, on %zu of %zu device%s: %s%s",
                    figure_count(counts.hits).text, plural(counts.hits),
                    figure_count(drivers->programs).text, plural(drivers->programs), counts.failed,
                    counts.tested, plural(counts.tested), text_string(&counts.names),
                    counts.failed > MOST_NAMED_DEVICES ? " and others" : "");
    else if (counts.replayed && !is_own)
        text_format(text, "%s, by replays of its program", bug_state_names[counts.replayed]);
    else if (is_own)
        text_add(text, "seen, by a campaign whose summary does not count it");
    else if (counts.chances)
        text_format(text, "not seen in %s program%s on %zu device%s",
                    figure_count(counts.chances).text, plural(counts.chances), counts.tested,
                    plural(counts.tested));
    else
        print_why_untested(saved, text);
    text_free(&counts.names);
    static const Occurrence of_replay[] = {[BUG_CHANGED] = OCCURRENCE_CHANGED,
                                           [BUG_STILL_THERE] = OCCURRENCE_STILL_THERE,
                                           [BUG_FIXED] = OCCURRENCE_FIXED};
    return counts.hits || is_own ? OCCURRENCE_SEEN
           : counts.replayed     ? of_replay[counts.replayed]
           : counts.chances      ? OCCURRENCE_NOT_SEEN
                                 : OCCURRENCE_NOT_TESTED;
}
