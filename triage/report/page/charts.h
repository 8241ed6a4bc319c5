/* Plots the campaigns' throughput and coverage over time, as SVG. */
#pragma once

#include "triage/report/campaign_dir.h"

void charts_draw(Text *page, const CampaignDir *folder);
/* The class that gives a campaign its colour in the plots, or "" if it has no history. */
const char *charts_colour(const CampaignDir *folder, const char *campaign);
