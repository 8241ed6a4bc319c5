/* The results of `replay` as JUnit XML: a case for each input, and for each failed check. */
#pragma once

#include "base/text.h"

#include <jansson.h>
#include <stdbool.h>

/* `results` is what --json prints. With `excuses_known`, an input that shows only known bugs is
 * skipped, and has not failed. */
void replay_write_junit(const json_t *results, bool excuses_known, double seconds, Text *xml);
