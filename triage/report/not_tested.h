/* The list of what a folder's campaigns did not test: see finding/untested.h. */
#pragma once

#include "triage/report/fleet.h"

/* A new array: the union of the campaigns' lists, less each bridge that ran on the same device in
 * another campaign. An entry that only some campaigns have also has `share`, as in "in 2 of 5
 * campaigns". */
json_t *not_tested_of(const CampaignDir *folder, const Fleet *fleet);
/* The bridge that an entry's `what` names as a whole, as a set; or 0. */
BridgeSet not_tested_bridge(const char *what);
/* As untested_print_brief, with each share. */
void not_tested_print_brief(const json_t *list, const char *where, Text *text);
/* Whether a campaign's summary has its own list. That of an earlier release has none. */
bool not_tested_is_recorded(const json_t *campaign);
