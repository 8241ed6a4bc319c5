/* A finding as Markdown, to paste into a bug tracker: report.md, which the page shows too. */
#pragma once

#include "finding/failure_rate.h"
#include "triage/report/campaign_dir.h"

#define TICKET_FILE "report.md"

/* The finding has its JSON. */
void ticket_write(const SavedFinding *saved, Text *text);
/* Writes it into the finding's folder, from what that now has. A damaged finding gets none.
 * A finding with no calls on record gets those of a dry run, so this process must have run no
 * driver. */
bool ticket_save(const char *folder, Error *error);
/* How often its program fails when replayed. */
Rate ticket_rate(const SavedFinding *saved);

/* Parts of it that the page shows as well, as plain text. Each adds nothing if there is no such
 * thing. An `owner` is a finding or a summary. */
void ticket_add_detail(const SavedFinding *saved, Text *text);
void ticket_add_stack(const SavedFinding *saved, Text *text);
void ticket_add_kernel_log(const json_t *owner, Text *text);
/* A line for each driver. */
void ticket_add_drivers(const json_t *owner, Text *text);
