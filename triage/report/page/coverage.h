/* Shows what the campaigns did and did not try, added up over their histories. */
#pragma once

#include "triage/report/reachability.h"

/* coverage_calls.c */
void coverage_draw_calls(Text *page, const CampaignDir *folder, const Machine *machine);
/* coverage_sync.c */
void coverage_draw_combinations(Text *page, const CampaignDir *folder, const Machine *machine);

/* coverage.c: what the two have in common. `counts` has a number for each CoverageStatus. */
extern const char *const coverage_classes[COVERAGE_STATUS_COUNT];
extern const char *const coverage_words[COVERAGE_STATUS_COUNT];
void coverage_draw_legend(Text *page);
/* Opens a <details>, whose summary has a bar and the counts. */
void coverage_open_group(Text *page, const char *title, const size_t *counts);
