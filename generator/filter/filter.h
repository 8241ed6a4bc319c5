/* Makes the generator's programs have some steps and lack others. */
#pragma once

#include "base/random.h"
#include "generator/filter/term.h"
#include "generator/filter/trigger.h"
#include "program/capabilities.h"

enum { MAX_TERMS = 256 };

typedef struct {
    size_t count;
    Term items[MAX_TERMS];
} Terms;

/* Plain data. A zeroed one admits everything. */
typedef struct {
    Terms focus; /* a program has a step of its own that one of these matches, if there are any */
    Terms excluded;           /* and no step, witness or object that one of these does */
    unsigned origin_breaches; /* unsafe_breaches_classes of --from's program */
} Filter;

bool terms_match_any(const Terms *terms, const Plan *plan);
bool filter_admits(const Filter *filter, const Plan *plan);

/* One attempt to make a program. It is all borrowed. */
typedef struct {
    const Capabilities *capabilities; /* with what to withhold and to favour */
    Random *random;
    const Filter *filter;
    const Triggers *avoided; /* or NULL */
    uint8_t *swept;     /* see sweep.h; or NULL to leave invalid calls where they are generated */
    const Term *wanted; /* or NULL */
} Attempt;

/* Makes a legal program in any way, or returns false and leaves nothing to free. */
typedef bool Proposer(void *context, const Attempt *attempt, Program *program);

/* Like generate_declarations, but tries for some that suit the attempt. */
void filter_declare(const Attempt *attempt, Program *program);
/* Takes proposals, cuts from them what is excluded and cures them of the avoided triggers, until
 * one has the focus. Triggers give way to the focus if they must, the last ones first. False if
 * none has it after this many tries; otherwise the caller frees the program. */
bool filter_pursue(Attempt attempt, Proposer *propose, void *context, unsigned tries,
                   Program *program);
