#include "triage/baseline/compare.h"

#include "finding/json.h"
#include "triage/baseline/gather.h"
#include "triage/trigger/recognize.h"

#include <stdlib.h>
#include <string.h>

const char *const change_names[CHANGE_COUNT] = {"new", "changed", "untested", "fixed", "unchanged"};

typedef struct {
    Compared old, new;
    KnownList before, after; /* each folder's bugs, with their checks on its last drivers */
    bool *is_matched;        /* for each of `after` */
    json_t *rows;
} Comparison;

typedef struct {
    const char *name, *title, *old_finding, *new_finding;
} Subject;

typedef struct {
    Change change;
    const char *why, *signature; /* the second may be NULL */
} Judgement;

static KnownList gather_folder(const BugRecords *records) {
    KnownList list = {0};
    for (const BugRecord *record = records->all.items;
         record < records->all.items + records->all.count; record++) {
        KnownBug bug = *record->bug;
        bug.variants.items = memory_copy(bug.variants.items, bug.variants.count * sizeof(Variant));
        for (size_t i = 0; i < bug.variants.count && !bug_records_is_current(records, record); i++)
            bug.variants.items[i].check = (Check){0};
        gather_add(&list, &bug, bug_records_drivers(records, record), false);
        free(bug.variants.items);
    }
    return list;
}

/* Two folders can give one id to different bugs, and a script needs each name once. */
static void add_row(Comparison *comparison, Subject subject, Judgement verdict) {
    char *name = memory_copy_string(subject.name);
    for (size_t number = 2; field_find(comparison->rows, "name", name); number++) {
        free(name);
        name = string_format("%s-%zu", subject.name, number);
    }
    char *why = string_format("%s%s", verdict.why, verdict.signature ? verdict.signature : "");
    size_t place = 0;
    for (Change change = 0; change <= verdict.change; change++)
        while (strcmp(field_text(json_array_get(comparison->rows, place), "status"),
                      change_names[change]) == 0)
            place++;
    // clang-format off
    json_array_insert_new(comparison->rows, place, json_pack("{so ss so? so so? so?}",
        "name", json_from_foreign(name),
        "status", change_names[verdict.change],
        "title", subject.title && *subject.title ? json_from_foreign(subject.title) : NULL,
        "why", json_from_foreign(why),
        "old_finding", subject.old_finding ? json_from_foreign(subject.old_finding) : NULL,
        "new_finding", subject.new_finding ? json_from_foreign(subject.new_finding) : NULL));
    // clang-format on
    free(why);
    free(name);
}

static bool is_absent(const Variant *variant) {
    return variant->check.status == CHECK_GONE ||
           (variant->is_fixed && variant->check.status < CHECK_GONE);
}

static bool has_come_back(const Variant *variant) {
    return variant && variant->is_fixed && variant->check.status == CHECK_OCCURS;
}

static bool has_twin(const KnownBug *bug, const KnownBug *other) {
    for (size_t i = 0; i < other->variants.count && bug->api == other->api; i++)
        if (gather_find_twin(bug, &other->variants.items[i]))
            return true;
    return false;
}

/* By the test that a campaign would have made, if it had had the old bug in a list. */
static bool has_form_of(const KnownBug *bug, const KnownBug *old) {
    for (size_t i = 0; i < old->variants.count && bug->api == old->api; i++) {
        const Variant *earlier = &old->variants.items[i];
        for (const Variant *variant = bug->variants.items;
             variant < bug->variants.items + bug->variants.count; variant++)
            if (variant->check.status == CHECK_OCCURS &&
                (variant_covers(earlier, variant) ||
                 (variant->triggers.count && variant_shares_way(earlier, variant) &&
                  recognize_is_form_of(old, earlier, variant, true))))
                return true;
    }
    return false;
}

/* What the new folder has seen of one old bug, in counts of its variants. */
typedef struct {
    size_t present; /* in the old folder */
    size_t still_there, fixed, back;
    bool shows_otherwise; /* some other program has shown it */
    const char *other_way, *finding;
} Sightings;

