/* What a campaign's folder remembers, for later campaigns and for those that share it now. Each
 * finding that has a trigger keeps it in its own folder. What has been learnt about the accepted
 * bugs is in builds/, in one list for each build of the drivers. */
#include "campaign/learning.h"

#include "base/clock.h"
#include "base/file.h"
#include "triage/store/finding_store.h"

#include <stdlib.h>
#include <string.h>

char *learnt_build_folder(const Campaign *campaign) {
    return known_build_folder(campaign->options->out, &campaign->discovery->description);
}

/* A file that is damaged only costs the time to learn it again. */
static KnownList read_list(const char *folder, const char *name) {
    char *path = string_format("%s/%s", folder, name);
    KnownList list = {0};
    Text text = {0};
    if (!file_read(path, MAX_TEXT_SIZE, &text, NULL) ||
        !known_parse(text_string(&text), text.size, &list, &(Error){0}))
        known_free(&list);
    text_free(&text);
    free(path);
    return list;
}

/* Takes from `stored` what `bug` lacks. Returns whether there was any. */
static bool merge_variants(KnownBug *bug, KnownBug *stored) {
    bool has_grown = false;
    for (Variant *other = stored->variants.items;
         other < stored->variants.items + stored->variants.count; other++) {
        Variant *own = known_variant_of(bug, &other->program);
        Variant taken = *other;
        if (own && own->check.status < CHECK_GONE && other->check.status >= CHECK_GONE &&
            !own->is_fixed)
            own->check = other->check;
        if (own && !(own->is_guess && !other->is_guess))
            continue;
        *other = own ? *own : (Variant){0};
        if (own)
            *own = taken;
        else
            LIST_ADD(bug->variants, taken);
        has_grown = true;
    }
    return has_grown;
}

static bool recall_accepted(Campaign *campaign) {
    char *folder = learnt_build_folder(campaign);
    KnownList stored = read_list(folder, ACCEPTED_FILE);
    bool has_grown = false;
    for (size_t i = 0; i < stored.count; i++) {
        KnownBug *bug = known_named(campaign->known, stored.items[i]->name);
        /* The list in use may have dropped the programs that these were learnt from. */
        if (bug && known_variant_of(bug, &stored.items[i]->variants.items->program))
            has_grown |= merge_variants(bug, stored.items[i]);
    }
    known_free(&stored);
    free(folder);
    return has_grown;
}

static KnownBug *find_by_folder(const KnownList *known, const char *id) {
    for (size_t i = 0; i < known->count; i++)
        if (known->items[i]->folder && strcmp(known->items[i]->folder, id) == 0)
            return known->items[i];
    return NULL;
}

/* Whether a list in use has every form of a finding. */
static bool is_accepted(const Campaign *campaign, const KnownBug *found) {
    size_t count = 0;
    for (const Variant *variant = found->variants.items;
         variant < found->variants.items + found->variants.count; variant++)
        count += known_covers(campaign->known, variant, &campaign->discovery->description);
    return count == found->variants.count;
}

static bool recall_finding(Campaign *campaign, const char *id) {
    const Description *description = &campaign->discovery->description;
    char *folder = findings_db_folder(&campaign->findings_db, id);
    /* A finding that cannot be listed must be found again, or its bug would fail no run. */
    KnownList stored = finding_store_identify(folder, &(Finding){0}) ? read_list(folder, BUG_FILE)
                                                                     : (KnownList){0};
    KnownBug *own = find_by_folder(campaign->known, id);
    KnownBug *bug = stored.count ? stored.items[0] : NULL;
    bool has_grown = own && bug && merge_variants(own, bug);
    if (!own && bug && known_is_for(bug, description) &&
        variant_has_own_program(bug->variants.items) && !is_accepted(campaign, bug)) {
        bug->folder = memory_copy_string(id);
        LIST_ADD(*campaign->known, bug);
        stored.items[0] = stored.items[--stored.count];
        has_grown = true;
    }
    known_free(&stored);
    free(folder);
    return has_grown;
}

void learnt_recall(Campaign *campaign) {
    if (!campaign->options->out)
        return;
    char *findings = findings_db_folder(&campaign->findings_db, "");
    Names names = dir_list(findings, "*");
    bool has_grown = recall_accepted(campaign);
    for (size_t i = 0; i < names.count; i++)
        has_grown |= recall_finding(campaign, names.items[i]);
    names_free(&names);
    free(findings);
    if (has_grown)
        checks_review(campaign);
    campaign_post_triggers(campaign);
}

bool learnt_save(Campaign *campaign, Error *error) {
    const KnownList *known = campaign->known;
    char *folder = learnt_build_folder(campaign);
    char *path = string_format("%s/" ACCEPTED_FILE, folder);
    Text text = {0};
    Text earlier = {0};
    known_print_header(&text);
    for (size_t i = 0; i < known->count; i++)
        if (!known->items[i]->folder &&
            known_is_for(known->items[i], &campaign->discovery->description))
            known_print(known->items[i], true, &text);
    file_read(path, MAX_TEXT_SIZE, &earlier, NULL);
    bool saved = strcmp(text.bytes, text_string(&earlier)) == 0 ||
                 (file_make_folder(folder, error) && file_write(path, text.bytes, error));
    text_free(&earlier);
    text_free(&text);
    free(path);
    free(folder);
    return saved;
}

void learnt_list_leftovers(Campaign *campaign) {
    char *findings = findings_db_folder(&campaign->findings_db, "");
    Names names = dir_list(findings, "*");
    for (size_t i = 0; i < names.count; i++) {
        char *folder = findings_db_folder(&campaign->findings_db, names.items[i]);
        if (finding_store_awaits_trigger(folder))
            LIST_ADD(campaign->learning.leftovers, memory_copy_string(names.items[i]));
        free(folder);
    }
    names_free(&names);
    free(findings);
}
