#include "generator/filter/filter.h"

#include "base/memory.h"
#include "generator/breaches.h"
#include "generator/churn.h"
#include "generator/filter/cure.h"
#include "generator/filter/sweep.h"
#include "generator/filter/unsafe_breaches.h"
#include "generator/generate.h"
#include "generator/leaks.h"
#include "generator/mutate.h"

#include <stdlib.h>

enum {
    /* Ordering the rest anew, or what a step now follows, can bring in another to cut. */
    MAX_CUTS = 4,
    /* Declarations cost a hundredth of a program. */
    DECLARATION_TRIES = 200,
    TRIES_IN_A_TURN = 24,
    MAX_TURNS = 6,
};

static const Term *find_match(const Terms *terms, const StepAttributes *row) {
    for (size_t i = 0; terms && i < terms->count; i++)
        if (term_matches(&terms->items[i], row))
            return &terms->items[i];
    return NULL;
}

bool terms_match_any(const Terms *terms, const Plan *plan) {
    if (!terms->count)
        return false;
    StepAttributes *rows = attributes_of_plan(plan);
    bool found = false;
    for (size_t i = 0; i < step_attributes_count(plan) && !found; i++)
        found = find_match(terms, &rows[i]);
    free(rows);
    return found;
}

/* With no term in particular, any of the focus will do. */
static bool has_focus(const Filter *filter, const Term *wanted, const Plan *plan) {
    if (!filter->focus.count)
        return true;
    StepAttributes *rows = attributes_of_plan(plan);
    bool found = false;
    for (size_t i = 0; i < plan->count && !found; i++)
        found =
            !plan->operations[i].witness && (wanted ? term_matches(wanted, &rows[i])
                                                    : find_match(&filter->focus, &rows[i]) != NULL);
    free(rows);
    return found;
}

bool filter_admits(const Filter *filter, const Plan *plan) {
    return has_focus(filter, NULL, plan) && !terms_match_any(&filter->excluded, plan);
}

static bool is_unwanted(const Attempt *attempt, const StepAttributes *row) {
    return find_match(&attempt->filter->excluded, row);
}

static bool declarations_suit(const Attempt *attempt, const Program *program) {
    AttributeSet present = {0};
    for (uint32_t i = 0; i < program->object_count; i++) {
        StepAttributes row = {attributes_of_object(program, i), DECLARATION};
        /* The cure for a misread keeps the object. */
        StepAttributes cured = {attribute_set_with(row.attributes, ATTRIBUTE_EXCUSED), DECLARATION};
        if (is_unwanted(attempt, &row) || triggers_find(attempt->avoided, &cured, 1))
            return false;
        present = attribute_set_union(present, row.attributes);
    }
    if (!attempt->wanted)
        return true;
    unsigned declared = 0;
    for (size_t i = 0; i < program->timeline_count; i++)
        declared |= 1U << program->timelines[i].api;
    bool can_act = false;
    for (size_t row = 0; row < ACTION_COUNT; row++)
        can_act |= action_set_has(&attempt->wanted->actions, row) &&
                   declared >> actions[row].api & 1U &&
                   (!actions[row].bridges || actions[row].bridges & program_bridges(program));
    return can_act &&
           attribute_set_covers(present, attributes_declared(attempt->wanted->attributes));
}

void filter_declare(const Attempt *attempt, Program *program) {
    for (int try = 1;; try++) {
        generate_declarations(random_next(attempt->random), attempt->capabilities, program);
        if (try == DECLARATION_TRIES || declarations_suit(attempt, program))
            return;
        program_free(program);
    }
}

typedef enum { REVIEW_FITS, REVIEW_CUT, REVIEW_UNFIT } Review;

