/* Accepts the findings of a campaign's folder into a known list. */
#pragma once

#include "triage/report/bug_records.h"

typedef struct {
    Names changes;    /* a line for each entry that is new, or differs */
    Names left_out;   /* a line for each finding that is not in the list, with the reason */
    bool lacks_named; /* one of those was asked for by name */
} Acceptance;

/* Also adds the accepted bugs that the folder's campaigns ran with, and what they learnt of them.
 * With no names it takes every finding. False if a name is unknown. The caller calls
 * acceptance_free either way. */
bool accept_findings(const CampaignDir *folder, const BugRecords *records, const Names *names,
                     KnownList *list, Acceptance *acceptance, Error *error);
void acceptance_free(Acceptance *acceptance);
