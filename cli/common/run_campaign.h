/* Runs a campaign for a command, from its folder being made to its exit status. */
#pragma once

#include "cli/common/options.h"
#include "stress/soak/monitor.h"

/* What the flags say, with the defaults of `fuzz`. */
CampaignOptions run_campaign_options(const Options *options, const FilterOptions *filter_options);
/* `soak` is NULL for fuzzing. */
Status run_campaign(const Options *options, const CampaignOptions *how, const Discovery *discovery,
                    KnownList *known, const SoakSetup *soak);