/* Takes away each breach and churn without which its step would be wanted. */
static void spare_steps(const Attempt *attempt, Program *program, const Plan *plan,
                        StepAttributes *rows) {
    for (size_t i = 0; i < plan->count; i++) {
        Step *step = &program->steps[plan->operations[i].index];
        StepAttributes valid = {attributes_without_breach(rows[i].attributes), rows[i].action};
        StepAttributes steady = {attributes_without_churn(rows[i].attributes), rows[i].action};
        StepAttributes plain = {attributes_without_churn(valid.attributes), rows[i].action};
        if ((!step->breach && !step->churn) || !is_unwanted(attempt, &rows[i]) ||
            is_unwanted(attempt, &plain))
            continue;
        if (is_unwanted(attempt, &valid))
            step->churn = CHURN_NONE;
        if (step->churn || is_unwanted(attempt, &steady))
            step->breach = BREACH_NONE;
    }
    breaches_drop_unfit(program, attempt->capabilities);
    for (size_t i = 0; i < plan->count; i++) {
        const Step *step = &program->steps[plan->operations[i].index];
        if (!step->breach) {
            plan->operations[i].step.breach = BREACH_NONE;
            rows[i].attributes = attributes_without_breach(rows[i].attributes);
        }
        if (!step->churn) {
            plan->operations[i].step.churn = CHURN_NONE;
            rows[i].attributes = attributes_without_churn(rows[i].attributes);
        }
    }
}

/* Cuts what is unwanted, once. Synchronization is withheld as well, or repair would put it back. */
static Review review(const Attempt *attempt, Capabilities *capabilities, Program *program) {
    Plan plan;
    plan_build(&plan, program, program->check);
    StepAttributes *rows = attributes_of_plan(&plan);
    spare_steps(attempt, program, &plan, rows);
    bool *unwanted = memory_zeroed(program->step_count, sizeof *unwanted);
    bool steps = false;
    bool witnesses = false;
    bool objects = false;
    for (size_t i = 0; i < step_attributes_count(&plan); i++) {
        if (!is_unwanted(attempt, &rows[i]))
            continue;
        if (i >= plan.count)
            objects = true;
        else if (plan.operations[i].witness)
            witnesses = true;
        else
            steps = unwanted[plan.operations[i].index] = true;
        if (i < plan.count && action_is_synchronization(plan.operations[i].step.action))
            action_set_add(&capabilities->withheld, rows[i].action);
    }
    Review verdict = REVIEW_CUT;
    if (objects || !plan.writes_count ||
        (!steps && !has_focus(attempt->filter, attempt->wanted, &plan)))
        verdict = REVIEW_UNFIT;
    else if (!steps && !witnesses)
        verdict = REVIEW_FITS;
    else if (!steps)
        program->check = CHECK_END;
    plan_free(&plan);
    if (steps && verdict == REVIEW_CUT &&
        !mutate_without(program, capabilities, unwanted, random_next(attempt->random)))
        verdict = REVIEW_UNFIT;
    free(unwanted);
    free(rows);
    return verdict;
}

static void withhold(Capabilities *capabilities, const Terms *terms) {
    for (size_t i = 0; i < terms->count; i++)
        if (attribute_set_is_empty(terms->items[i].attributes) &&
            attribute_set_is_empty(terms->items[i].absent))
            action_set_join(&capabilities->withheld, &terms->items[i].actions);
}

static void favour(Capabilities *capabilities, const Term *wanted) {
    if (!action_set_has(&wanted->actions, DECLARATION)) {
        capabilities->favoured = wanted->actions;
    } else if (attribute_set_has(wanted->attributes, ATTRIBUTE_CHURN + CHURN_ORPHAN)) {
        /* No other step can have it. */
        action_set_add(&capabilities->favoured, GL_RESPECIFY_IMAGE);
        action_set_add(&capabilities->favoured, GL_RECREATE_IMAGE);
    }
}

