/* What sets a bug off: a few steps in order, each described by a term, and which of them use one
 * object. A trigger is plain data. docs/known-bugs.md has its text form. */
#pragma once

#include "generator/filter/term.h"

enum { MAX_TRIGGER_STEPS = 6, MAX_TRIGGERS = 1024 };

typedef struct {
    size_t count;
    Term steps[MAX_TRIGGER_STEPS];
    unsigned same_object; /* the steps that have an object in common, as a bit for each */
} Trigger;

typedef struct {
    size_t count;
    Trigger items[MAX_TRIGGERS];
} Triggers;

/* Whether the rows have the trigger. If so and `found` is not NULL, it gets a row for each step. */
bool trigger_find(const Trigger *trigger, const StepAttributes *rows, size_t count, size_t *found);
bool trigger_is_in(const Trigger *trigger, const Program *program);
/* The first that the rows have, or NULL. `triggers` may be NULL. */
const Trigger *triggers_find(const Triggers *triggers, const StepAttributes *rows, size_t count);
/* Whether `program` has one of them that `before` lacks. */
bool triggers_gained(const Triggers *triggers, const Program *before, const Program *program);
/* Past MAX_TRIGGERS it does nothing, and the bug is then recognized each time that it shows. */
void triggers_add(Triggers *triggers, const Trigger *trigger);
/* Whether one of its steps must make an invalid call. */
bool trigger_has_breach(const Trigger *trigger);
/* Drops the attributes that others imply, and makes it what its text would be read as. */
void trigger_tidy(Trigger *trigger);
bool trigger_parse(const char *text, Trigger *trigger, Error *error);
void trigger_print(const Trigger *trigger, Text *text);
