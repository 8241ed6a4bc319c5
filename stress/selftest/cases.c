#include "stress/selftest/cases.h"

#include "base/memory.h"
#include "driver/faults/directed.h"

#include <string.h>

const char *const case_kind_names[CASE_KIND_COUNT] = {"hidden", "pair", "spread"};
const char *const mistake_names[MISTAKE_COUNT] = {"known", "merged", "split", "missed"};

// clang-format off
const Case cases[] = {
    {"cl-map-hides", CASE_HIDDEN, {"cl-map-passes-buffer-image", "cl-map-passes-any-image"}},
    {"cl-copy-hides", CASE_HIDDEN, {"cl-large-copy-short", "cl-copy-within-short"}},
    {"cl-copy-pair", CASE_PAIR, {"cl-copy-within-short", "cl-large-copy-short"}},
    {"cl-sub-buffer-spread", CASE_SPREAD, {"cl-sub-buffer-write-lost"},
        {SUB_BUFFER "cl0 fill w via=clear\n", BUFFER("a", "") SUB_BUFFER "cl0 copy a[0:64] -> w\n"}},

    {"gl-copy-hides", CASE_HIDDEN, {"gl-level-copy-lost", "gl-two-format-copy-lost"}},
    {"gl-copy-pair", CASE_PAIR, {"gl-two-format-copy-lost", "gl-level-copy-lost"}},
    {"gl-upload-pair", CASE_PAIR, {"gl-one-format-short", "gl-level-upload-short"}},
    {"gl-large-spread", CASE_SPREAD, {"gl-large-write-lost"},
        {LARGE("b") "gl0 fill b[0:80000] via=clear\n", LARGE("a") LARGE("b") "gl0 copy a -> b\n"}},

    {"cuda-copy-hides", CASE_HIDDEN, {"cuda-large-copy-short", "cuda-copy-within-short"}},
    {"cuda-copy-pair", CASE_PAIR, {"cuda-copy-within-short", "cuda-large-copy-short"}},
    {"cuda-large-spread", CASE_SPREAD, {"cuda-large-write-lost"},
        {LARGE("a") LARGE("b") "cu0 copy a -> b\n"}},
};
// clang-format on

const size_t case_count = COUNT_OF(cases);

const Fault *case_fault(const Case *which, size_t index) {
    const char *name = index < MAX_PLANTED ? which->faults[index] : NULL;
    return name ? fault_find(name, strlen(name)) : NULL;
}

Bridge case_bridge(const Case *which) {
    return case_fault(which, 0)->bridge;
}

unsigned case_new_faults(const Case *which) {
    unsigned set = 0;
    for (size_t i = which->kind == CASE_HIDDEN; case_fault(which, i); i++)
        set |= 1U << i;
    return set;
}

unsigned case_judge(const Case *which, const CaseFinding *findings, size_t count, unsigned fuzzed) {
    unsigned mistakes = case_new_faults(which) & ~fuzzed ? 1U << MISTAKE_MISSED : 0;
    unsigned filed = 0;
    for (const CaseFinding *finding = findings; finding < findings + count; finding++) {
        if (finding->is_known && finding->faults & case_new_faults(which))
            mistakes |= 1U << MISTAKE_KNOWN;
        if (!finding->is_known && __builtin_popcount(finding->faults) > 1)
            mistakes |= 1U << MISTAKE_MERGED;
        if (finding->faults & filed)
            mistakes |= 1U << MISTAKE_SPLIT;
        filed |= finding->faults;
    }
    return mistakes;
}
