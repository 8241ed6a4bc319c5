/* What a campaign prints: a live status line on a terminal, plain periodic lines in a log, its
 * findings as they come, and a closing summary. */
#pragma once

#include "campaign/campaign.h"

typedef struct {
    const Campaign *campaign;
    bool live;
    double next; /* when the status is due, in the campaign's seconds */
} Progress;

/* Prints the opening lines. */
Progress progress_start(const Campaign *campaign);
CampaignListener progress_listener(Progress *progress);
void progress_update(Progress *progress);
/* `more` is a command's own lines, or NULL. */
void progress_finish(Progress *progress, const char *more);
