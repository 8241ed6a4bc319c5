#include "triage/report/verdict/signoff.h"

#include "triage/report/markup.h"
#include "triage/report/standing.h"
#include "triage/report/verdict/losses.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const CriterionInfo criteria[CRITERION_COUNT] = {
    [CRITERION_FINDINGS] = {"findings", "No new finding"},
    [CRITERION_DEVICES] = {"devices", "Enough devices"},
    [CRITERION_TIME] = {"time", "Enough time on each"},
    [CRITERION_DRIVERS] = {"drivers", "The same drivers on all"},
    [CRITERION_COMPLETE] = {"complete", "Every run ended soundly"},
    [CRITERION_HANDOFFS] = {"handoffs", "Hand-offs on each device"},
    [CRITERION_BRIDGES] = {"bridges", "No expected bridge is missing"},
    [CRITERION_ABILITIES] = {"abilities", "No device lost a bridge or an ability"},
    [CRITERION_SOAKS] = {"soaks", "No soak left leaks or its pace unjudged"},
};

static void add_objection(Gaps *objections, char *sentence) {
    for (size_t i = 0; i < objections->count; i++) {
        if (strcmp(objections->items[i], sentence) == 0) {
            free(sentence);
            return;
        }
    }
    LIST_ADD(*objections, sentence);
}

static bool has_folder(const CampaignDir *folder, const char *id) {
    for (size_t i = 0; i < folder->findings.count; i++)
        if (!folder->findings.items[i].known && strcmp(folder->findings.items[i].id, id) == 0)
            return true;
    return false;
}

/* Only accepting a finding undoes it. Removing its folder does not, nor does passing later: every
 * campaign counts, and one of them has had it. */
static void judge_findings(const CampaignDir *folder, Gaps *objections) {
    for (size_t i = 0; i < folder->findings.count; i++) {
        const SavedFinding *saved = &folder->findings.items[i];
        Text standing = {0};
        standing_print(saved, &standing);
        if (!saved->known && !saved->accepted_as)
            add_objection(objections,
                          string_format("%s finding: %s%s%s%s.", saved->json ? "New" : "Damaged",
                                        saved->id,
                                        saved_is_unconfirmed(saved) ? ", unconfirmed" : "",
                                        standing.size ? ", " : "", text_string(&standing)));
        text_free(&standing);
    }
    FOR_EACH_ITEM (campaign, folder->campaigns) {
        const json_t *list = json_object_get(campaign, "finding_list");
        FOR_EACH_ITEM (entry, list)
            if (!json_is_true(json_object_get(entry, "known")) &&
                !has_folder(folder, field_text(entry, "id")))
                add_objection(objections,
                              string_format("New finding: %s.", field_text(entry, "id")));
    }
}

static void judge_device(const TestedDevice *device, Signoff *signoff) {
    const SignoffTerms *terms = &signoff->terms;
    if (device->seconds < terms->seconds)
        add_objection(&signoff->objections[CRITERION_TIME],
                      string_format("Short: %s ran for %s, which is %s too little.", device->title,
                                    figure_duration(device->seconds).text,
                                    figure_duration(ceil(terms->seconds - device->seconds)).text));
    if (!device->handoffs)
        add_objection(
            &signoff->objections[CRITERION_HANDOFFS],
            string_format("No hand-off: no program on %s passed an object between timelines.",
                          device->title));
    if (terms->bridges & ~device->bridges) {
        Text text = {0};
        text_format(&text, "Not run: no program on %s used ", device->title);
        bridge_set_print(terms->bridges & ~device->bridges, &text);
        text_add(&text, ".");
        add_objection(&signoff->objections[CRITERION_BRIDGES], text_take(&text));
    }
}

static void judge_devices(const Fleet *fleet, Signoff *signoff) {
    uint64_t wanted = signoff->terms.devices;
    uint64_t count = 0;
    for (size_t i = 0; i < fleet->devices.count; i++) {
        count += fleet->devices.items[i].counts;
        if (fleet->devices.items[i].counts)
            judge_device(&fleet->devices.items[i], signoff);
    }
    if (count < wanted)
        add_objection(&signoff->objections[CRITERION_DEVICES],
                      string_format("Missing: %lu of %lu device%s tested.", count, wanted,
                                    wanted == 1 ? " was" : "s were"));
    /* With no device to object to, these would pass. */
    if (!count)
        add_objection(&signoff->objections[CRITERION_HANDOFFS],
                      string_format("No hand-off: no program ran."));
    if (!count && signoff->terms.bridges)
        add_objection(&signoff->objections[CRITERION_BRIDGES],
                      string_format("Not run: no program used any bridge."));
}

static const json_t *driver_of(const CampaignRun *run, const char *api) {
    return field_find(json_object_get(run->campaign, "drivers"), "api", api);
}

static void compare_builds(const Fleet *fleet, const CampaignRun *first, const char *api,
                           Gaps *objections) {
    const TestedDevice *devices = fleet->devices.items;
    for (const CampaignRun *other = first; other < fleet->runs.items + fleet->runs.count; other++) {
        if (!driver_of(other, api) ||
            fleet_same_build(driver_of(first, api), driver_of(other, api)))
            continue;
        Text text = {0};
        text_format(&text, "Mixed drivers: for %s, %s had ", api, devices[first->device].title);
        fleet_print_build(driver_of(first, api), &text);
        text_format(&text, "; and %s had ", devices[other->device].title);
        fleet_print_build(driver_of(other, api), &text);
        text_add(&text, ".");
        add_objection(objections, text_take(&text));
    }
}

