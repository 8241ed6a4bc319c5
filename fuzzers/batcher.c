#include "fuzzers/batcher.h"
#include "program/breach.h"

/* One lane's wait can supply the edge that the driver lost in another, so some run with no company.
 */
enum { ALONE_ONE_IN = 8 };

void batcher_flush(Batcher *batcher) {
    size_t count = batcher->count;
    batcher->count = 0;
    if (count)
        batcher->run(batcher->waiting, count);
    while (count)
        test_case_free(batcher->waiting[--count]);
}

void batcher_add(Batcher *batcher, TestCase *trial) {
    bool stalls = trial->plan.has_stalls;
    if (trial->program.check == CHECK_SYNC || plan_is_threaded(&trial->plan) ||
        program_has_breach(&trial->program) || trial->program.measures_leaks ||
        random_one_in(&batcher->random, ALONE_ONE_IN)) {
        batcher->run(&trial, 1);
        test_case_free(trial);
        return;
    }
    /* The newest is the focus, and since only the focus stalls, one with stalls closes the batch.
     */
    batcher->waiting[batcher->count++] = batcher->waiting[0];
    batcher->waiting[0] = trial;
    if (stalls || batcher->count == batcher->lanes)
        batcher_flush(batcher);
}
