/* Reports the host's time in each kind of synchronization. */
#pragma once

#include "base/text.h"
#include "driver/exec/executor.h"

#include <jansson.h>

/* Appends a table, and returns the same as a new JSON array. */
json_t *times_report(const Times *times, Text *text);
