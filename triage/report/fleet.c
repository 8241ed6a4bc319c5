#include "triage/report/fleet.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Runs that overlap by less came one after the other, on clocks that differ a little. */
#define CLOCK_SLACK_SECONDS 0.5

static bool same_text(const json_t *a, const json_t *b, const char *key) {
    return strcmp(field_text(a, key), field_text(b, key)) == 0;
}

static bool is_software(const json_t *driver) {
    return json_is_true(json_object_get(driver, "software"));
}

/* Two builds of one version differ in their build ids, and one build may give each model of GPU its
 * own version. So the version decides only where no library can be compared. */
bool fleet_same_build(const json_t *a, const json_t *b) {
    const json_t *ours = json_object_get(a, "libraries");
    const json_t *theirs = json_object_get(b, "libraries");
    bool compared = false;
    if (!same_text(a, b, "vendor") || is_software(a) != is_software(b))
        return false;
    for (size_t i = 0; i < json_array_size(ours); i++) {
        for (size_t j = 0; j < json_array_size(theirs); j++) {
            const json_t *x = json_array_get(ours, i);
            const json_t *y = json_array_get(theirs, j);
            if (strcmp(basename(field_text(x, "path")), basename(field_text(y, "path"))) != 0)
                continue;
            if (!same_text(x, y, "build_id"))
                return false;
            compared |= *field_text(x, "build_id") && i == 0;
        }
    }
    return compared || same_text(a, b, "version");
}

/* A campaign lists only the drivers that its bridges use. */
bool fleet_same_setup(const json_t *ours, const json_t *theirs) {
    FOR_EACH_ITEM (driver, ours) {
        const json_t *other = field_find(theirs, "api", field_text(driver, "api"));
        if (other && !(same_text(driver, other, "name") && fleet_same_build(driver, other)))
            return false;
    }
    return true;
}

static size_t enter_setup(Fleet *fleet, const json_t *campaign) {
    const json_t *drivers = json_object_get(campaign, "drivers");
    size_t index = 0;
    while (index < fleet->setups.count &&
           !fleet_same_setup(fleet->setups.items[index].drivers, drivers))
        index++;
    if (index == fleet->setups.count)
        LIST_ADD(fleet->setups, (Setup){drivers});
    Setup *setup = &fleet->setups.items[index];
    if (json_array_size(drivers) > json_array_size(setup->drivers))
        setup->drivers = drivers;
    setup->programs += field_count(campaign, "programs");
    return index;
}

static const json_t *main_driver(const json_t *campaign) {
    const json_t *drivers = json_object_get(campaign, "drivers");
    FOR_EACH_ITEM (driver, drivers)
        if (!is_software(driver))
            return driver;
    return json_array_get(drivers, 0);
}

/* Only NVIDIA's UUIDs are a card's own. Others come from the slot, and repeat on every machine. */
static Testbed describe_testbed(const json_t *campaign) {
    const json_t *driver = main_driver(campaign);
    const char *uuid = field_text(driver, "uuid");
    const char *host = field_text(campaign, "host");
    const char *on = *host ? " on " : "";
    Testbed testbed = {.driver = driver};
    bool is_unique = *uuid && strncasecmp(field_text(driver, "vendor"), "NVIDIA", 6) == 0;
    if (is_software(driver)) {
        testbed.key = string_format("%s/", host);
        testbed.title = string_format("the CPU%s%s", on, host);
    } else {
        const char *name = field_text(driver, "name");
        testbed.key = string_format("%s/%s", is_unique ? "" : host, *uuid ? uuid : name);
        /* Mesa's UUIDs start with the PCI domain, and only then give the bus. */
        testbed.title = string_format("%s%s%.12s%s%s", name, *uuid ? " " : "", uuid, on, host);
    }
    return testbed;
}

static void free_testbed(Testbed *testbed) {
    free(testbed->key);
    free(testbed->title);
}

static size_t find_testbed(const Fleet *fleet, const json_t *campaign) {
    Testbed wanted = describe_testbed(campaign);
    size_t index = 0;
    while (index < fleet->testbeds.count &&
           strcmp(fleet->testbeds.items[index].key, wanted.key) != 0)
        index++;
    free_testbed(&wanted);
    return index < fleet->testbeds.count ? index : NO_TESTBED;
}

static size_t enter_testbed(Fleet *fleet, const json_t *campaign) {
    size_t index = find_testbed(fleet, campaign);
    if (index == NO_TESTBED) {
        index = fleet->testbeds.count;
        LIST_ADD(fleet->testbeds, describe_testbed(campaign));
    }
    Testbed *testbed = &fleet->testbeds.items[index];
    testbed->programs += field_count(campaign, "programs");
    testbed->handoffs += field_count(campaign, "handoffs");
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++)
        testbed->bridges |= (BridgeSet)(campaign_dir_programs_with(campaign, bridge) > 0) << bridge;
    return index;
}

static double end_of(const Stint *stint) {
    return stint->started + field_number(stint->campaign, "seconds");
}

