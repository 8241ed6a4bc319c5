#include "generator/filter/chains.h"

#include "base/memory.h"
#include "generator/coverage/features.h"
#include "generator/edit/edit.h"
#include "generator/filter/strategy.h"
#include "generator/repair/repair.h"
#include "generator/stalls.h"
#include "generator/threads.h"
#include "generator/wide.h"
#include "program/validate.h"

#include <stdlib.h>

enum {
    /* A chain's objects and shaders are paid for once for all its rounds. */
    LEAST_ROUNDS = 8,
    /* Of so many chains, the one with the most hand-offs for its cost is taken. A call that blocks
     * the host costs a GPU as much as many other steps. */
    CANDIDATES = 6,
    BLOCKING_COST = 16,
    /* Fewer than it takes for a trigger to give way to the focus. */
    CHAIN_TRIES = 12,
    FIRST_CHAIN_TURNS = 2,
    /* Each chain gets as many rounds as fit these, so that none is left to take turns alone. */
    CHAIN_TRAFFIC = 2 << 20,
    CHAIN_STEPS = 512,
};

static size_t count_handoffs(const Program *program) {
    Plan plan;
    plan_build(&plan, program, CHECK_END);
    size_t handoffs = features_collect(&plan, NULL);
    plan_free(&plan);
    return handoffs;
}

static bool renews_storage(Action action) {
    return action_has(action, TRAIT_RENEWS);
}

/* Without witnesses, a later round would write over what went wrong in an earlier one. Making a
 * context or sharing an object again can take as long as a thousand hand-offs, and each
 * further compute context takes turns of its own on a GPU. */
static void make_plain(Program *chain) {
    stalls_remove(chain);
    threads_gather(chain);
    program_remove_steps_if(chain, renews_storage);
    for (size_t i = 0; i < chain->step_count; i++) {
        chain->steps[i].breach = BREACH_NONE;
        chain->steps[i].churn = CHURN_NONE;
        chain->steps[i].with_next = false;
    }
    for (Timeline *timeline = chain->timelines; timeline < chain->timelines + chain->timeline_count;
         timeline++)
        timeline->context = apis[timeline->api].compute ? 0 : timeline->context;
    chain->measures_leaks = false;
    chain->check = CHECK_STEP;
    chain->witnesses = chain->witnesses == WITNESS_DENSE ? WITNESS_DENSE : WITNESS_NORMAL;
}

/* Repair adds what it takes for one round to follow another. */
static void repeat_all(const Attempt *attempt, Program *chain) {
    const Capabilities *capabilities = attempt->capabilities;
    program_remove_steps_if(chain, action_is_block_mark);
    program_insert_step(chain, 0, (Step){.action = ACTION_REPEAT, .amount = LEAST_ROUNDS});
    program_insert_step(chain, chain->step_count, (Step){.action = ACTION_DONE});
    repair(chain, capabilities, capabilities_gl_config(capabilities, chain),
           random_next(attempt->random));
}

/* False if the chain is too long, or has too few hand-offs. */
static bool fit_rounds(Program *chain) {
    Cost cost = validate_cost(chain);
    uint64_t rounds = MIN((uint64_t)CHAIN_STEPS * LEAST_ROUNDS / MAX(cost.steps, 1),
                          (uint64_t)CHAIN_TRAFFIC * LEAST_ROUNDS / MAX(cost.traffic, 1));
    if (rounds < LEAST_ROUNDS || cost.memory > CHAIN_TRAFFIC ||
        count_handoffs(chain) < LEAST_ROUNDS)
        return false;
    for (Step *step = chain->steps; step < chain->steps + chain->step_count; step++)
        step->amount = step->action == ACTION_REPEAT ? (uint32_t)rounds : step->amount;
    return true;
}

static bool propose_chain(void *stock, const Attempt *attempt, Program *chain) {
    if (!breed(stock, attempt, chain))
        return false;
    make_plain(chain);
    if (chain->step_count && wide_can_take(chain) && validate_program(chain, NULL)) {
        repeat_all(attempt, chain);
        edit_remove_unused_objects(chain);
        if (fit_rounds(chain))
            return true;
    }
    program_free(chain);
    return false;
}

static double density_of(const Program *chain) {
    Plan plan;
    plan_build(&plan, chain, CHECK_END);
    size_t cost = plan.count;
    for (size_t i = 0; i < plan.count; i++)
        cost += action_keeps_host_waiting(plan.operations[i].step.action) ? BLOCKING_COST : 0;
    double density = (double)features_collect(&plan, NULL) / (double)cost;
    plan_free(&plan);
    return density;
}

