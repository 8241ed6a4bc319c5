/* The results of `replay` as JUnit XML: a case for each input. */
#pragma once

#include "base/text.h"

#include <jansson.h>
#include <stdbool.h>

/* `entries` is the JSON's `inputs`. With `excuses_known`, an input that shows only known bugs is
 * skipped, and has not failed. */
void replay_write_junit(const json_t *entries, bool excuses_known, double seconds, Text *xml);
