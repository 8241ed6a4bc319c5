#include "driver/dispatch/call_counts.h"

#include "base/memory.h"
#include "base/status.h"

#include <string.h>

static CallCounts *kept;

void call_counts_keep_in(CallCounts *counts) {
    size_t count = (size_t)(end_of_calls - first_call);
    if (count > MAX_CALLS)
        fatal("this build has more than %d driver calls", MAX_CALLS);
    for (size_t i = 0; i < count; i++)
        memcpy(counts->names[i], first_call[i].name, CALL_NAME_SIZE);
    kept = counts;
}

void call_counts_add(const Call *call) {
    static _Atomic unsigned threads;
    static _Thread_local _Atomic uint64_t *row;
    if (!kept || call < first_call || call >= end_of_calls)
        return;
    if (!row)
        row = kept->rows[atomic_fetch_add_explicit(&threads, 1, memory_order_relaxed) %
                         COUNTING_THREADS];
    _Atomic uint64_t *count = &row[call - first_call];
    atomic_store_explicit(count, atomic_load_explicit(count, memory_order_relaxed) + 1,
                          memory_order_relaxed);
}

uint64_t call_counts_total(const CallCounts *counts, size_t index) {
    uint64_t total = 0;
    for (size_t row = 0; row < COUNTING_THREADS; row++)
        total += atomic_load_explicit(&counts->rows[row][index], memory_order_relaxed);
    return total;
}
