/* Reads a trigger off a small failing program, with no experiment: its steps, and what is unusual
 * about each. Experiments start from this, and it stands in for them until they are made. */
#pragma once

#include "generator/filter/trigger.h"

/* The rows of a program's plan that make up its trigger, in order. */
typedef struct {
    size_t count;
    size_t rows[MAX_TRIGGER_STEPS];
} KeyRows;

/* The accesses, and the other steps that have an invalid call or churn, that nothing needs, or that
 * are marked in `also`, by index. That may be NULL. With no such step, it is one object. */
KeyRows guess_key_rows(const Plan *plan, const StepAttributes *rows, const bool *also);
Trigger guess_from_rows(const StepAttributes *rows, const KeyRows *key);
Trigger guess_trigger(const Program *program);