static bool try_proposal(Attempt attempt, Proposer *propose, void *context, Program *program) {
    Capabilities capabilities = *attempt.capabilities;
    capabilities.asked_breaches |= unsafe_breaches_asked(attempt.filter);
    withhold(&capabilities, &attempt.filter->excluded);
    if (attempt.wanted)
        favour(&capabilities, attempt.wanted);
    attempt.capabilities = &capabilities;
    if (!propose(context, &attempt, program))
        return false;
    /* These come last and seldom, so most proposals would lack them. */
    AttributeSet wanted = attempt.wanted ? attempt.wanted->attributes : (AttributeSet){0};
    if (attributes_have_breach(wanted))
        breaches_add(program, &capabilities, attempt.random);
    for (unsigned churn = CHURN_NONE; churn < CHURN_COUNT; churn++)
        if (attribute_set_has(wanted, ATTRIBUTE_CHURN + churn))
            churn_add(program, &capabilities, (Churn)churn, attempt.random);
    if (attribute_set_has(wanted, ATTRIBUTE_LEAKS))
        leaks_enable(program);
    if (attempt.swept && !attributes_have_breach(wanted))
        sweep_take_turn(program, &capabilities, attempt.swept, attempt.random);
    bool is_aimed = attempt.filter->focus.count || attempt.filter->excluded.count;
    Review verdict = REVIEW_CUT;
    for (int cuts = 0; cuts <= MAX_CUTS && verdict == REVIEW_CUT; cuts++)
        verdict = !cure_all(program, attempt.avoided, &capabilities) ? REVIEW_UNFIT
                  : is_aimed ? review(&attempt, &capabilities, program)
                             : REVIEW_FITS;
    if (verdict != REVIEW_FITS)
        program_free(program);
    return verdict == REVIEW_FITS;
}

/* Whether every program may have the trigger, or the focus asks for one of its steps. */
static bool is_in_the_way(const Trigger *trigger, const Term *wanted) {
    ActionSet own = {0};
    for (size_t i = 0; i < trigger->count; i++)
        action_set_join(&own, &trigger->steps[i].actions);
    ActionSet both = wanted ? wanted->actions : (ActionSet){0};
    action_set_keep(&both, &own);
    return !action_set_is_empty(&both) || action_set_has(&own, DECLARATION);
}

/* Leaves out the later half of the triggers that are in the way, so many times. False if none of
 * them is left. */
static bool give_way(const Triggers *avoided, const Term *wanted, size_t halvings, Triggers *kept) {
    size_t allowed = 0;
    for (size_t i = 0; i < avoided->count; i++)
        allowed += is_in_the_way(&avoided->items[i], wanted);
    for (size_t i = 0; i < halvings; i++)
        allowed /= 2;
    size_t seen = 0;
    kept->count = 0;
    for (size_t i = 0; i < avoided->count; i++)
        if (!is_in_the_way(&avoided->items[i], wanted) || seen++ < allowed)
            kept->items[kept->count++] = avoided->items[i];
    return allowed > 0;
}

bool filter_pursue(Attempt attempt, Proposer *propose, void *context, unsigned tries,
                   Program *program) {
    const Terms *focus = &attempt.filter->focus;
    bool chooses = !attempt.wanted && focus->count;
    const Triggers *avoided = attempt.avoided;
    static Triggers fewer;
    /* A term of the focus that is all avoided gives its turn to another, if there is one. */
    size_t patience = focus->count > 1 ? MAX_TURNS : 1;
    size_t clear_turns = 0;
    for (unsigned try = 0; try < tries; try++) {
        size_t turn = try / TRIES_IN_A_TURN;
        /* Each term gets its share, however much commoner another is. */
        if (chooses && try % TRIES_IN_A_TURN == 0)
            attempt.wanted = &focus->items[random_below(attempt.random, focus->count)];
        if (avoided && turn >= patience && try % TRIES_IN_A_TURN == 0) {
            clear_turns += !give_way(avoided, attempt.wanted, turn - patience + 1, &fewer);
            attempt.avoided = clear_turns <= patience ? &fewer : NULL;
        }
        if (try_proposal(attempt, propose, context, program))
            return true;
    }
    return false;
}