static void weigh_variant(const Variant *variant, const Variant *twin, Sightings *seen) {
    CheckStatus status = twin ? twin->check.status : CHECK_NOT_MADE;
    bool fails_as_before = status == CHECK_FAILS_OTHERWISE && variant->check.status == status &&
                           strcmp(finding_bug_key(variant->check.other_signature).text,
                                  finding_bug_key(twin->check.other_signature).text) == 0;
    seen->present += !is_absent(variant);
    if (status == CHECK_OCCURS &&
        (is_absent(variant) || (has_come_back(twin) && !has_come_back(variant))))
        seen->back++;
    else if (status == CHECK_OCCURS || fails_as_before)
        seen->still_there++;
    else if (status == CHECK_FAILS_OTHERWISE)
        seen->other_way = twin->check.other_signature;
    else
        seen->fixed += status == CHECK_GONE && !is_absent(variant);
}

/* Where the new folder has the old bug's own programs, its campaigns have told its other findings
 * apart by experiment, which no reading of triggers may undo. */
static Sightings weigh(Comparison *comparison, const KnownBug *old) {
    const KnownList *after = &comparison->after;
    Sightings seen = {0};
    bool is_listed = false;
    for (size_t i = 0; i < after->count; i++)
        is_listed |= has_twin(after->items[i], old);
    for (size_t i = 0; i < after->count; i++) {
        const KnownBug *bug = after->items[i];
        if (!(is_listed ? has_twin : has_form_of)(bug, old))
            continue;
        comparison->is_matched[i] = true;
        seen.finding = seen.finding ? seen.finding : bug->folder;
        for (size_t j = 0; j < bug->variants.count; j++)
            seen.shows_otherwise |= bug->variants.items[j].check.status == CHECK_OCCURS &&
                                    !gather_find_twin(old, &bug->variants.items[j]);
    }
    for (const Variant *variant = old->variants.items;
         variant < old->variants.items + old->variants.count; variant++) {
        const Variant *twin = NULL;
        for (size_t i = 0; i < after->count; i++) {
            const Variant *next = after->items[i]->api == old->api
                                      ? gather_find_twin(after->items[i], variant)
                                      : NULL;
            twin = next && (!twin || next->check.status > twin->check.status) ? next : twin;
        }
        weigh_variant(variant, twin, &seen);
    }
    return seen;
}

static bool is_fixed_in_part(const BugRecords *records, const char *id) {
    const BugRecord *record = id ? bug_records_of(records, id) : NULL;
    return record && record->is_fixed_in_part;
}

/* CHANGE_COUNT for a bug that neither folder has. */
static Judgement judge(const Comparison *comparison, const KnownBug *old, Sightings seen) {
    bool shows = seen.still_there || seen.shows_otherwise;
    bool is_partly_fixed = is_fixed_in_part(comparison->new.records, seen.finding) &&
                           !is_fixed_in_part(comparison->old.records, old->folder);
    if ((seen.back && !seen.still_there) || (!seen.present && shows))
        return (Judgement){CHANGE_NEW, "it was fixed, and has come back"};
    if (seen.back)
        return (Judgement){CHANGE_CHANGED, "a variant that was fixed has come back"};
    if (seen.other_way)
        return (Judgement){CHANGE_CHANGED,
                           "its program now fails in another way: ", seen.other_way};
    if (shows && (seen.fixed || is_partly_fixed))
        return (Judgement){CHANGE_CHANGED,
                           "it is fixed in some of its variants, and still there in others"};
    if (shows)
        return (Judgement){CHANGE_UNCHANGED, "it is still there"};
    if (!seen.present)
        return (Judgement){CHANGE_COUNT};
    if (seen.fixed == seen.present)
        return (Judgement){CHANGE_FIXED, "its programs were replayed, and passed"};
    return (Judgement){CHANGE_UNTESTED,
                       seen.fixed ? "some of its variants passed, and the others have no verdict"
                                  : "it was not seen, and no replay of its program has a verdict"};
}

