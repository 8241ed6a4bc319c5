/* Decides by experiment whether a failure is a bug that has been learnt: its program has that bug's
 * trigger, it fails in that bug's way, and the cure makes it pass. It knows nothing of how programs
 * run. */
#pragma once

#include "finding/known.h"
#include "finding/results.h"

/* It is all borrowed. */
typedef struct {
    KnownList *known;
    const Description *description;
    JobRunner runner;
} Recognizer;

/* NULL if it is none. The program may be NULL for a failure at start-up. For an accepted bug, this
 * notes its name in the finding. If the cured program fails too, and `rest` is not NULL, that gets
 * its failure; the runner has just made that run. Otherwise `rest` gets an empty signature. */
KnownBug *recognize(const Recognizer *recognizer, const Program *program, Finding *finding,
                    Finding *rest);
/* With no experiment: whether the program has a trigger of the bug, and fails much in its way. */
bool recognize_resembles(const KnownBug *bug, const Program *program, const Finding *finding);
/* As recognize, for each failure of some runs of the program. */
void recognize_all(const Recognizer *recognizer, const Program *program, ReplayResult *result);
/* The bug in force of which a newly learnt variant is one more form, or NULL. Of several, it is one
 * in the same call. */
KnownBug *recognize_variant(const KnownList *known, const Description *description,
                            const Variant *variant, const Finding *finding);
/* Replays a variant's own program, in a fresh worker unless `is_quick`, and updates its check. A
 * failure in another way goes to `other`, if that is not NULL. */
void recognize_check(const Recognizer *recognizer, Variant *variant, bool is_quick, double deadline,
                     void (*other)(void *context, const Finding *finding), void *context);
/* Whether `new`, which has a trigger, is near enough to `old` to be one bug with it. Ways play no
 * part. */
bool recognize_is_form_of(const KnownBug *bug, const Variant *old, const Variant *new,
                          bool is_strict);
/* How many runs its program must pass to count as gone. */
uint64_t recognize_runs_to_clear(const Variant *variant);
/* Whether more replays could tell more. */
bool recognize_check_is_open(const Variant *variant);
