/* Works out from examples which attributes a failure needs. It runs nothing. */
#pragma once

#include "generator/filter/trigger.h"

/* A program that was run: the attributes of each step of the trigger, and the outcome. */
typedef struct {
    AttributeSet steps[MAX_TRIGGER_STEPS];
    bool fails;
} Example;

/* `trigger` is the guess for the first example, which fails. This drops what the examples show to
 * be needless, and adds what they show to be needed. The result need not cover every failure, since
 * some may be another bug's. */
void fit_trigger(Trigger *trigger, const Example *examples, size_t count);
bool fit_covers(const Trigger *trigger, const Example *example);
/* Appends the kinds of thing, such as "format", in which covered failures differ from the first. */
void fit_print_extent(const Trigger *trigger, const Example *examples, size_t count, Text *text);
/* Whether a new trigger is the old one but for an attribute or two, and still needs something whose
 * removal cured the old one. Unless `is_strict`, less in common will do. */
bool fit_is_variant(const Trigger *old, const Trigger *new, bool is_strict);
/* Its waits alone. It has one only if other ways of waiting pass, so these are what a driver loses.
 */
Trigger fit_lost_waits(const Trigger *trigger);
/* A race that needs several of a flush, a signal and a wait comes of how those go together,
 * whatever they are to order. If so, this leaves the trigger only those. */
bool fit_keep_synchronization(Trigger *trigger);
/* Asks only that objects be shared, by whichever bridge. */
void fit_forget_bridges(Trigger *trigger);
/* Leaves `trigger` only what both need, if they have the same calls or lose the same waits, and
 * that is still unusual. */
bool fit_join(Trigger *trigger, const Trigger *other);
/* For a bug whose steps need not be in one program, so that a cure must take one part out of all:
 * leaves it the step, or the steps on one object, that need the most that is unusual. */
void fit_keep_rarest_part(Trigger *trigger);
/* Whether each has a step that only a few calls can be, with one of those in common. */
bool fit_names_same_call(const Trigger *a, const Trigger *b);
/* Those of any of its steps that would tell it from another bug. */
AttributeSet fit_telling_attributes(const Trigger *trigger);
