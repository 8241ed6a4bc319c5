/* Runs a campaign for a command, from its folder being made to its exit status. */
#pragma once

#include "campaign/campaign.h"
#include "cli/common/options.h"

/* What a command does beside its campaign. */
typedef struct {
    bool (*open)(void *context, Campaign *campaign, Error *error); /* before any worker starts */
    void (*keep)(void *context, bool has_ended);                   /* many times a second */
    void (*print)(void *context, Text *text);                      /* lines for the summary */
    void (*close)(void *context);
    void *context;
    Status refusal; /* unless 0, it cannot run: only bugs at start-up are filed */
} CampaignExtension;

/* What the flags say, with the defaults of `fuzz`. */
CampaignOptions run_campaign_options(const Options *options, const Discovery *discovery,
                                     const FilterOptions *filter_options);
/* `extension` may be NULL. */
Status run_campaign(const Options *options, const CampaignOptions *how, const Discovery *discovery,
                    const KnownList *known, const CampaignExtension *extension);
