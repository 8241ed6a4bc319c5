/* A bug that depends on timing fails many times before it is learnt, in many calls, and most of
 * those failures do not recur. They are kept beside the finding that they resemble. That finding
 * fails the run too, so nothing passes on its looks; and if one is another bug, cured programs will
 * show it again. */
#include "campaign/learning.h"

#include "base/file.h"
#include "finding/input.h"

#include <stdlib.h>

static bool can_take(const Entry *heir, const Entry *entry) {
    return heir != entry && entry_counts(heir) && !entry_known(heir);
}

static bool can_go(const Entry *entry) {
    return entry->is_first && entry->hits && !entry->bug &&
           finding_has_own_program(&entry->finding) &&
           (!entry->finding.serial || !entry->is_pending || entry->finding.kind == FINDING_HANG);
}

Entry *resemblance_by_trigger(const Campaign *campaign, const Entry *entry,
                              const Program *program) {
    const FindingsDb *findings_db = &campaign->findings_db;
    for (size_t i = 0; i < findings_db->count && can_go(entry); i++) {
        Entry *heir = &findings_db->entries[i];
        if (heir->bug && can_take(heir, entry) &&
            (!*entry->finding.frames || finding_shares_frame(&heir->finding, &entry->finding)) &&
            recognize_resembles(heir->bug, program, &entry->finding))
            return heir;
    }
    return NULL;
}

static Entry *by_stored_program(const Campaign *campaign, const Entry *entry) {
    char *folder = findings_db_folder(&campaign->findings_db, entry->id);
    Input input = {0};
    Entry *heir = file_is_folder(folder) && input_load(folder, &input) && !input.raw
                      ? resemblance_by_trigger(campaign, entry, &input.program)
                      : NULL;
    input_free(&input);
    free(folder);
    return heir;
}

/* A learnt one comes first. An invalid call crashes at once, so it explains no other crash. */
static Entry *by_stack(const FindingsDb *findings_db, const Entry *entry) {
    Entry *found = NULL;
    for (Entry *heir = findings_db->entries; heir < findings_db->entries + findings_db->count;
         heir++)
        if (can_take(heir, entry) && finding_shares_frame(&heir->finding, &entry->finding) &&
            (heir->bug ? !known_is_missing_check(heir->bug) && !(found && found->bug) : !found))
            found = heir;
    return found;
}

void resemblance_fold_all(Campaign *campaign) {
    FindingsDb *findings_db = &campaign->findings_db;
    for (size_t i = findings_db->count; findings_db->learns && i-- > 0;) {
        Entry *entry = &findings_db->entries[i];
        if (!can_go(entry))
            continue;
        Entry *heir = by_stack(findings_db, entry);
        heir = heir ? heir : by_stored_program(campaign, entry);
        if (heir)
            findings_db_keep_beside(findings_db, entry, heir);
    }
}
