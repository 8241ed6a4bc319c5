/* Gathers a campaign's programs into batches, and chooses each batch's focus. */
#pragma once

#include "base/random.h"
#include "runner/runner.h"

/* Runs a batch now, and gives it back afterwards. The first trial is the focus. */
typedef void BatchRunner(TestCase **trials, size_t count);

/* The caller sets the first three and zeroes the rest. */
typedef struct {
    BatchRunner *run;
    size_t lanes;
    Random random;
    TestCase *waiting[MAX_LANES];
    size_t count;
} Batcher;

/* Takes the trial over. It runs now or with a later one. */
void batcher_add(Batcher *batcher, TestCase *trial);
void batcher_flush(Batcher *batcher);
