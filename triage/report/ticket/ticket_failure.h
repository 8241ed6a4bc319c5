/* The sections of a ticket that say what happened, as Markdown. */
#pragma once

#include "triage/report/campaign_dir.h"

void ticket_add_calls(const SavedFinding *saved, Text *text);
void ticket_add_expected_and_got(const SavedFinding *saved, Text *text);
/* What the driver did, as one plain sentence. */
void ticket_print_outcome(const SavedFinding *saved, Text *text);
