/* A campaign folder in memory. Whatever is missing or damaged in it is noted as a gap, and the rest
 * is still read. It owns everything until campaign_dir_free. */
#pragma once

#include "base/dir.h"
#include "base/json_field.h"
#include "finding/bug_state.h"
#include "finding/title.h"
#include "triage/report/history_counts.h"

/* A sentence for each. */
typedef Names Gaps;

/* One folder under findings/. */
typedef struct {
    char *id;
    json_t *json;         /* finding.json, or NULL if that is damaged */
    Finding *finding;     /* what json_to_finding makes of that */
    char *title, *driver; /* the driver is the one to file it against, with its version */
    Text listing;         /* program.fp as it is */
    Program program;
    Evidence *evidence; /* or NULL */
    Text output;
    /* In the campaigns whose summaries list it: its hits, and the programs that those have run. */
    uint64_t recorded_hits, recorded_programs;
    bool avoided; /* one of those steered away from it */
    bool known, has_program, is_legal;
    bool stale_evidence; /* it is from an earlier program than this one */
    /* Of one that is not `known`, once standing_judge has been called: */
    bool is_earlier;   /* the last campaigns did not find it first */
    char *accepted_as; /* in the list of a later campaign, or NULL */
    BugState state;
    Severity driver_worst; /* for saved_sort: among its driver's findings in its part of the list */
    Gaps gaps;
} SavedFinding;

typedef struct {
    const char *path;     /* borrowed */
    json_t *summary;      /* or NULL */
    json_t *campaigns;    /* an array of their summaries, that one among them */
    json_t *histories;    /* an array; these and the summaries have their file's name as "name" */
    HistoryCounts *tried; /* their calls and combinations, which they no longer have */
    json_t *series;       /* an array like `histories`, of soaks */
    LIST(SavedFinding)
    findings; /* in the order of these counts; within each, see saved_sort */
    size_t new_count, damaged_count, settled_count, known_count;
    Gaps gaps;
    bool lacks_records; /* a campaign or a finding may be among what could not be read */
} CampaignDir;

/* One finding's folder by itself. The caller calls saved_free. */
SavedFinding saved_load(const char *path);
void saved_free(SavedFinding *saved);
/* New ones first, then those of earlier campaigns, and known ones last. Within each, by driver and
 * then by severity; the driver that has the worst comes first. */
void saved_sort(SavedFinding *findings, size_t count);

/* False only if no campaign has written to `path`. campaign_dir_free is needed either way. */
bool campaign_dir_load(const char *path, CampaignDir *folder, Error *error);
void campaign_dir_free(CampaignDir *folder);
/* Puts the findings in order, and counts them. */
void campaign_dir_sort(CampaignDir *folder);
/* Why a campaign is no verdict, or NULL. */
const char *campaign_dir_trouble(const json_t *campaign);
/* How many of a campaign's programs used the bridge. */
uint64_t campaign_dir_programs_with(const json_t *campaign, Bridge bridge);
/* The bridges that a finding names, or else those of its program. */
BridgeSet campaign_dir_bridges_of(const SavedFinding *saved);
/* Whether it has failed again; and whether it has been replayed and has not. */
bool saved_is_confirmed(const SavedFinding *saved);
bool saved_is_unconfirmed(const SavedFinding *saved);
/* As finding_has_own_program. */
bool saved_has_own_program(const SavedFinding *saved);
/* Whether a later campaign has accepted it, or shown it to be fixed. */
bool saved_is_settled(const SavedFinding *saved);
/* Whether nothing has yet tried to learn its trigger, and something could. */
bool saved_awaits_trigger(const SavedFinding *saved);
/* For a finding that has none. */
const char *saved_why_no_trigger(const SavedFinding *saved);
/* A field of summary.json, added up over the campaigns. */
double campaign_dir_total(const CampaignDir *folder, const char *key);
/* The `known_bugs` of the latest campaign that has any, or NULL. */
const json_t *campaign_dir_known_bugs(const CampaignDir *folder);
