#include "triage/report/standing.h"

#include "finding/failure_rate.h"
#include "triage/report/bug_records.h"

#include <stdlib.h>
#include <string.h>

/* The bug that covers the variant, in the list of a campaign after the finding's last. */
static const KnownBug *find_acceptance(const BugRecords *records, const BugRecord *found,
                                       const Variant *variant) {
    for (size_t i = records->all.count;
         i-- > 0 && records->all.items[i].campaign > found->campaign;) {
        const KnownBug *bug = records->all.items[i].bug;
        for (size_t j = 0; j < bug->variants.count && !bug->folder && bug->api == found->bug->api;
             j++)
            if (!bug->variants.items[j].is_fixed &&
                variant_covers(&bug->variants.items[j], variant))
                return bug;
    }
    return NULL;
}

static void judge_finding(const BugRecords *records, const BugRecord *record, SavedFinding *saved) {
    const KnownBug *bug = record->bug;
    const KnownBug *accepted = find_acceptance(records, record, bug->variants.items);
    for (size_t i = 1; i < bug->variants.count && accepted; i++)
        accepted = find_acceptance(records, record, &bug->variants.items[i]) ? accepted : NULL;
    if (accepted)
        saved->accepted_as = memory_copy_string(accepted->name);
    saved->state = bug_state_of(known_status(bug), record->is_fixed_in_part);
    if (saved->state == BUG_STILL_THERE && !bug_records_is_current(records, record))
        saved->state = BUG_UNTESTED;
}

/* The tasks of one night run side by side, and each takes the others' findings for earlier ones. */
static bool is_earlier(const CampaignDir *folder, const Fleet *fleet, const SavedFinding *saved) {
    const json_t *last = field_find(folder->campaigns, "name", field_text(folder->summary, "name"));
    bool is_listed = false;
    FOR_EACH_ITEM (campaign, folder->campaigns) {
        const json_t *entry =
            field_find(json_object_get(campaign, "finding_list"), "id", saved->id);
        bool is_tonight = campaign == last || !fleet_came_after(fleet, last, campaign) ||
                          (*field_text(last, "task") &&
                           strcmp(field_text(last, "task"), field_text(campaign, "task")) == 0);
        if (entry && is_tonight && !json_is_true(json_object_get(entry, "earlier")))
            return false;
        is_listed |= entry != NULL;
    }
    return is_listed;
}

void standing_judge(CampaignDir *folder) {
    BugRecords records = bug_records_load(folder);
    for (size_t i = 0; i < folder->findings.count; i++) {
        SavedFinding *saved = &folder->findings.items[i];
        const BugRecord *record = bug_records_of(&records, saved->id);
        if (!saved->json || saved->known)
            continue;
        saved->is_earlier = is_earlier(folder, &records.fleet, saved);
        if (record)
            judge_finding(&records, record, saved);
    }
    for (size_t i = 0; i < records.gaps.count; i++)
        LIST_ADD(folder->gaps, memory_copy_string(records.gaps.items[i]));
    bug_records_free(&records);
    campaign_dir_sort(folder);
}

void standing_print(const SavedFinding *saved, Text *text) {
    if (saved->accepted_as)
        text_format(text, "accepted since, as %s", saved->accepted_as);
    else if (saved->is_earlier || saved->state == BUG_FIXED)
        text_format(text, "from an earlier campaign, and %s", bug_state_names[saved->state]);
}

BugState standing_of_known(const json_t *entry) {
    return bug_state_of(check_status_named(field_text(entry, "status")),
                        field_count(entry, "variants_fixed"));
}

void standing_explain_known(const json_t *entry, Text *text) {
    CheckStatus status = check_status_named(field_text(entry, "status"));
    uint64_t fixed = field_count(entry, "variants_fixed");
    if (status == CHECK_GONE && field_number(entry, "ruled_out") > 0) {
        text_add(text, "a rate of ");
        rate_print_value(field_number(entry, "ruled_out"), text);
        text_add(text, " or more is ruled out");
    } else if (status == CHECK_FAILS_OTHERWISE) {
        text_format(text, "its program fails in another way: %s",
                    field_text(entry, "other_signature"));
    } else if (status == CHECK_OCCURS && json_is_true(json_object_get(entry, "was_fixed"))) {
        text_add(text, "it was accepted as fixed and has come back, so it is a new finding");
    } else if (status == CHECK_OCCURS && fixed) {
        text_format(text, "it is fixed in %lu of its %lu variants", fixed,
                    field_count(entry, "variants"));
    } else if (status < CHECK_GONE) {
        text_add(text, status == CHECK_UNDECIDED    ? "it had too few runs to tell"
                       : status == CHECK_CANNOT_RUN ? "its program cannot run here"
                                                    : "its program was not replayed");
    }
}

void standing_count_known(const CampaignDir *folder, Text *text) {
    size_t counts[BUG_STATE_COUNT] = {0};
    FOR_EACH_ITEM (entry, campaign_dir_known_bugs(folder))
        counts[standing_of_known(entry)] += !json_is_false(json_object_get(entry, "accepted"));
    bug_state_print_counts(counts, text);
}
