#include "triage/report/bug_records.h"

#include "base/file.h"
#include "finding/json.h"
#include "generator/filter/guess.h"
#include "oracle/legality/legality.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static size_t add_drivers(BugRecords *records, const json_t *owner) {
    RESERVE(records->drivers.items, records->drivers.capacity, records->drivers.count + 1);
    DriverSet *set = &records->drivers.items[records->drivers.count];
    set->owner = owner;
    json_to_drivers(json_object_get(owner, "drivers"), &set->description);
    return records->drivers.count++;
}

/* A record goes after those of its own campaign and of earlier ones. */
static void add_record(BugRecords *records, BugRecord record) {
    LIST_ADD(records->all, record);
    BugRecord *place = &records->all.items[records->all.count - 1];
    for (; place > records->all.items && place[-1].campaign > record.campaign; place--)
        *place = place[-1];
    *place = record;
}

/* Empty if there is no such file, or if it is damaged. */
static KnownList read_list(BugRecords *records, const char *folder, const char *name) {
    char *path = string_format("%s/%s", folder, name);
    KnownList list = {0};
    Text text = {0};
    Error error;
    if (access(path, F_OK) == 0 && !(file_read(path, MAX_TEXT_SIZE, &text, &error) &&
                                     known_parse(text_string(&text), text.size, &list, &error))) {
        LIST_ADD(records->gaps, error.line ? string_format("%s is damaged at line %u: %s.", path,
                                                           error.line, error.message)
                                           : string_format("%s %s.", path, error.message));
        known_free(&list);
    }
    text_free(&text);
    free(path);
    return list;
}

static void load_build(BugRecords *records, const CampaignDir *folder, size_t campaigns,
                       const char *name) {
    char *path = string_format("%s/" BUILDS_FOLDER "/%s", folder->path, name);
    size_t last = SIZE_MAX;
    for (size_t i = 0; i < campaigns; i++) {
        char *own = known_build_folder(folder->path, &records->drivers.items[i].description);
        last = strcmp(own, path) == 0 ? i : last;
        free(own);
    }
    KnownList list = read_list(records, path, ACCEPTED_FILE);
    for (size_t i = 0; i < list.count; i++) {
        KnownBug *bug = list.items[i];
        /* With no summary, nothing says when they were made, nor on what. */
        for (size_t j = 0; j < bug->variants.count && last == SIZE_MAX; j++)
            bug->variants.items[j].check = (Check){0};
        add_record(records, (BugRecord){bug, last == SIZE_MAX ? add_drivers(records, NULL) : last});
    }
    free(list.items);
    free(path);
}

/* A finding from before triggers were learnt gets a guess, if it was minimized and failed again. */
static KnownBug *guess_bug(const SavedFinding *saved, const char *folder) {
    char *path = string_format("%s/minimized.fp", folder);
    Variant variant = {.is_guess = true};
    Finding finding = {0};
    Text text = {0};
    KnownBug *bug = NULL;
    if (!json_object_get(saved->json, "trigger") && saved_is_confirmed(saved) &&
        file_read(path, MAX_TEXT_SIZE, &text, NULL) &&
        legality_parse(text_string(&text), text.size, &variant.program, &(Error){0})) {
        finding = *saved->finding;
        finding.serial = !finding.race && !strstr(field_text(saved->json, "facts"), "serial=no");
    }
    if (finding.api != API_HOST && finding_has_own_program(&finding)) {
        Description *description = memory_uninitialized(sizeof *description);
        json_to_drivers(json_object_get(saved->json, "drivers"), description);
        bug = known_new(saved->id, &finding, description);
        LIST_ADD(variant.ways, memory_copy_string(finding_way(&finding).text));
        LIST_ADD(variant.triggers, guess_trigger(&variant.program));
        LIST_ADD(bug->variants, variant);
        free(description);
    } else {
        variant_free(&variant);
    }
    text_free(&text);
    free(path);
    return bug;
}

static const json_t *driver_of(const BugRecords *records, size_t campaign, const KnownBug *bug) {
    return field_find(json_object_get(records->drivers.items[campaign].owner, "drivers"), "api",
                      apis[bug->api].name);
}

const json_t *bug_records_replay_of(const json_t *campaign, const SavedFinding *saved) {
    const json_t *list = json_object_get(campaign, "known_bugs");
    return saved->known ? field_find(list, "name", field_text(saved->json, "known_as"))
                        : field_find(list, "finding", saved->id);
}

/* A campaign replays the findings of earlier ones, and lists with no remark those that still fail.
 */
CheckStatus bug_records_status_in(const json_t *campaign, const SavedFinding *saved) {
    const json_t *counted = field_find(json_object_get(campaign, "finding_list"), "id", saved->id);
    const json_t *replayed = bug_records_replay_of(campaign, saved);
    return field_count(counted, "hits") || (counted && !replayed)
               ? CHECK_OCCURS
               : check_status_named(field_text(replayed, "status"));
}

/* A pass on another device says nothing of this one, unless it comes later and with another build.
 */
static bool overrules(const BugRecords *records, size_t later, size_t earlier,
                      const KnownBug *bug) {
    const json_t *second = records->drivers.items[later].owner;
    const json_t *first = records->drivers.items[earlier].owner;
    return fleet_same_device(&records->fleet, first, second) ||
           (fleet_came_after(&records->fleet, second, first) &&
            !fleet_same_build(driver_of(records, later, bug), driver_of(records, earlier, bug)));
}

