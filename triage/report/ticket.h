/* A finding in plain text, to paste into a bug tracker. Nothing here is escaped. */
#pragma once

#include "triage/rate.h"
#include "triage/report/folder.h"

void ticket_write(const Filed *filed, Text *text);
/* How often its program fails when replayed. */
Rate ticket_rate(const Filed *filed);

/* Parts of it that the page shows as well. Each adds nothing if the finding has no such thing. */
void ticket_add_stack(const Filed *filed, Text *text);
void ticket_add_kernel_log(const Filed *filed, Text *text);
/* A line for each driver of a finding or a summary, and with `libraries` one for each of those. */
void ticket_add_drivers(const json_t *owner, bool libraries, Text *text);