/* A campaign goes on without a driver that does not start, and so tests less than the others. */
static void find_absences(const Fleet *fleet, const char *api, Gaps *objections) {
    for (size_t device = 0; device < fleet->devices.count; device++) {
        bool has = false;
        for (size_t i = 0; i < fleet->runs.count; i++)
            has |= fleet->runs.items[i].device == device && driver_of(&fleet->runs.items[i], api);
        if (!has)
            add_objection(objections,
                          string_format("Mixed drivers: %s had none for %s, and others did.",
                                        fleet->devices.items[device].title, api));
    }
}

static void judge_drivers(const Fleet *fleet, Gaps *objections) {
    json_t *judged = json_array();
    for (size_t i = 0; i < fleet->runs.count; i++) {
        const CampaignRun *run = &fleet->runs.items[i];
        const json_t *drivers = json_object_get(run->campaign, "drivers");
        FOR_EACH_ITEM (driver, drivers) {
            const char *api = field_text(driver, "api");
            if (field_find(judged, "api", api))
                continue;
            json_array_append(judged, driver);
            compare_builds(fleet, run, api, objections);
            find_absences(fleet, api, objections);
        }
    }
    json_decref(judged);
}

static void judge_endings(const CampaignDir *folder, const Fleet *fleet, Gaps *objections) {
    FOR_EACH_ITEM (campaign, folder->campaigns)
        if (campaign_dir_trouble(campaign))
            add_objection(objections, string_format("Broken: %s: %s.", field_text(campaign, "name"),
                                                    campaign_dir_trouble(campaign)));
    for (size_t i = 0; i < fleet->runs.count; i++) {
        const CampaignRun *run = &fleet->runs.items[i];
        if (!run->is_resumed && strcmp(field_text(run->campaign, "ending"), "running") == 0)
            add_objection(
                objections,
                string_format("Unfinished: %s is still running, or was killed and not resumed.",
                              field_text(run->campaign, "name")));
    }
    if (folder->lacks_records)
        add_objection(objections,
                      string_format("Unreadable: a part of campaigns/ or findings/ is left out."));
}

static const json_t *soak_field(const CampaignDir *folder, size_t index, const char *key) {
    return json_object_get(json_object_get(json_array_get(folder->campaigns, index), "soak"), key);
}

/* Whether another run of a soak's task, or a later soak on its device, has the field true. Runs
 * that share a task's name and end on different devices are different tasks. */
static bool is_judged_elsewhere(const CampaignDir *folder, const Fleet *fleet, size_t index,
                                const char *key) {
    const char *task = field_text(json_array_get(folder->campaigns, index), "task");
    Placement own = fleet->places[index];
    for (size_t i = 0; i < json_array_size(folder->campaigns); i++) {
        Placement other = fleet->places[i];
        bool is_later = i > index && own.device != NO_TESTED_DEVICE && other.device == own.device;
        bool shares_task =
            *task && (own.credited == NO_TESTED_DEVICE || own.credited == other.credited) &&
            strcmp(task, field_text(json_array_get(folder->campaigns, i), "task")) == 0;
        if ((is_later || shares_task) && json_is_true(soak_field(folder, i, key)))
            return true;
    }
    return false;
}

static void judge_soaks(const CampaignDir *folder, const Fleet *fleet, Gaps *objections) {
    static const char *const checks[][2] = {{"leaks_judged", "had too few cycles to judge leaks"},
                                            {"pace_judged", "was too disturbed to judge its pace"}};
    for (size_t i = 0; i < json_array_size(folder->campaigns); i++)
        for (size_t j = 0; j < COUNT_OF(checks); j++)
            if (json_is_false(soak_field(folder, i, checks[j][0])) &&
                !is_judged_elsewhere(folder, fleet, i, checks[j][0]))
                add_objection(
                    objections,
                    string_format("Not judged: the soak %s %s.",
                                  field_text(json_array_get(folder->campaigns, i), "name"),
                                  checks[j][1]));
}

Signoff signoff_judge(const CampaignDir *folder, const Fleet *fleet, SignoffTerms terms) {
    terms.devices = MAX(terms.devices, 1);
    Signoff signoff = {terms};
    judge_findings(folder, &signoff.objections[CRITERION_FINDINGS]);
    judge_devices(fleet, &signoff);
    judge_drivers(fleet, &signoff.objections[CRITERION_DRIVERS]);
    judge_endings(folder, fleet, &signoff.objections[CRITERION_COMPLETE]);
    losses_find(folder, fleet, &signoff.objections[CRITERION_ABILITIES]);
    judge_soaks(folder, fleet, &signoff.objections[CRITERION_SOAKS]);
    return signoff;
}

bool signoff_passes(const Signoff *signoff) {
    size_t count = 0;
    for (Criterion criterion = 0; criterion < CRITERION_COUNT; criterion++)
        count += signoff->objections[criterion].count;
    return !count;
}

void signoff_print_terms(const Signoff *signoff, Text *text) {
    const SignoffTerms *terms = &signoff->terms;
    text_format(text, "%lu device%s", terms->devices, plural(terms->devices));
    if (terms->seconds > 0)
        text_format(text, " for %s%s", figure_duration(terms->seconds).text,
                    terms->devices > 1 ? " each" : "");
    if (terms->bridges) {
        text_add(text, ", with ");
        bridge_set_print(terms->bridges, text);
    }
}

void signoff_free(Signoff *signoff) {
    for (Criterion criterion = 0; criterion < CRITERION_COUNT; criterion++)
        names_free(&signoff->objections[criterion]);
}