static void compare_bugs(Comparison *comparison) {
    for (size_t i = 0; i < comparison->before.count; i++) {
        const KnownBug *old = comparison->before.items[i];
        Sightings seen = weigh(comparison, old);
        Judgement verdict = judge(comparison, old, seen);
        if (verdict.change != CHANGE_COUNT)
            add_row(comparison, (Subject){old->name, old->title, old->folder, seen.finding},
                    verdict);
    }
    for (size_t i = 0; i < comparison->after.count; i++) {
        const KnownBug *bug = comparison->after.items[i];
        CheckStatus status = known_status(bug);
        if (!comparison->is_matched[i] &&
            (status == CHECK_OCCURS || (bug->folder && status != CHECK_GONE)))
            add_row(comparison, (Subject){bug->name, bug->title, NULL, bug->folder},
                    (Judgement){CHANGE_NEW, "the old folder has nothing with its trigger"});
    }
}

/* An earlier release kept no copy of the list that a known finding is of. */
static bool lacks_trigger(Compared side, const KnownList *bugs, const SavedFinding *saved) {
    for (size_t i = 0; i < bugs->count && saved->known; i++)
        if (strcmp(bugs->items[i]->name, field_text(saved->json, "known_as")) == 0)
            return false;
    return !bug_records_of(side.records, saved->id);
}

/* Looks are enough only where neither campaign tried to learn more, as with --minimize none. */
static bool is_same_finding(const SavedFinding *a, const SavedFinding *b) {
    if (a->known || b->known)
        return strcmp(field_text(a->json, "known_as"), field_text(b->json, "known_as")) == 0;
    return a->json && b->json &&
           strcmp(finding_bug_key(field_text(a->json, "signature")).text,
                  finding_bug_key(field_text(b->json, "signature")).text) == 0 &&
           ((saved_awaits_trigger(a) && saved_awaits_trigger(b)) ||
            (a->listing.size && strcmp(text_string(&a->listing), text_string(&b->listing)) == 0));
}

static const SavedFinding *find_same(const CampaignDir *folder, const SavedFinding *saved) {
    for (size_t i = 0; i < folder->findings.count; i++)
        if (is_same_finding(&folder->findings.items[i], saved))
            return &folder->findings.items[i];
    return NULL;
}

static Subject subject_of(const SavedFinding *old, const SavedFinding *new) {
    const SavedFinding *saved = old ? old : new;
    return (Subject){saved->known ? field_text(saved->json, "known_as") : saved->id,
                     field_text(saved->json, "title"), old ? old->id : NULL, new ? new->id : NULL};
}

static void compare_without_triggers(Comparison *comparison) {
    const CampaignDir *old = comparison->old.folder;
    const CampaignDir *new = comparison->new.folder;
    for (const SavedFinding *saved = old->findings.items;
         saved < old->findings.items + old->findings.count; saved++) {
        const SavedFinding *same = find_same(new, saved);
        if (lacks_trigger(comparison->old, &comparison->before, saved) &&
            !(saved->known &&
              field_find(comparison->rows, "name", field_text(saved->json, "known_as"))))
            add_row(
                comparison, subject_of(saved, same),
                same ? (Judgement){CHANGE_UNCHANGED,
                                   "it has no trigger, and a finding looks the same"}
                     : (Judgement){
                           CHANGE_UNTESTED,
                           "it was not seen, and has no trigger to be accepted and replayed with"});
    }
    for (const SavedFinding *saved = new->findings.items;
         saved < new->findings.items + new->findings.count; saved++)
        if (lacks_trigger(comparison->new, &comparison->after, saved) && !find_same(old, saved))
            add_row(comparison, subject_of(NULL, saved),
                    (Judgement){CHANGE_NEW, saved->known ? "the old folder lacks this known bug"
                                                         : saved_why_no_trigger(saved)});
}

json_t *compare_folders(Compared old, Compared new) {
    Comparison comparison = {old, new, gather_folder(old.records), gather_folder(new.records),
                             .rows = json_array()};
    comparison.is_matched = memory_zeroed(comparison.after.count + 1, sizeof(bool));
    compare_bugs(&comparison);
    compare_without_triggers(&comparison);
    free(comparison.is_matched);
    known_free(&comparison.before);
    known_free(&comparison.after);
    return comparison.rows;
}
