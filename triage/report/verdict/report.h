/* What a campaign folder's page and its JUnit XML are both written from. Neither needs a driver. */
#pragma once

#include "triage/report/verdict/signoff.h"

/* Everything is borrowed. */
typedef struct {
    const CampaignDir *folder;
    const Fleet *fleet;
    const json_t *not_tested;
    const Signoff *signoff; /* or NULL */
} Report;
