/* Shows what the campaigns did and did not try, added up over their histories. */
#pragma once

#include "triage/report/reachability.h"

/* tried_calls.c */
void tried_draw_calls(Text *page, const Folder *folder, const Machine *machine);
/* tried_combinations.c */
void tried_draw_combinations(Text *page, const Folder *folder, const Machine *machine);

/* tried.c: what the two have in common. `counts` has a number for each Standing. */
extern const char *const standing_classes[STANDING_COUNT];
extern const char *const standing_words[STANDING_COUNT];
void tried_draw_legend(Text *page);
/* Opens a <details>, whose summary has a bar and the counts. */
void tried_open_group(Text *page, const char *title, const size_t *counts);
