/* How often each driver call has been made. Each thread counts in a row of its own: a lock or a
 * shared counter would order the threads, and so could hide a race. */
#pragma once

#include "driver/dispatch/dispatch.h"

enum { MAX_CALLS = 512, COUNTING_THREADS = 8 };

/* Plain data, which adds up over the processes of one build that are given it in turn. */
typedef struct {
    char names[MAX_CALLS][CALL_NAME_SIZE]; /* of all the calls in the build, and then empty */
    _Atomic uint64_t rows[COUNTING_THREADS][MAX_CALLS];
} CallCounts;

/* Counts the calls of this process from now on. It comes before any thread makes one. */
void call_counts_keep_in(CallCounts *counts);
void call_counts_add(const Call *call);
uint64_t call_counts_total(const CallCounts *counts, size_t index);
