#include "triage/report/signoff.h"

#include "triage/report/markup.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const CriterionInfo criteria[CRITERION_COUNT] = {
    [CRITERION_FINDINGS] = {"findings", "No new finding"},
    [CRITERION_DEVICES] = {"devices", "Enough devices"},
    [CRITERION_TIME] = {"time", "Enough time on each"},
    [CRITERION_DRIVERS] = {"drivers", "The same drivers on all"},
    [CRITERION_COMPLETE] = {"complete", "Every run ended soundly"},
};

static void object(Gaps *objections, char *sentence) {
    for (size_t i = 0; i < objections->count; i++) {
        if (strcmp(objections->items[i], sentence) == 0) {
            free(sentence);
            return;
        }
    }
    LIST_ADD(*objections, sentence);
}

/* Removing a finding's folder does not undo the finding. */
static void judge_findings(const Folder *folder, Gaps *objections) {
    for (size_t i = 0; i < folder->findings.count; i++) {
        const Filed *filed = &folder->findings.items[i];
        if (!filed->known)
            object(objections,
                   string_format("%s finding: %s.", filed->json ? "New" : "Damaged", filed->id));
    }
    for (size_t i = 0; i < json_array_size(folder->campaigns); i++) {
        const json_t *list = json_object_get(json_array_get(folder->campaigns, i), "finding_list");
        for (size_t j = 0; j < json_array_size(list); j++) {
            const json_t *entry = json_array_get(list, j);
            if (!json_is_true(json_object_get(entry, "known")))
                object(objections, string_format("New finding: %s.", field_text(entry, "id")));
        }
    }
}

static void judge_testbeds(const Fleet *fleet, Signoff *signoff) {
    uint64_t count = 0;
    for (size_t i = 0; i < fleet->testbeds.count; i++) {
        const Testbed *testbed = &fleet->testbeds.items[i];
        count += testbed->counts;
        if (testbed->counts && testbed->seconds < signoff->seconds)
            object(&signoff->objections[CRITERION_TIME],
                   string_format("Short: %s ran for %s, which is %s too little.", testbed->title,
                                 figure_duration(testbed->seconds).text,
                                 figure_duration(ceil(signoff->seconds - testbed->seconds)).text));
    }
    if (count < signoff->devices)
        object(&signoff->objections[CRITERION_DEVICES],
               string_format("Missing: %lu of %lu device%s tested.", count, signoff->devices,
                             signoff->devices == 1 ? " was" : "s were"));
}

static const json_t *driver_of(const Stint *stint, const char *api) {
    return field_find(json_object_get(stint->campaign, "drivers"), "api", api);
}

static void compare_builds(const Fleet *fleet, const Stint *first, const char *api,
                           Gaps *objections) {
    const Testbed *testbeds = fleet->testbeds.items;
    for (const Stint *other = first; other < fleet->stints.items + fleet->stints.count; other++) {
        if (!driver_of(other, api) ||
            fleet_same_build(driver_of(first, api), driver_of(other, api)))
            continue;
        Text text = {0};
        text_format(&text, "Mixed drivers: for %s, %s had ", api, testbeds[first->testbed].title);
        fleet_print_build(driver_of(first, api), &text);
        text_format(&text, "; and %s had ", testbeds[other->testbed].title);
        fleet_print_build(driver_of(other, api), &text);
        text_add(&text, ".");
        object(objections, text_take(&text));
    }
}

/* A campaign goes on without a driver that does not start, and so tests less than the others. */
static void find_absences(const Fleet *fleet, const char *api, Gaps *objections) {
    for (size_t testbed = 0; testbed < fleet->testbeds.count; testbed++) {
        bool has = false;
        for (size_t i = 0; i < fleet->stints.count; i++)
            has |= fleet->stints.items[i].testbed == testbed &&
                   driver_of(&fleet->stints.items[i], api);
        if (!has)
            object(objections, string_format("Mixed drivers: %s had none for %s, and others did.",
                                             fleet->testbeds.items[testbed].title, api));
    }
}

static void judge_drivers(const Fleet *fleet, Gaps *objections) {
    json_t *judged = json_array();
    for (size_t i = 0; i < fleet->stints.count; i++) {
        const Stint *stint = &fleet->stints.items[i];
        const json_t *drivers = json_object_get(stint->campaign, "drivers");
        for (size_t j = 0; j < json_array_size(drivers); j++) {
            const char *api = field_text(json_array_get(drivers, j), "api");
            if (field_find(judged, "api", api))
                continue;
            json_array_append(judged, json_array_get(drivers, j));
            compare_builds(fleet, stint, api, objections);
            find_absences(fleet, api, objections);
        }
    }
    json_decref(judged);
}

static void judge_endings(const Folder *folder, const Fleet *fleet, Gaps *objections) {
    for (size_t i = 0; i < json_array_size(folder->campaigns); i++) {
        const json_t *campaign = json_array_get(folder->campaigns, i);
        if (folder_trouble(campaign))
            object(objections, string_format("Broken: %s: %s.", field_text(campaign, "name"),
                                             folder_trouble(campaign)));
    }
    for (size_t i = 0; i < fleet->stints.count; i++) {
        const Stint *stint = &fleet->stints.items[i];
        if (!stint->is_resumed && strcmp(field_text(stint->campaign, "ending"), "running") == 0)
            object(objections,
                   string_format("Unfinished: %s is still running, or was killed and not resumed.",
                                 field_text(stint->campaign, "name")));
    }
    if (folder->lacks_records)
        object(objections,
               string_format("Unreadable: a part of campaigns/ or findings/ is left out."));
}

Signoff signoff_judge(const Folder *folder, const Fleet *fleet, uint64_t devices, double seconds) {
    Signoff signoff = {MAX(devices, 1), seconds};
    judge_findings(folder, &signoff.objections[CRITERION_FINDINGS]);
    judge_testbeds(fleet, &signoff);
    judge_drivers(fleet, &signoff.objections[CRITERION_DRIVERS]);
    judge_endings(folder, fleet, &signoff.objections[CRITERION_COMPLETE]);
    return signoff;
}

bool signoff_passes(const Signoff *signoff) {
    size_t count = 0;
    for (Criterion criterion = 0; criterion < CRITERION_COUNT; criterion++)
        count += signoff->objections[criterion].count;
    return !count;
}

void signoff_print_terms(const Signoff *signoff, Text *text) {
    text_format(text, "%lu device%s", signoff->devices, plural(signoff->devices));
    if (signoff->seconds > 0)
        text_format(text, " for %s%s", figure_duration(signoff->seconds).text,
                    signoff->devices > 1 ? " each" : "");
}

void signoff_free(Signoff *signoff) {
    for (Criterion criterion = 0; criterion < CRITERION_COUNT; criterion++)
        names_free(&signoff->objections[criterion]);
}
