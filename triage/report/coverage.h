/* Shows what the campaigns did and did not try, added up over their histories. */
#pragma once

#include "triage/report/reachability.h"

/* tried_calls.c */
void coverage_draw_calls(Text *page, const CampaignDir *folder, const Machine *machine);
/* tried_combinations.c */
void coverage_draw_combinations(Text *page, const CampaignDir *folder, const Machine *machine);

/* tried.c: what the two have in common. `counts` has a number for each Standing. */
extern const char *const standing_classes[STANDING_COUNT];
extern const char *const standing_words[STANDING_COUNT];
void coverage_draw_legend(Text *page);
/* Opens a <details>, whose summary has a bar and the counts. */
void coverage_open_group(Text *page, const char *title, const size_t *counts);
