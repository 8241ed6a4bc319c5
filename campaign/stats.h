/* What a campaign has tried, and its progress over time. Each campaign keeps a file of its own in
 * DIR/history/, described in docs/findings.md, so that several can share a folder. */
#pragma once

#include "base/error.h"

#include <stddef.h>

/* When there are this many samples, every other one goes and the interval doubles. */
enum { MAX_SAMPLES = 256 };

typedef struct {
    double seconds;
    uint64_t programs, steps, handoffs, features, combinations;
} Sample;

/* Empty when zeroed, and owns nothing. */
typedef struct {
    double started; /* in seconds since 1970 */
    double saved;   /* how far into the campaign it last wrote the file */
    Sample samples[MAX_SAMPLES];
    size_t count;
    unsigned thinnings;
} History;

bool history_is_due(const History *history, double seconds);
void history_add(History *history, Sample sample);

struct Campaign;

/* Takes a sample if one is due, and otherwise costs nothing. */
void history_sample(History *history, const struct Campaign *campaign);
/* Writes the file, unless the campaign is going on and has done so recently. */
bool history_save(History *history, const struct Campaign *campaign, Error *error);