static bool follows(const Stint *later, const Stint *stint) {
    return later->started == 0 || stint->started == 0 ||
           later->started > end_of(stint) - CLOCK_SLACK_SECONDS;
}

/* The first release recorded only the time from start to end. */
static double tested_seconds(const Stint *stint) {
    bool is_recorded = json_object_get(stint->campaign, "tested_seconds");
    return field_number(stint->campaign, is_recorded ? "tested_seconds" : "seconds");
}

/* Campaigns that use a device at once do not test it for any longer. A summary does not say when
 * its programs ran, so they are taken to have run alongside the others' for as long as they can
 * have. */
static double own_seconds(const Fleet *fleet, const Stint *stint) {
    double overlap = 0;
    double others = 0;
    for (const Stint *earlier = fleet->stints.items; earlier < stint; earlier++) {
        if (earlier->testbed != stint->testbed || follows(stint, earlier))
            continue;
        overlap = MAX(overlap, end_of(earlier) - stint->started);
        others += tested_seconds(earlier);
    }
    double shared = MIN(overlap, others);
    return MAX(tested_seconds(stint) - shared, 0);
}

/* The run that took its task up again, if possible on the same device; or NULL. */
static const Stint *find_sequel(const Fleet *fleet, const Stint *stint) {
    const Stint *sequel = NULL;
    for (const Stint *later = fleet->stints.items + fleet->stints.count - 1; later > stint; later--)
        if (*field_text(stint->campaign, "task") &&
            same_text(stint->campaign, later->campaign, "task") && follows(later, stint) &&
            (!sequel || sequel->testbed != stint->testbed || later->testbed == stint->testbed))
            sequel = later;
    return sequel;
}

static void credit_time(Fleet *fleet) {
    const Stint *stints = fleet->stints.items;
    for (size_t i = fleet->stints.count; i-- > 0;) {
        Stint *stint = &fleet->stints.items[i];
        const Stint *sequel = find_sequel(fleet, stint);
        stint->home = sequel ? sequel->home : stint->testbed;
        Testbed *home = &fleet->testbeds.items[stint->home];
        double seconds = own_seconds(fleet, stint);
        home->counts = true;
        home->seconds += seconds;
        home->inherited_seconds += stint->home == stint->testbed ? 0 : seconds;
        stint->is_resumed = sequel;
        for (size_t j = i + 1; j < fleet->stints.count; j++)
            stint->is_resumed |= stints[j].testbed == stint->testbed && follows(&stints[j], stint);
    }
}

static void place_campaigns(Fleet *fleet, const json_t *campaigns) {
    size_t next = 0;
    fleet->places = memory_zeroed(json_array_size(campaigns), sizeof *fleet->places);
    for (size_t i = 0; i < json_array_size(campaigns); i++) {
        const json_t *campaign = json_array_get(campaigns, i);
        if (next < fleet->stints.count && fleet->stints.items[next].campaign == campaign) {
            const Stint *stint = &fleet->stints.items[next++];
            fleet->places[i] = (Placement){stint->testbed, stint->home};
        } else {
            fleet->places[i] = (Placement){find_testbed(fleet, campaign), NO_TESTBED};
        }
    }
}

Fleet fleet_of(const CampaignDir *folder) {
    Fleet fleet = {0};
    FOR_EACH_ITEM (campaign, folder->campaigns) {
        const json_t *history = field_find(folder->histories, "name", field_text(campaign, "name"));
        if (!field_count(campaign, "programs") || !json_is_object(main_driver(campaign)))
            continue;
        Stint stint = {campaign, enter_testbed(&fleet, campaign), enter_setup(&fleet, campaign),
                       .started = field_number(history, "started")};
        LIST_ADD(fleet.stints, stint);
    }
    credit_time(&fleet);
    place_campaigns(&fleet, folder->campaigns);
    return fleet;
}

void fleet_free(Fleet *fleet) {
    for (size_t i = 0; i < fleet->testbeds.count; i++)
        free_testbed(&fleet->testbeds.items[i]);
    free(fleet->testbeds.items);
    free(fleet->setups.items);
    free(fleet->stints.items);
    free(fleet->places);
}

bool fleet_is_varied(const Fleet *fleet) {
    return fleet->testbeds.count > 1 || fleet->setups.count > 1;
}

void fleet_print_build(const json_t *driver, Text *text) {
    const json_t *libraries = json_object_get(driver, "libraries");
    const char *separator = ", build ";
    text_format(text, "%s %s", field_text(driver, "vendor"), field_text(driver, "version"));
    FOR_EACH_ITEM (library, libraries) {
        const char *id = field_text(library, "build_id");
        if (*id) {
            text_format(text, "%s%.8s", separator, id);
            separator = "+";
        }
    }
}

void fleet_print_setup(const Setup *setup, Text *text) {
    FOR_EACH_ITEM (driver, setup->drivers) {
        text_format(text, "%s: %s, ", field_text(driver, "api"), field_text(driver, "name"));
        fleet_print_build(driver, text);
        text_add(text, "\n");
    }
}
