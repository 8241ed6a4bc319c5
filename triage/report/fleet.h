/* The devices and drivers on which a folder's campaigns ran. A campaign that ran no program has no
 * CampaignRun. It points into the folder, and owns the rest until fleet_free. */
#pragma once

#include "triage/report/campaign_dir.h"

/* One GPU, or one machine's CPU. */
typedef struct {
    char *key, *title;
    const json_t *driver; /* that describes it */
    /* A task that was requeued elsewhere takes its time along, so the device that it left may have
     * none.
     */
    double seconds, inherited_seconds;
    uint64_t programs, handoffs;
    BridgeSet bridges; /* that some program used */
    bool counts;       /* some task or campaign ended here */
} TestedDevice;

/* The campaigns with one model of device and one build of each driver. */
typedef struct {
    const json_t *drivers;
    uint64_t programs;
} Setup;

typedef struct {
    const json_t *campaign;
    size_t device, setup;
    size_t credited; /* the device to which its time goes */
    double started;  /* or 0 if that is not recorded */
    bool is_resumed; /* by a later run of its task, or on its device */
} CampaignRun;

#define NO_TESTED_DEVICE SIZE_MAX

/* Where a campaign was, even one that ran no program. */
typedef struct {
    size_t device;   /* NO_TESTED_DEVICE if no program of any campaign ran on its device */
    size_t credited; /* as in its CampaignRun, or NO_TESTED_DEVICE if it has none */
} Placement;

typedef struct {
    Placement *places; /* for each of the folder's campaigns */
    LIST(CampaignRun) runs;
    LIST(TestedDevice) devices;
    LIST(Setup) setups;
} Fleet;

Fleet fleet_of(const CampaignDir *folder);
void fleet_free(Fleet *fleet);
/* Whether there is more than one device or setup to tell apart. */
bool fleet_is_varied(const Fleet *fleet);

/* These two are of two of the folder's campaigns. The first is false where their times are unknown.
 */
bool fleet_came_after(const Fleet *fleet, const json_t *later, const json_t *campaign);
bool fleet_same_device(const Fleet *fleet, const json_t *a, const json_t *b);

/* Of two entries of a `drivers` list. The model of the device plays no part. */
bool fleet_same_build(const json_t *a, const json_t *b);
/* Of two `drivers` lists: whether they agree on each API that both have. */
bool fleet_same_setup(const json_t *ours, const json_t *theirs);
/* A driver's version and build ids. */
void fleet_print_build(const json_t *driver, Text *text);
/* A line for each driver. */
void fleet_print_setup(const Setup *setup, Text *text);
