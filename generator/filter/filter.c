#include "generator/filter/filter.h"

#include "base/memory.h"
#include "generator/breaches.h"
#include "generator/churn.h"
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

static const Term *find_match(const Terms *terms, const Deed *deed) {
    for (size_t i = 0; terms && i < terms->count; i++)
        if (term_matches(&terms->items[i], deed))
            return &terms->items[i];
    return NULL;
}

bool terms_match_any(const Terms *terms, const Plan *plan) {
    if (!terms->count)
        return false;
    Deed *deeds = aspects_of_plan(plan);
    bool found = false;
    for (size_t i = 0; i < deed_count(plan) && !found; i++)
        found = find_match(terms, &deeds[i]);
    free(deeds);
    return found;
}

/* With no term in particular, any of the focus will do. */
static bool has_focus(const Aim *aim, const Term *wanted, const Plan *plan) {
    if (!aim->focus.count)
        return true;
    Deed *deeds = aspects_of_plan(plan);
    bool found = false;
    for (size_t i = 0; i < plan->count && !found; i++)
        found =
            !plan->operations[i].witness &&
            (wanted ? term_matches(wanted, &deeds[i]) : find_match(&aim->focus, &deeds[i]) != NULL);
    free(deeds);
    return found;
}

bool aim_admits(const Aim *aim, const Plan *plan) {
    return has_focus(aim, NULL, plan) && !terms_match_any(&aim->excluded, plan);
}

static bool is_unwanted(const Attempt *attempt, const Deed *deed) {
    return find_match(&attempt->aim->excluded, deed) || find_match(attempt->avoided, deed);
}

