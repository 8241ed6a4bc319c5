/* Adds up what the campaigns of a folder have tried. A history's combinations are nine tenths of
 * its text, and as JSON values would take a megabyte, so they are read straight into one table. */
#pragma once

#include "base/text.h"
#include "generator/coverage/sync_matrix.h"

#include <jansson.h>

typedef struct {
    Combinations combinations;
    json_t *calls; /* the count of each name */
    json_t *parts; /* the Action of each producer's, sync's and consumer's name */
} HistoryCounts;

HistoryCounts *history_counts_new(void);
void history_counts_free(HistoryCounts *counts);
/* If a history's text is as a campaign writes it, this moves its combinations out of it, and into
 * `combinations`. Otherwise it leaves both alone. */
void history_counts_split(Text *history, Text *combinations);
/* Adds a history's counts and removes them from it. `combinations` is what was split from its text.
 */
void history_counts_take(HistoryCounts *counts, json_t *history, const Text *combinations);
