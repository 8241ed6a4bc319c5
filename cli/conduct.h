/* Runs a campaign for a command, from its folder being made to its exit status. */
#pragma once

#include "cli/options.h"
#include "fuzzers/campaign.h"

/* What a command does beside its campaign. */
typedef struct {
    bool (*open)(void *context, Campaign *campaign,
                 Problem *problem);              /* before any worker starts */
    void (*keep)(void *context, bool has_ended); /* many times a second */
    void (*close)(void *context);                /* after the summary has been printed */
    void *context;
} Escort;

/* What the flags say, with the defaults of `fuzz`. */
CampaignOptions conduct_options(const Options *options, const Survey *survey,
                                const Bearing *bearing);
/* `escort` may be NULL. */
Status conduct(const Options *options, const CampaignOptions *how, const Survey *survey,
               const KnownList *known, const Escort *escort);
