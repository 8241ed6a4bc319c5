/* What a campaign's folder says about bugs that have triggers: its findings, and the accepted bugs
 * that its campaigns ran with, each with what was last seen of it. */
#pragma once

#include "finding/known.h"
#include "triage/report/fleet.h"

typedef struct {
    KnownBug *bug;         /* a finding's has its `folder` */
    size_t campaign;       /* the last that had it, as an index into BugRecords.drivers */
    bool is_fixed_in_part; /* of a finding: a summary does not say in which variants */
} BugRecord;

typedef struct {
    const json_t *owner; /* a summary, a finding.json or NULL */
    Description description;
} DriverSet;

/* It points into the folder, and owns the rest until bug_records_free. */
typedef struct {
    /* Oldest first. An accepted bug has one record for each build of its driver. */
    LIST(BugRecord) all;
    LIST(DriverSet) drivers; /* of each campaign, oldest first; and more that no summary names */
    Fleet fleet;
    Gaps gaps; /* a sentence for each list that is damaged */
} BugRecords;

BugRecords bug_records_load(const CampaignDir *folder);
void bug_records_free(BugRecords *records);
/* NULL if the finding has no trigger. */
const BugRecord *bug_records_of(const BugRecords *records, const char *id);
const Description *bug_records_drivers(const BugRecords *records, const BugRecord *record);
/* Whether it is about the last build of its bug's driver that the folder has met. */
bool bug_records_is_current(const BugRecords *records, const BugRecord *record);
/* The entry of a campaign's `known_bugs` that is about a finding's folder, or NULL. */
const json_t *bug_records_replay_of(const json_t *campaign, const SavedFinding *saved);
/* What one campaign has seen of a finding. */
CheckStatus bug_records_status_in(const json_t *campaign, const SavedFinding *saved);
