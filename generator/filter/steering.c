#include "generator/filter/steering.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

/* A program takes a few milliseconds. A rerun costs some ten programs, a restart some hundreds and
 * a time-out several thousand, so at its longest rest a bug takes a few percent of the night. The
 * first cheap hits are free, since what they have in common is the trigger. */
static const struct {
    uint64_t free_hits, first_rest, longest_rest, probe_one_in;
} hit_costs[HIT_COST_COUNT] = {
    [HIT_COST_RERUN] = {8, 8, 512, 2},
    [HIT_COST_RESTART] = {1, 64, 8192, 128},
    [HIT_COST_TIMEOUT] = {0, 256, 131072, 2048},
};

/* A bug that stays away unasked for this part of its longest rest costs little as it is. */
enum { QUIET_FRACTION = 4 };
/* Passes that came since the last hit may show that a trigger can be narrower. */
enum { PROGRAMS_BETWEEN_LESSONS = 64 };

typedef uint32_t ExampleSet;
_Static_assert(MAX_EXAMPLES <= 8 * sizeof(ExampleSet), "there is a bit for each example");

static bool sets_off(StepAttributes row, StepAttributes trigger) {
    return row.action == trigger.action && attribute_set_covers(row.attributes, trigger.attributes);
}

static ExampleSet examples_with(const SteeredBug *bug, ExampleSet among, StepAttributes trigger) {
    ExampleSet found = 0;
    for (size_t i = 0; i < MAX_EXAMPLES; i++) {
        const Suspects *example = &bug->examples[i];
        for (size_t j = 0; among >> i & 1U && j < MIN(example->count, MAX_SUSPECTS); j++)
            if (sets_off(example->rows[j], trigger))
                found |= (ExampleSet)1 << i;
    }
    return found;
}

static size_t count_passes(const Steering *steering, const SteeredBug *bug,
                           StepAttributes trigger) {
    size_t count = 0;
    for (size_t i = 0; i < MIN(bug->innocent_count, KEPT_INNOCENTS); i++)
        count += sets_off(bug->innocents[i], trigger);
    for (size_t i = 0; i < MIN(steering->pass_counts[trigger.action], KEPT_PASSES); i++)
        count += attribute_set_covers(steering->passes[trigger.action][i], trigger.attributes);
    return count;
}

/* Adds, one by one, the attribute that all the examples have and that spares the most passes. An
 * attribute that they share by chance spares none once the true ones are in, so it stays out. */
static StepAttributes narrow(const Steering *steering, const SteeredBug *bug, ExampleSet examples,
                             uint32_t action) {
    StepAttributes best = {.action = action};
    size_t fewest = count_passes(steering, bug, best);
    for (size_t before = SIZE_MAX; fewest < before;) {
        AttributeSet settled = best.attributes;
        before = fewest;
        for (Attribute attribute = 0; attribute < ATTRIBUTE_COUNT && fewest; attribute++) {
            StepAttributes narrower = {attribute_set_with(settled, attribute), action};
            if (examples_with(bug, examples, narrower) != examples)
                continue;
            size_t passes = count_passes(steering, bug, narrower);
            if (passes < fewest) {
                fewest = passes;
                best = narrower;
            }
        }
    }
    return best;
}

static StepAttributes narrow_fully(const SteeredBug *bug, ExampleSet examples,
                                   StepAttributes trigger) {
    for (Attribute attribute = 0; attribute < ATTRIBUTE_COUNT; attribute++) {
        StepAttributes narrower = {attribute_set_with(trigger.attributes, attribute),
                                   trigger.action};
        if (examples_with(bug, examples, narrower) == examples)
            trigger = narrower;
    }
    return trigger;
}

/* The action that most of these examples suspect; of several, the one that passes least. */
static ExampleSet find_commonest(const Steering *steering, const SteeredBug *bug, ExampleSet among,
                                 uint32_t *action) {
    ExampleSet with[DECLARATION + 1] = {0};
    for (size_t i = 0; i < MAX_EXAMPLES; i++)
        for (size_t j = 0; among >> i & 1U && j < MIN(bug->examples[i].count, MAX_SUSPECTS); j++)
            with[MIN(bug->examples[i].rows[j].action, DECLARATION)] |= (ExampleSet)1 << i;
    *action = 0;
    for (uint32_t each = 1; each <= DECLARATION; each++) {
        int more = __builtin_popcount(with[each]) - __builtin_popcount(with[*action]);
        if (more > 0 || (!more && steering->pass_counts[each] < steering->pass_counts[*action]))
            *action = each;
    }
    return with[*action];
}

static void learn(const Steering *steering, SteeredBug *bug) {
    /* A step that was suspected once may be a bystander, unless another hit costs too much. */
    int enough = bug->hit_cost == HIT_COST_RERUN ? 2 : 1;
    size_t count = 0;
    for (ExampleSet left = ~(ExampleSet)0; count < MAX_TRIGGERS;) {
        uint32_t action = 0;
        ExampleSet examples = find_commonest(steering, bug, left, &action);
        if (__builtin_popcount(examples) < enough)
            break;
        left &= ~examples;
        StepAttributes trigger = narrow(steering, bug, examples, action);
        /* No program can do without objects. */
        if (trigger.action == DECLARATION && attribute_set_is_empty(trigger.attributes))
            continue;
        bug->narrowest[count] = narrow_fully(bug, examples, trigger);
        bug->triggers[count++] = trigger;
    }
    bug->trigger_count = count;
}

