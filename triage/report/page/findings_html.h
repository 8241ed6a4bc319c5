/* The findings on the page: a table of them, and a card for each. */
#pragma once

#include "triage/report/verdict/report.h"

/* For `count` of the folder's findings, from `first` on. */
void findings_html_draw(Text *page, const Report *report, size_t first, size_t count);
/* A list of what is missing, if anything is. */
void findings_html_draw_gaps(Text *page, const Gaps *gaps);
/* The new findings, counted by driver and severity, with links to their rows. */
void findings_html_draw_tally(Text *page, const CampaignDir *folder);
