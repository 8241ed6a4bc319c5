/* Decides whether a finding is a planted fault's doing, and would lead a reader to it. */
#pragma once

#include "driver/faults/planter.h"
#include "finding/finding.h"

typedef enum {
    FIT_UNRELATED, /* the fault did not fire in the run that failed */
    FIT_ELSEWHERE, /* it did, but the finding is of another kind or points to other steps */
    FIT_STEP,      /* the finding names a step at which it fired */
    FIT_HAZARD,    /* it names two steps that raced, and the fault fired on the way between them */
    FIT_HAND_OFF,  /* it names a use of what the fault handed over wrongly */
    FIT_COUNT
} Fit;

extern const char *const fit_names[FIT_COUNT];

static inline bool fit_catches(Fit fit) {
    return fit >= FIT_STEP;
}

/* `program` is the one in the finding's lane. */
Fit fit_judge(const Fault *fault, const Strikes *strikes, const Finding *finding,
              const Program *program);
