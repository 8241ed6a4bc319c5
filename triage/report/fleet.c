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
static TestedDevice describe_device(const json_t *campaign) {
    const json_t *driver = main_driver(campaign);
    const char *uuid = field_text(driver, "uuid");
    const char *host = field_text(campaign, "host");
    const char *on = *host ? " on " : "";
    TestedDevice device = {.driver = driver};
    bool is_unique = *uuid && strncasecmp(field_text(driver, "vendor"), "NVIDIA", 6) == 0;
    if (is_software(driver)) {
        device.key = string_format("%s/", host);
        device.title = string_format("the CPU%s%s", on, host);
    } else {
        const char *name = field_text(driver, "name");
        device.key = string_format("%s/%s", is_unique ? "" : host, *uuid ? uuid : name);
        /* Mesa's UUIDs start with the PCI domain, and only then give the bus. */
        device.title = string_format("%s%s%.12s%s%s", name, *uuid ? " " : "", uuid, on, host);
    }
    return device;
}

static void free_device(TestedDevice *device) {
    free(device->key);
    free(device->title);
}

static size_t find_device(const Fleet *fleet, const json_t *campaign) {
    TestedDevice wanted = describe_device(campaign);
    size_t index = 0;
    while (index < fleet->devices.count && strcmp(fleet->devices.items[index].key, wanted.key) != 0)
        index++;
    free_device(&wanted);
    return index < fleet->devices.count ? index : NO_TESTED_DEVICE;
}

static size_t enter_device(Fleet *fleet, const json_t *campaign) {
    size_t index = find_device(fleet, campaign);
    if (index == NO_TESTED_DEVICE) {
        index = fleet->devices.count;
        LIST_ADD(fleet->devices, describe_device(campaign));
    }
    TestedDevice *device = &fleet->devices.items[index];
    device->programs += field_count(campaign, "programs");
    device->handoffs += field_count(campaign, "handoffs");
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++)
        device->bridges |= (BridgeSet)(campaign_dir_programs_with(campaign, bridge) > 0) << bridge;
    return index;
}

static double end_of(const CampaignRun *run) {
    return run->started + field_number(run->campaign, "seconds");
}

static bool follows(const CampaignRun *later, const CampaignRun *run) {
    return later->started == 0 || run->started == 0 ||
           later->started > end_of(run) - CLOCK_SLACK_SECONDS;
}

static const CampaignRun *run_of(const Fleet *fleet, const json_t *campaign) {
    for (size_t i = 0; i < fleet->runs.count; i++)
        if (fleet->runs.items[i].campaign == campaign)
            return &fleet->runs.items[i];
    return NULL;
}

bool fleet_came_after(const Fleet *fleet, const json_t *later, const json_t *campaign) {
    const CampaignRun *first = run_of(fleet, campaign);
    const CampaignRun *second = run_of(fleet, later);
    return first && second && first->started > 0 && second->started > first->started &&
           follows(second, first);
}

bool fleet_same_device(const Fleet *fleet, const json_t *a, const json_t *b) {
    return find_device(fleet, a) != NO_TESTED_DEVICE &&
           find_device(fleet, a) == find_device(fleet, b);
}

/* The first release recorded only the time from start to end. */
static double tested_seconds(const CampaignRun *run) {
    bool is_recorded = json_object_get(run->campaign, "tested_seconds");
    return field_number(run->campaign, is_recorded ? "tested_seconds" : "seconds");
}

/* Campaigns that use a device at once do not test it for any longer. A summary does not say when
 * its programs ran, so they are taken to have run alongside the others' for as long as they can
 * have. */
static double own_seconds(const Fleet *fleet, const CampaignRun *run) {
    double overlap = 0;
    double others = 0;
    for (const CampaignRun *earlier = fleet->runs.items; earlier < run; earlier++) {
        if (earlier->device != run->device || follows(run, earlier))
            continue;
        overlap = MAX(overlap, end_of(earlier) - run->started);
        others += tested_seconds(earlier);
    }
    double shared = MIN(overlap, others);
    return MAX(tested_seconds(run) - shared, 0);
}

/* The run that took its task up again, if possible on the same device; or NULL. */
static const CampaignRun *find_successor(const Fleet *fleet, const CampaignRun *run) {
    const CampaignRun *successor = NULL;
    for (const CampaignRun *later = fleet->runs.items + fleet->runs.count - 1; later > run; later--)
        if (*field_text(run->campaign, "task") &&
            same_text(run->campaign, later->campaign, "task") && follows(later, run) &&
            (!successor || successor->device != run->device || later->device == run->device))
            successor = later;
    return successor;
}

static void credit_time(Fleet *fleet) {
    const CampaignRun *runs = fleet->runs.items;
    for (size_t i = fleet->runs.count; i-- > 0;) {
        CampaignRun *run = &fleet->runs.items[i];
        const CampaignRun *successor = find_successor(fleet, run);
        run->credited = successor ? successor->credited : run->device;
        TestedDevice *credited = &fleet->devices.items[run->credited];
        double seconds = own_seconds(fleet, run);
        credited->counts = true;
        credited->seconds += seconds;
        credited->inherited_seconds += run->credited == run->device ? 0 : seconds;
        run->is_resumed = successor;
        for (size_t j = i + 1; j < fleet->runs.count; j++)
            run->is_resumed |= runs[j].device == run->device && follows(&runs[j], run);
    }
}

static void place_campaigns(Fleet *fleet, const json_t *campaigns) {
    size_t next = 0;
    fleet->places = memory_zeroed(json_array_size(campaigns), sizeof *fleet->places);
    for (size_t i = 0; i < json_array_size(campaigns); i++) {
        const json_t *campaign = json_array_get(campaigns, i);
        if (next < fleet->runs.count && fleet->runs.items[next].campaign == campaign) {
            const CampaignRun *run = &fleet->runs.items[next++];
            fleet->places[i] = (Placement){run->device, run->credited};
        } else {
            fleet->places[i] = (Placement){find_device(fleet, campaign), NO_TESTED_DEVICE};
        }
    }
}

Fleet fleet_of(const CampaignDir *folder) {
    Fleet fleet = {0};
    FOR_EACH_ITEM (campaign, folder->campaigns) {
        const json_t *history = field_find(folder->histories, "name", field_text(campaign, "name"));
        if (!field_count(campaign, "programs") || !json_is_object(main_driver(campaign)))
            continue;
        CampaignRun run = {campaign, enter_device(&fleet, campaign), enter_setup(&fleet, campaign),
                           .started = field_number(history, "started")};
        LIST_ADD(fleet.runs, run);
    }
    credit_time(&fleet);
    place_campaigns(&fleet, folder->campaigns);
    return fleet;
}

void fleet_free(Fleet *fleet) {
    for (size_t i = 0; i < fleet->devices.count; i++)
        free_device(&fleet->devices.items[i]);
    free(fleet->devices.items);
    free(fleet->setups.items);
    free(fleet->runs.items);
    free(fleet->places);
}

bool fleet_is_varied(const Fleet *fleet) {
    return fleet->devices.count > 1 || fleet->setups.count > 1;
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
