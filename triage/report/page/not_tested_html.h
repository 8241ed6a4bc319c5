/* The page's part on what the campaigns did not test. */
#pragma once

#include "triage/report/not_tested.h"

void not_tested_html_draw(Text *page, const CampaignDir *folder, const json_t *list);
