/* The other calls that may be at fault where a failure was not seen with a wait after every step.
 * Each is a fact of the finding, whose value is the key (identity.h) that it would have if that
 * call were blamed. */
#pragma once

#include "finding/finding.h"

#define SUSPECT_FACT " suspect="

/* A step that holds one timeline, or the host, back for another's work. */
static inline bool action_waits(Action action) {
    return actions[action].verb == VERB_WAIT || actions[action].verb == VERB_FINISH ||
           action == CL_BARRIER;
}

/* The writes that the first wrong byte came through, which may have failed by themselves just this
 * once, and the waits that may have been lost. */
void suspects_of_mismatch(Finding *finding, const Plan *plan, const Explanation *explanation);
/* For a crash or a hang in the background: the steps that had been issued by then. */
void suspects_of_background(Finding *finding, const Plan *plan, Place place);

bool suspects_have(const char *facts, const char *key);
bool suspects_have_wait(const char *facts, const char *call);
void suspects_add_wait(Finding *finding, const char *call);
void suspects_clear(Finding *finding);
