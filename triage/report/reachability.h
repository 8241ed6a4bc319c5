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
    STANDING_TRIED,
    STANDING_UNTRIED,
    STANDING_LEFT_OUT, /* of the campaigns, as by --bridge, so that nothing is known of it */
    STANDING_IMPOSSIBLE,
    STANDING_COUNT
} CoverageStatus;

typedef struct {
    CoverageStatus standing;
    char reason[128]; /* for the last two */
} Reachability;

Machine machine_of(const CampaignDir *folder);
CoverageStatus machine_bridge_standing(const BridgeRecord *record);
/* These are for what has not been tried. */
Reachability machine_call_reachability(const Machine *machine, const CatalogEntry *call);
Reachability machine_combination_reachability(const Machine *machine, Combination combination);
