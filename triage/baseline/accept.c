#include "triage/baseline/accept.h"

#include "base/suggest.h"
#include "triage/baseline/gather.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const CampaignDir *folder;
    const BugRecords *records;
    const Names *names;
    KnownList *list;
} Accepting;

static bool is_named(const Accepting *accepting, const char *name) {
    for (size_t i = 0; i < accepting->names->count; i++)
        if (strcasecmp(accepting->names->items[i], name) == 0)
            return true;
    return false;
}

/* A bug that has come back can be accepted by the name of its entry. */
static bool is_chosen(const Accepting *accepting, const KnownBug *found) {
    const KnownBug *entry = gather_find(accepting->list, found);
    return !accepting->names->count || is_named(accepting, found->folder) ||
           is_named(accepting, found->name) || (entry && is_named(accepting, entry->name));
}

/* Of the list, or of the folder's records. */
static const char *bug_name_at(const Accepting *accepting, size_t index) {
    const KnownList *list = accepting->list;
    if (index < list->count)
        return list->items[index]->name;
    index -= list->count;
    return index < accepting->records->all.count ? accepting->records->all.items[index].bug->name
                                                 : NULL;
}

static bool has_bug_named(const Accepting *accepting, const char *name) {
    size_t i = 0;
    while (bug_name_at(accepting, i) && strcasecmp(bug_name_at(accepting, i), name) != 0)
        i++;
    return bug_name_at(accepting, i);
}

static bool check_name(const Accepting *accepting, const char *name, Error *error) {
    Suggestion nearest = {name, strlen(name)};
    for (size_t i = 0; i < accepting->folder->findings.count; i++) {
        if (strcasecmp(accepting->folder->findings.items[i].id, name) == 0)
            return true;
        suggestion_offer(&nearest, accepting->folder->findings.items[i].id);
    }
    for (size_t i = 0; bug_name_at(accepting, i); i++)
        suggestion_offer(&nearest, bug_name_at(accepting, i));
    if (!nearest.word)
        return error_set(error, 0, "has no finding '%.200s', nor any other", name);
    return has_bug_named(accepting, name) ||
           error_set(error, 0, "has no finding '%.200s': the nearest is '%s'", name, nearest.word);
}

static bool is_in_list(const Accepting *accepting, const BugRecord *record) {
    const KnownBug *entry = gather_find(accepting->list, record->bug);
    for (size_t i = 0; entry && i < record->bug->variants.count; i++) {
        const Variant *variant = &record->bug->variants.items[i];
        const Variant *twin = gather_find_twin(entry, variant);
        if (!twin || (twin->is_fixed && twin->check.status != CHECK_GONE))
            return false;
    }
    return entry;
}

/* NULL if it is in the list. */
static const char *why_left_out(const Accepting *accepting, const SavedFinding *saved) {
    const BugRecord *record = bug_records_of(accepting->records, saved->id);
    if (record)
        return is_chosen(accepting, record->bug) || is_in_list(accepting, record)
                   ? NULL
                   : "it was not named";
    if (!saved->known)
        return saved_why_no_trigger(saved);
    return has_bug_named(accepting, field_text(saved->json, "known_as"))
               ? NULL
               : "it is a bug of a list that the folder has no copy of, so keep giving that list "
                 "too";
}

/* What an entry was like, as far as a person would want to hear of a change. */
typedef struct {
    size_t variants, fixed, guesses, versions;
} Outline;

static Outline outline_of(const KnownBug *bug) {
    Outline outline = {bug->variants.count, .versions = bug->versions.count};
    for (size_t i = 0; i < bug->variants.count; i++) {
        outline.fixed += bug->variants.items[i].is_fixed;
        outline.guesses += bug->variants.items[i].is_guess && bug->variants.items[i].triggers.count;
    }
    return outline;
}

/* `before` is zeroed for an entry that is new. */
static void describe_change(const KnownBug *bug, Outline before, Names *changes) {
    Outline now = outline_of(bug);
    Text text = {0};
    if (bug->folder && !before.variants)
        text_format(&text, "; accepted%s: %s", now.guesses ? ", with a guess for its trigger" : "",
                    bug->title ? bug->title : bug->folder);
    if (now.fixed > before.fixed && now.fixed == now.variants)
        text_add(&text, "; fixed");
    else if (now.fixed > before.fixed)
        text_format(&text, "; fixed in %zu of its %zu variants", now.fixed, now.variants);
    if (now.fixed < before.fixed)
        text_add(&text, "; no longer fixed");
    if (before.variants && now.variants > before.variants)
        text_format(&text, "; %zu more variant%s", now.variants - before.variants,
                    plural(now.variants - before.variants));
    if (now.guesses < before.guesses)
        text_add(&text, "; its trigger has been learnt");
    if (before.variants && now.versions > before.versions)
        text_format(&text, "; also in version %s", bug->versions.items[now.versions - 1]);
    if (text.size)
        LIST_ADD(*changes, string_format("%s:%s", bug->name, text.bytes + 1));
    text_free(&text);
}

bool accept_findings(const CampaignDir *folder, const BugRecords *records, const Names *names,
                     KnownList *list, Acceptance *acceptance, Error *error) {
    Accepting accepting = {folder, records, names, list};
    *acceptance = (Acceptance){0};
    for (size_t i = 0; i < names->count; i++)
        if (!check_name(&accepting, names->items[i], error))
            return false;
    Outline *before = memory_zeroed(list->count + records->all.count + 1, sizeof *before);
    for (size_t i = 0; i < list->count; i++)
        before[i] = outline_of(list->items[i]);
    for (const BugRecord *record = records->all.items;
         record < records->all.items + records->all.count; record++)
        if (!record->bug->folder || is_chosen(&accepting, record->bug))
            gather_add(list, record->bug, bug_records_drivers(records, record), true);
    for (size_t i = 0; i < list->count; i++)
        describe_change(list->items[i], before[i], &acceptance->changes);
    free(before);
    for (size_t i = 0; i < folder->findings.count; i++) {
        const SavedFinding *saved = &folder->findings.items[i];
        const char *why = why_left_out(&accepting, saved);
        if (why)
            LIST_ADD(acceptance->left_out, string_format("%s: %s", saved->id, why));
        acceptance->lacks_named |= why && is_named(&accepting, saved->id);
    }
    return true;
}

void acceptance_free(Acceptance *acceptance) {
    names_free(&acceptance->changes);
    names_free(&acceptance->left_out);
}
