/* A finding in plain text, to paste into a bug tracker. Nothing here is escaped. */
#pragma once

#include "finding/failure_rate.h"
#include "triage/report/campaign_dir.h"

void ticket_write(const SavedFinding *saved, Text *text);
/* How often its program fails when replayed. */
Rate ticket_rate(const SavedFinding *saved);

/* Parts of it that the page shows as well. Each adds nothing if there is no such thing. An `owner`
 * is a finding or a summary. */
void ticket_add_detail(const SavedFinding *saved, Text *text);
void ticket_add_stack(const SavedFinding *saved, Text *text);
void ticket_add_kernel_log(const json_t *owner, Text *text);
/* A line for each driver, and with `libraries` one for each of those. */
void ticket_add_drivers(const json_t *owner, bool libraries, Text *text);

typedef void TraitVisitor(Text *output, const char *label, const char *value);

/* Visits what is known of its bug, such as the title, severity and trigger. */
void ticket_list_traits(const SavedFinding *saved, TraitVisitor *visit, Text *output);