static size_t count_bugs(const Steering *steering) {
    return MIN(steering->bug_count, MAX_STEERED_BUGS);
}

/* With no room left, the bug that has been quiet for longest is forgotten. */
static SteeredBug *find_bug(Steering *steering, const char *name) {
    SteeredBug *spare = steering->bugs;
    for (SteeredBug *bug = steering->bugs; bug < steering->bugs + count_bugs(steering); bug++) {
        if (strncmp(bug->name, name, BUG_NAME_SIZE - 1) == 0)
            return bug;
        if (bug->backoff_until < spare->backoff_until)
            spare = bug;
    }
    if (steering->bug_count < MAX_STEERED_BUGS)
        spare = &steering->bugs[steering->bug_count++];
    memset(spare, 0, sizeof *spare);
    memcpy(spare->name, name, strnlen(name, BUG_NAME_SIZE - 1));
    return spare;
}

static uint64_t rest_at(const SteeredBug *bug) {
    uint64_t doublings = MIN(bug->level - hit_costs[bug->hit_cost].free_hits - 1, 32);
    return MIN(hit_costs[bug->hit_cost].first_rest << doublings,
               hit_costs[bug->hit_cost].longest_rest);
}

void steering_note_hit(Steering *steering, const Hit *hit) {
    SteeredBug *bug = find_bug(steering, hit->bug);
    bug->hit_cost = MIN(MAX(bug->hit_cost, hit->hit_cost), HIT_COST_COUNT - 1);
    uint64_t free_hits = hit_costs[bug->hit_cost].free_hits;
    uint64_t longest = hit_costs[bug->hit_cost].longest_rest;
    bool was_quiet =
        bug->hits && steering->programs >= bug->backoff_until + longest / QUIET_FRACTION;
    if (was_quiet)
        bug->level -= bug->level > 0;
    else if (bug->level <= free_hits || rest_at(bug) < longest)
        bug->level++;
    bug->examples[bug->hits++ % MAX_EXAMPLES] = hit->suspects;
    bug->backoff_until = steering->programs;
    if (bug->level <= free_hits)
        return;
    bug->backoff_until += rest_at(bug);
    learn(steering, bug);
}

static bool has_trigger(const SteeredBug *bug, const StepAttributes *rows, size_t count) {
    for (const StepAttributes *row = rows; row < rows + count; row++)
        for (size_t i = 0; i < MIN(bug->trigger_count, MAX_TRIGGERS); i++)
            if (sets_off(*row, bug->triggers[i]))
                return true;
    return false;
}

bool steering_is_set_off(const SteeredBug *bug, const Plan *plan) {
    StepAttributes *rows = attributes_of_plan(plan);
    bool found = has_trigger(bug, rows, step_attributes_count(plan));
    free(rows);
    return found;
}

static bool is_first_round(const Plan *plan, size_t row) {
    return row >= plan->count || !plan->operations[row].round;
}

void steering_note_run(Steering *steering, const Plan *plan, bool passed) {
    StepAttributes *rows = attributes_of_plan(plan);
    for (size_t i = 0; passed && i < step_attributes_count(plan); i++)
        if (is_first_round(plan, i))
            steering
                ->passes[rows[i].action][steering->pass_counts[rows[i].action]++ % KEPT_PASSES] =
                rows[i].attributes;
    for (SteeredBug *bug = steering->bugs; bug < steering->bugs + count_bugs(steering); bug++) {
        for (size_t i = 0; passed && i < step_attributes_count(plan); i++)
            if (is_first_round(plan, i) && has_trigger(bug, &rows[i], 1))
                bug->innocents[bug->innocent_count++ % KEPT_INNOCENTS] = rows[i];
        bug->rested +=
            steering_rests(steering, bug) && !has_trigger(bug, rows, step_attributes_count(plan));
        if (steering->programs < bug->backoff_until &&
            steering->programs % PROGRAMS_BETWEEN_LESSONS == 0)
            learn(steering, bug);
    }
    free(rows);
    steering->programs++;
}

bool steering_rests(const Steering *steering, const SteeredBug *bug) {
    return bug->trigger_count && !bug->sought && steering->programs < bug->backoff_until;
}

static void add_term(StepAttributes trigger, Terms *terms) {
    if (terms->count == MAX_TERMS)
        return;
    Term *term = &terms->items[terms->count++];
    *term = (Term){trigger.attributes};
    action_set_add(&term->actions, MIN(trigger.action, DECLARATION));
}

void steering_add_terms(const SteeredBug *bug, Random *random, Terms *terms) {
    bool probes = random_one_in(
        random, (uint32_t)hit_costs[MIN(bug->hit_cost, HIT_COST_COUNT - 1)].probe_one_in);
    size_t count = MIN(bug->trigger_count, MAX_TRIGGERS);
    /* These come first, so that they are left when a wider trigger gives way to a focus. */
    for (size_t i = 0; i < count; i++)
        add_term(bug->narrowest[i], terms);
    for (size_t i = 0; i < count && !probes; i++)
        add_term(bug->triggers[i], terms);
}
