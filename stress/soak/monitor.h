/* What a soak's supervisor keeps beside its campaign: the heartbeat, the time series of the
 * worker's and the device's condition, and the watch for a slow-down. A thread of its own takes the
 * samples, so that they go on while the supervisor looks into a finding or waits for the disk.
 * docs/findings.md has the formats. */
#pragma once

#include "base/status.h"
#include "campaign/campaign.h"
#include "finding/input.h"

typedef struct {
    Input *inputs; /* the user's programs */
    size_t count;
    char heartbeat[80]; /* a file's name in the campaign's folder */
    Status refusal;     /* unless 0, the soak cannot run: only bugs at start-up are filed */
} SoakSetup;

typedef struct SoakMonitor SoakMonitor;

/* The campaign is open, and gets the programs; NULL if they cannot be written. The monitor must be
 * closed before the campaign is freed, and all of these are for the campaign's thread. */
SoakMonitor *monitor_open(Campaign *campaign, const SoakSetup *setup, Error *error);
/* Does whatever is due, and everything once the campaign has ended, which it must be told. A file
 * that cannot be written breaks the campaign off. */
void monitor_update(SoakMonitor *monitor, bool has_ended);
/* Lines for the end of the soak. */
void monitor_print(const SoakMonitor *monitor, Text *text);
void monitor_close(SoakMonitor *monitor);