/* The campaign that has the last word on a finding, or SIZE_MAX if none has a word. */
static size_t find_last_word(const BugRecords *records, size_t campaigns, const SavedFinding *saved,
                             const KnownBug *bug) {
    LIST(size_t) passes = {0}; /* latest first */
    size_t found = SIZE_MAX;
    for (size_t i = campaigns; i-- > 0 && found == SIZE_MAX;) {
        CheckStatus status = bug_records_status_in(records->drivers.items[i].owner, saved);
        bool stands = status > CHECK_GONE;
        for (size_t j = 0; j < passes.count && stands; j++)
            stands = !overrules(records, passes.items[j], i, bug);
        if (status == CHECK_GONE)
            LIST_ADD(passes, i);
        found = stands ? i : found;
    }
    found = found == SIZE_MAX && passes.count ? passes.items[0] : found;
    free(passes.items);
    return found;
}

static void load_finding(BugRecords *records, const CampaignDir *folder, size_t campaigns,
                         const SavedFinding *saved) {
    char *path = string_format("%s/findings/%s", folder->path, saved->id);
    KnownList list = read_list(records, path, BUG_FILE);
    KnownBug *bug = list.count ? list.items[--list.count] : guess_bug(saved, path);
    known_free(&list);
    free(path);
    if (!bug)
        return;
    BugRecord record = {bug, find_last_word(records, campaigns, saved, bug)};
    Check check = {CHECK_OCCURS};
    if (record.campaign == SIZE_MAX) {
        /* A campaign that is killed may have saved the finding, and not yet its summary. */
        record.campaign = add_drivers(records, saved->json);
    } else {
        const json_t *campaign = records->drivers.items[record.campaign].owner;
        const json_t *replayed = bug_records_replay_of(campaign, saved);
        check = (Check){bug_records_status_in(campaign, saved), field_count(replayed, "runs")};
        string_copy_plain(check.other_signature, sizeof check.other_signature,
                          field_text(replayed, "other_signature"));
        record.is_fixed_in_part =
            check.status == CHECK_OCCURS && field_count(replayed, "variants_fixed");
    }
    bug->folder = memory_copy_string(saved->id);
    for (size_t i = 0; i < bug->variants.count; i++)
        bug->variants.items[i].check = check;
    add_record(records, record);
}

/* One build of a driver serves several kinds of GPU, and a bug that spares one is not fixed. */
static void doubt_passes(const BugRecords *records, const BugRecord *record,
                         const BugRecord *other) {
    const json_t *own = driver_of(records, record->campaign, record->bug);
    const json_t *theirs = driver_of(records, other->campaign, other->bug);
    if (strcmp(record->bug->name, other->bug->name) != 0 || !fleet_same_build(own, theirs) ||
        strcmp(field_text(own, "name"), field_text(theirs, "name")) == 0)
        return;
    for (size_t i = 0; i < record->bug->variants.count; i++) {
        Variant *variant = &record->bug->variants.items[i];
        const Variant *twin = known_variant_of(other->bug, &variant->program);
        if (variant->check.status == CHECK_GONE && twin && twin->check.status == CHECK_OCCURS)
            variant->check = twin->check;
    }
}

/* Names give the order only to the second, and summary.json is that of the last to be saved. */
static void add_campaigns(BugRecords *records, const CampaignDir *folder) {
    const json_t *last = field_find(folder->campaigns, "name", field_text(folder->summary, "name"));
    FOR_EACH_ITEM (campaign, folder->campaigns)
        if (campaign != last)
            add_drivers(records, campaign);
    if (last)
        add_drivers(records, last);
}

BugRecords bug_records_load(const CampaignDir *folder) {
    BugRecords records = {.fleet = fleet_of(folder)};
    char *builds = string_format("%s/" BUILDS_FOLDER, folder->path);
    Names names = dir_list(builds, "*");
    add_campaigns(&records, folder);
    size_t campaigns = records.drivers.count;
    for (size_t i = 0; i < names.count; i++)
        load_build(&records, folder, campaigns, names.items[i]);
    for (size_t i = 0; i < records.all.count; i++)
        for (size_t j = 0; j < records.all.count; j++)
            doubt_passes(&records, &records.all.items[i], &records.all.items[j]);
    for (size_t i = 0; i < folder->findings.count; i++)
        if (!json_is_true(json_object_get(folder->findings.items[i].json, "known")))
            load_finding(&records, folder, campaigns, &folder->findings.items[i]);
    names_free(&names);
    free(builds);

    return records;
}

void bug_records_free(BugRecords *records) {
    for (size_t i = 0; i < records->all.count; i++)
        known_free_bug(records->all.items[i].bug);
    free(records->all.items);
    free(records->drivers.items);
    fleet_free(&records->fleet);
    names_free(&records->gaps);
}

const BugRecord *bug_records_of(const BugRecords *records, const char *id) {
    for (const BugRecord *record = records->all.items;
         record < records->all.items + records->all.count; record++)
        if (record->bug->folder && strcmp(record->bug->folder, id) == 0)
            return record;
    return NULL;
}

const Description *bug_records_drivers(const BugRecords *records, const BugRecord *record) {
    return &records->drivers.items[record->campaign].description;
}

bool bug_records_is_current(const BugRecords *records, const BugRecord *record) {
    /* A summary does not list a driver that has failed to start. */
    if (!driver_of(records, record->campaign, record->bug))
        return record->bug->folder;
    for (size_t i = records->drivers.count; i-- > 0;)
        if (known_is_for(record->bug, &records->drivers.items[i].description))
            return fleet_same_build(driver_of(records, i, record->bug),
                                    driver_of(records, record->campaign, record->bug));
    return false;
}
