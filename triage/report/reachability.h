/* What the drivers of a folder's campaigns could do, which tells what was merely not tried from
 * what was not possible. */
#pragma once

#include "driver/exec/call_catalog.h"
#include "generator/coverage/sync_matrix.h"
#include "program/capabilities.h"
#include "triage/report/campaign_dir.h"

typedef struct {
    bool asked, usable; /* in any campaign */
    uint64_t programs;
    const char *reason; /* why it is not usable */
    AbilitySet abilities;
    unsigned profiles, platforms; /* a bit for each */
} BridgeRecord;

/* It borrows from the folder. */
typedef struct {
    BridgeRecord bridges[BRIDGE_COUNT];
} Machine;

typedef enum {
    COVERAGE_TRIED,
    COVERAGE_UNTRIED,
    COVERAGE_LEFT_OUT, /* of the campaigns, as by --bridge, so that nothing is known of it */
    COVERAGE_IMPOSSIBLE,
    COVERAGE_STATUS_COUNT
} CoverageStatus;

typedef struct {
    CoverageStatus status;
    char reason[128]; /* for the last two */
} Reachability;

Machine reachability_read_machine(const CampaignDir *folder);
CoverageStatus reachability_of_bridge(const BridgeRecord *record);
/* These are for what has not been tried. */
Reachability reachability_of_call(const Machine *machine, const CatalogEntry *call);
Reachability reachability_of_combination(const Machine *machine, Combination combination);
