#include "finding/results.h"

#include "base/memory.h"
#include "finding/way.h"

#include <stdlib.h>
#include <string.h>

ReplayFailure *replay_find_failure(const ReplayResult *result, const char *signature) {
    for (size_t i = 0; i < result->kind_count; i++)
        if (strcmp(result->kinds[i].finding.signature, signature) == 0)
            return &result->kinds[i];
    return NULL;
}

void replay_count_failure(ReplayResult *result, const Finding *finding) {
    ReplayFailure *kind = replay_find_failure(result, finding->signature);
    if (!kind) {
        RESERVE(result->kinds, result->kind_capacity, result->kind_count + 1);
        kind = &result->kinds[result->kind_count++];
        *kind = (ReplayFailure){*finding};
    }
    kind->hits++;
    result->failures++;
}

/* 0 for another bug. */
static int likeness(const Finding *bug, const Finding *finding) {
    if (!*bug->signature || strcmp(bug->signature, finding->signature) == 0)
        return 3;
    return finding_has_key_of(finding, bug) ? 2 : finding_may_be(finding, bug);
}

const ReplayFailure *replay_find_bug(const ReplayResult *result, const Finding *bug) {
    const ReplayFailure *best = NULL;
    int best_likeness = 0;
    for (size_t i = 0; i < result->kind_count; i++) {
        const ReplayFailure *kind = &result->kinds[i];
        int like = likeness(bug, &kind->finding);
        if (like > best_likeness || (best && like == best_likeness && kind->hits > best->hits)) {
            best = kind;
            best_likeness = like;
        }
    }
    return best;
}

void replay_result_free(ReplayResult *result) {
    free(result->kinds);
    text_free(&result->trace);
    *result = (ReplayResult){0};
}
