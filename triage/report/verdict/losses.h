/* Finds the bridges and abilities that a device had in one campaign, and lacked in a later one. */
#pragma once

#include "triage/report/fleet.h"

/* Adds a sentence for each loss. */
void losses_find(const CampaignDir *folder, const Fleet *fleet, Gaps *losses);
