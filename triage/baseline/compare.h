/* Says what has become of each bug between two campaign folders. Only a replay shows that one is
 * fixed: a campaign may simply not have met it. */
#pragma once

#include "triage/report/bug_records.h"

typedef enum {
    CHANGE_NEW,
    CHANGE_CHANGED,
    CHANGE_UNTESTED,
    CHANGE_FIXED,
    CHANGE_UNCHANGED,
    CHANGE_COUNT
} Change;

extern const char *const change_names[CHANGE_COUNT];

typedef struct {
    const CampaignDir *folder;
    const BugRecords *records;
} Compared;

/* A new array, in the order of Change. Each has a `name`, `status`, `title` and `why`, and the id
 * of its finding in each folder, or null, as `old_finding` and `new_finding`. */
json_t *compare_folders(Compared old, Compared new);
