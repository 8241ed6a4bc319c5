/* What passed in the experiments that learnt a trigger. It runs nothing. */
#pragma once

#include "triage/trigger/fit.h"

#include <jansson.h>

/* Empty when zeroed. */
typedef struct {
    /* Every example that lacked one of these passed, and so did every one that had one of these. */
    AttributeSet without, with;
    /* For each step of the trigger: its own action, and those that passed in its place. */
    Action own[MAX_TRIGGER_STEPS];
    ActionSet instead[MAX_TRIGGER_STEPS];
} Workarounds;

void workarounds_note_examples(Workarounds *workarounds, const Trigger *trigger,
                               const Example *examples, size_t count);
/* Keeps those of `passing` that do the same job as `own`, by another call. */
void workarounds_note_calls(Workarounds *workarounds, size_t step, Action own,
                            const ActionSet *passing);
/* A new object with the arrays `without` and `with`, of features, and `instead`, of a `call` and
 * the calls that `pass`. */
json_t *workarounds_to_json(const Workarounds *workarounds);