static bool declarations_suit(const Attempt *attempt, const Program *program) {
    AspectSet present = {0};
    for (uint32_t i = 0; i < program->object_count; i++) {
        Deed deed = {aspects_of_object(program, i), DECLARATION};
        if (is_unwanted(attempt, &deed))
            return false;
        present = aspect_set_union(present, deed.aspects);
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
    return can_act && aspect_set_covers(present, aspects_declared(attempt->wanted->aspects));
}

void aim_declare(const Attempt *attempt, Program *program) {
    for (int try = 1;; try++) {
        generate_declarations(random_next(attempt->random), attempt->capabilities, program);
        if (try == DECLARATION_TRIES || declarations_suit(attempt, program))
            return;
        program_free(program);
    }
}

typedef enum { REVIEW_FITS, REVIEW_CUT, REVIEW_UNFIT } Review;

/* Takes away each breach and churn without which its step would be wanted. */
static void spare_steps(const Attempt *attempt, Program *program, const Plan *plan, Deed *deeds) {
    for (size_t i = 0; i < plan->count; i++) {
        Step *step = &program->steps[plan->operations[i].index];
        Deed valid = {aspects_without_breach(deeds[i].aspects), deeds[i].action};
        Deed steady = {aspects_without_churn(deeds[i].aspects), deeds[i].action};
        Deed plain = {aspects_without_churn(valid.aspects), deeds[i].action};
        if ((!step->breach && !step->churn) || !is_unwanted(attempt, &deeds[i]) ||
            is_unwanted(attempt, &plain))
            continue;
        if (is_unwanted(attempt, &valid))
            step->churn = CHURN_NONE;
        if (step->churn || is_unwanted(attempt, &steady))
            step->breach = BREACH_NONE;
    }
    breaches_settle(program, attempt->capabilities);
    for (size_t i = 0; i < plan->count; i++) {
        const Step *step = &program->steps[plan->operations[i].index];
        if (!step->breach) {
            plan->operations[i].step.breach = BREACH_NONE;
            deeds[i].aspects = aspects_without_breach(deeds[i].aspects);
        }
        if (!step->churn) {
            plan->operations[i].step.churn = CHURN_NONE;
            deeds[i].aspects = aspects_without_churn(deeds[i].aspects);
        }
    }
}

/* Cuts what is unwanted, once. Synchronization is withheld as well, or repair would put it back. */
static Review review(const Attempt *attempt, Capabilities *capabilities, Program *program) {
    Plan plan;
    plan_build(&plan, program, program->check);
    Deed *deeds = aspects_of_plan(&plan);
    spare_steps(attempt, program, &plan, deeds);
    bool *unwanted = memory_zeroed(program->step_count, sizeof *unwanted);
    bool steps = false;
    bool witnesses = false;
    bool objects = false;
    for (size_t i = 0; i < deed_count(&plan); i++) {
        if (!is_unwanted(attempt, &deeds[i]))
            continue;
        if (i >= plan.count)
            objects = true;
        else if (plan.operations[i].witness)
            witnesses = true;
        else
            steps = unwanted[plan.operations[i].index] = true;
        if (i < plan.count && action_is_synchronization(plan.operations[i].step.action))
            action_set_add(&capabilities->withheld, deeds[i].action);
    }
    Review verdict = REVIEW_CUT;
    if (objects || !plan.writes_count ||
        (!steps && !has_focus(attempt->aim, attempt->wanted, &plan)))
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
    free(deeds);
    return verdict;
}

static void withhold(Capabilities *capabilities, const Terms *terms) {
    for (size_t i = 0; terms && i < terms->count; i++)
        if (aspect_set_is_empty(terms->items[i].aspects))
            action_set_join(&capabilities->withheld, &terms->items[i].actions);
}

static void favour(Capabilities *capabilities, const Term *wanted) {
    if (!action_set_has(&wanted->actions, DECLARATION)) {
        capabilities->favoured = wanted->actions;
    } else if (aspect_set_has(wanted->aspects, ASPECT_CHURN + CHURN_ORPHAN)) {
        /* No other step can have it. */
        action_set_add(&capabilities->favoured, GL_RESPECIFY_IMAGE);
        action_set_add(&capabilities->favoured, GL_RECREATE_IMAGE);
    }
}

static bool try_proposal(Attempt attempt, Proposer *propose, void *context, Program *program) {
    Capabilities capabilities = *attempt.capabilities;
    capabilities.asked_breaches |= unsafe_breaches_asked(attempt.aim);
    withhold(&capabilities, &attempt.aim->excluded);
    withhold(&capabilities, attempt.avoided);
    if (attempt.wanted)
        favour(&capabilities, attempt.wanted);
    attempt.capabilities = &capabilities;
    if (!propose(context, &attempt, program))
        return false;
    /* These come last and seldom, so most proposals would lack them. */
    AspectSet wanted = attempt.wanted ? attempt.wanted->aspects : (AspectSet){0};
    if (aspects_have_breach(wanted))
        breaches_add(program, &capabilities, attempt.random);
    for (unsigned churn = CHURN_NONE; churn < CHURN_COUNT; churn++)
        if (aspect_set_has(wanted, ASPECT_CHURN + churn))
            churn_add(program, &capabilities, (Churn)churn, attempt.random);
    if (aspect_set_has(wanted, ASPECT_LEAKS))
        leaks_ask_for(program);
    if (!attempt.aim->focus.count && !attempt.aim->excluded.count &&
        !(attempt.avoided && attempt.avoided->count))
        return true;
    Review verdict = REVIEW_CUT;
    for (int cuts = 0; cuts <= MAX_CUTS && verdict == REVIEW_CUT; cuts++)
        verdict = review(&attempt, &capabilities, program);
    if (verdict != REVIEW_FITS)
        program_free(program);
    return verdict == REVIEW_FITS;
}

/* Whether every program may match the term, or the focus asks for it. */
static bool is_in_the_way(const Term *term, const Term *wanted) {
    ActionSet both = wanted ? wanted->actions : (ActionSet){0};
    action_set_keep(&both, &term->actions);
    return !action_set_is_empty(&both) || action_set_has(&term->actions, DECLARATION);
}

/* Leaves out the later half of the terms that are in the way, so many times. False if none of them
 * is left. */
static bool give_way(const Terms *avoided, const Term *wanted, size_t halvings, Terms *kept) {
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

bool aim_pursue(Attempt attempt, Proposer *propose, void *context, unsigned tries,
                Program *program) {
    const Terms *focus = &attempt.aim->focus;
    bool chooses = !attempt.wanted && focus->count;
    const Terms *avoided = attempt.avoided;
    Terms fewer;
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
