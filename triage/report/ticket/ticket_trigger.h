/* The sections of a ticket that say what the experiments showed, as Markdown. */
#pragma once

#include "triage/report/campaign_dir.h"

void ticket_add_what_matters(const SavedFinding *saved, Text *text);
void ticket_add_workarounds(const SavedFinding *saved, Text *text);
/* The first trigger in plain words, on one line; or nothing if it has none. */
void ticket_print_trigger(const SavedFinding *saved, Text *text);
