/* Prints recorded calls. Handles get names in order of appearance, such as mem1 and event2, so two
 * runs of a program give the same text wherever the driver hands out handles in the same way. */
#pragma once

#include "base/text.h"
#include "driver/doorway.h"
#include "oracle/plan.h"

/* One line for each call of a run of this plan alone: where it was made, the call, its result. */
void trace_print(const Record *record, const Plan *plan, Text *text);
