/* Decides whether a finding is a planted fault's doing, and would lead a reader to it. */
#pragma once

#include "driver/faults/planter.h"
#include "finding/finding.h"

typedef enum {
    MATCH_UNRELATED, /* the fault did not fire in the run that failed */
    MATCH_ELSEWHERE, /* it did, but the finding is of another kind or points to other steps */
    MATCH_STEP,      /* the finding names a step at which it fired */
    MATCH_HAZARD,   /* it names two steps that raced, and the fault fired on the way between them */
    MATCH_HAND_OFF, /* it names a use of what the fault handed over wrongly */
    MATCH_COUNT
} Match;

extern const char *const match_names[MATCH_COUNT];

static inline bool match_catches(Match match) {
    return match >= MATCH_STEP;
}

/* `program` is the one in the finding's lane. */
Match match_judge(const Fault *fault, const InjectionLog *injections, const Finding *finding,
                  const Program *program);
