/* Learns what sets a bug off, from the steps that were blamed for it and those that passed, so that
 * the generator can leave just that alone for a while. A hit that comes soon doubles the rest, up
 * to a limit, and after a rest nothing is avoided until the next hit. So a rare bug is hardly
 * avoided, and a common one is still tried. Rests are counted in programs. All of it is plain data.
 */
#pragma once

#include "generator/filter/filter.h"

/* What one hit costs. */
typedef enum { HIT_COST_RERUN, HIT_COST_RESTART, HIT_COST_TIMEOUT, HIT_COST_COUNT } HitCost;

enum {
    BUG_NAME_SIZE = 128,
    MAX_SUSPECTS = 48,
    MAX_EXAMPLES = 32,
    MAX_TRIGGERS = 4,
    MAX_STEERED_BUGS = MAX_TERMS / MAX_TRIGGERS,
    KEPT_PASSES = 64,
    KEPT_INNOCENTS = 16,
};

/* The steps of which one set the bug off. */
typedef struct {
    size_t count;
    StepAttributes rows[MAX_SUSPECTS];
} Suspects;

typedef struct {
    char bug[BUG_NAME_SIZE];
    HitCost hit_cost;
    Suspects suspects;
} Hit;

typedef struct {
    char name[BUG_NAME_SIZE];
    HitCost hit_cost;
    uint64_t hits;
    uint64_t level;         /* hits that came soon after the last, less those that came late */
    uint64_t backoff_until; /* in the steering's programs */
    uint64_t rested;        /* programs that have run during its rests, and had no trigger */
    bool sought;            /* the user wants to see it, so it has no rests */
    size_t trigger_count;
    StepAttributes
        triggers[MAX_TRIGGERS]; /* avoid any step with this action and all these attributes */
    StepAttributes narrowest[MAX_TRIGGERS]; /* the same, with all else that the examples share */
    Suspects examples[MAX_EXAMPLES];        /* of the latest hits */
    /* StepAttributeList that passed though they had a trigger. Avoidance keeps their like out of
     * the latest passes, so without these a trigger that is too wide would stay so. */
    uint64_t innocent_count;
    StepAttributes innocents[KEPT_INNOCENTS];
} SteeredBug;

/* Zeroed, it knows nothing. */
typedef struct {
    uint64_t programs;
    size_t bug_count;
    SteeredBug bugs[MAX_STEERED_BUGS];
    uint64_t pass_counts[DECLARATION + 1];
    AttributeSet passes[DECLARATION + 1][KEPT_PASSES]; /* the latest of each action */
} Steering;

void steering_note_hit(Steering *steering, const Hit *hit);
/* Counts a program, and unless it may have failed, learns from it. */
void steering_note_run(Steering *steering, const Plan *plan, bool passed);
/* Whether the plan has one of the bug's triggers. */
bool steering_is_set_off(const SteeredBug *bug, const Plan *plan);
/* Whether the bug is being avoided now. */
bool steering_rests(const Steering *steering, const SteeredBug *bug);
/* Appends what one program is to leave out, as far as there is room. Now and then that is only what
 * every hit had in common, so that a step which differs from them all either passes, and narrows
 * the trigger, or does not. */
void steering_add_terms(const SteeredBug *bug, Random *random, Terms *terms);