static bool propose_dense_chain(void *stock, const Attempt *attempt, Program *chain) {
    double best = 0;
    program_init(chain);
    for (int i = 0; i < CANDIDATES; i++) {
        Program candidate;
        if (!propose_chain(stock, attempt, &candidate))
            continue;
        double density = density_of(&candidate);
        program_free(density > best ? chain : &candidate);
        *chain = density > best ? candidate : *chain;
        best = MAX(best, density);
    }
    return best > 0;
}

/* A program runs in one configuration of GL. */
static void keep_to_gl_config(Capabilities *capabilities, const Program *program) {
    const GlConfig *chosen = capabilities_gl_config(capabilities, program);
    *capabilities = capabilities_restrict(*capabilities, chosen->bridges);
    for (Platform platform = 0; platform < PLATFORM_COUNT; platform++)
        for (Profile profile = 0; profile < PROFILE_COUNT; profile++)
            if (&capabilities->gl_configs[platform][profile] != chosen)
                capabilities->gl_configs[platform][profile] = (GlConfig){0};
}

/* Steps of different chains can make a trigger together. This gives the chain of its last step, or
 * SIZE_MAX if the program has none. */
static size_t find_triggering_chain(const Attempt *attempt, const Wide *wide, const Plan *plan) {
    StepAttributes *rows = attributes_of_plan(plan);
    const Trigger *trigger = triggers_find(attempt->avoided, rows, step_attributes_count(plan));
    size_t found[MAX_TRIGGER_STEPS];
    size_t chain = SIZE_MAX;
    if (trigger && trigger_find(trigger, rows, step_attributes_count(plan), found)) {
        size_t last = found[trigger->count - 1];
        chain = last < plan->count ? wide->chain[plan->operations[last].index] : 0;
    }
    free(rows);
    return chain;
}

/* A cure would take hundreds of edits of the whole program, so a chain that completes a trigger is
 * freed and left out. */
static bool merge_without_triggers(const Attempt *attempt, Program *chains, size_t *count,
                                   Program *program) {
    Wide wide;
    bool joins = random_one_in(attempt->random, 2);
    while (wide_merge(chains, *count, attempt->capabilities, &wide)) {
        Plan plan;
        if (joins)
            edit_join_transfers(&wide.program);
        plan_build(&plan, &wide.program, wide.program.check);
        size_t culprit = find_triggering_chain(attempt, &wide, &plan);
        bool is_made = culprit == SIZE_MAX && filter_admits(attempt->filter, &plan);
        plan_free(&plan);
        if (is_made)
            program_copy(program, &wide.program);
        wide_free(&wide);
        if (culprit == SIZE_MAX)
            return is_made;
        program_free(&chains[culprit]);
        chains[culprit] = chains[--*count];
    }
    return false;
}

bool chains_generate(Attempt attempt, const uint8_t *hits, uint32_t width, Program *program) {
    Capabilities capabilities =
        capabilities_restrict(*attempt.capabilities, ALL_BRIDGES & ~bridges_with(SHARING_FRAMES));
    Stock stock = {hits, .blind = !hits};
    Program *chains = memory_zeroed(width, sizeof *chains);
    size_t made = 0;
    size_t objects = 0;
    uint64_t steps = 0;
    attempt.capabilities = &capabilities;
    attempt.swept = NULL;
    /* The width is a limit, so a chain that cannot be had is done without, unless it is the first.
     */
    for (uint32_t i = 0; i < width && objects < MAX_OBJECTS && steps < MAX_WIDE_STEPS &&
                         capabilities.bridges && (made || i < FIRST_CHAIN_TURNS);
         i++) {
        if (!filter_pursue(attempt, propose_dense_chain, &stock, CHAIN_TRIES, &chains[made]))
            continue;
        objects += chains[made].object_count;
        steps += validate_cost(&chains[made]).steps;
        if (!made++)
            keep_to_gl_config(&capabilities, chains);
    }
    bool is_made = merge_without_triggers(&attempt, chains, &made, program);
    while (made)
        program_free(&chains[--made]);
    free(chains);
    return is_made;
}

static bool propose_stalled_loop(void *stock, const Attempt *attempt, Program *loop) {
    if (!propose_chain(stock, attempt, loop))
        return false;
    size_t unstalled = loop->step_count;
    stalls_add(loop, attempt->capabilities, attempt->random);
    if (loop->step_count > unstalled)
        return true;
    program_free(loop);
    return false;
}

bool chains_generate_stalled_loop(Attempt attempt, const uint8_t *hits, Program *program) {
    attempt.swept = NULL;
    return filter_pursue(attempt, propose_stalled_loop, &(Stock){hits, .blind = !hits}, CHAIN_TRIES,
                         program);
}
