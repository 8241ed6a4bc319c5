/* What has become of a folder's findings, and of the known bugs, by its last campaigns. */
#pragma once

#include "triage/report/campaign_dir.h"

/* Gives each finding its standing, and sorts and counts them anew. */
void standing_judge(CampaignDir *folder);
/* A sentence, less its full stop, for a finding that is not plainly today's. Else it adds nothing.
 */
void standing_print(const SavedFinding *saved, Text *text);
/* Of an entry of a summary's `known_bugs`. */
BugState standing_of_known(const json_t *entry);
/* Why it has that state. */
void standing_explain_known(const json_t *entry, Text *text);
/* A line that counts the accepted bugs by state, or nothing if there are none. */
void standing_count_known(const CampaignDir *folder, Text *text);
