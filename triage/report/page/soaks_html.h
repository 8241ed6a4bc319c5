/* The page's part on soaks: how each one's process and device fared over time. */
#pragma once

#include "triage/report/campaign_dir.h"

size_t soaks_html_count(const CampaignDir *folder);
/* What is amiss without being a finding, for the top of the page. */
void soaks_html_draw_warnings(Text *page, const CampaignDir *folder);
/* Draws nothing if the folder has no soak. */
void soaks_html_draw(Text *page, const CampaignDir *folder);
