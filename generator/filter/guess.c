#include "generator/filter/guess.h"

#include "base/memory.h"
#include "generator/repair/repair.h"

#include <stdlib.h>
#include <string.h>

/* Pruning checks the whole program once for each step. */
enum { MOST_STEPS_PRUNED = 256 };

static size_t count_of_action(const Program *program, Action action) {
    size_t count = 0;
    for (size_t i = 0; i < program->step_count; i++)
        count += program->steps[i].action == action;
    return count;
}

static size_t oddest_object(const Plan *plan, const StepAttributes *rows) {
    size_t best = plan->count;
    for (size_t row = best; row < step_attributes_count(plan); row++)
        if (attribute_set_count(attributes_unusual(rows[row].attributes)) >
            attribute_set_count(attributes_unusual(rows[best].attributes)))
            best = row;
    return best;
}

/* Where there are too many, the earliest access goes. */
static void add_row(KeyRows *key, const StepAttributes *rows, size_t row) {
    size_t gone = 0;
    while (key->count == MAX_TRIGGER_STEPS && gone + 1 < key->count &&
           !action_is_access((Action)rows[key->rows[gone]].action))
        gone++;
    if (key->count == MAX_TRIGGER_STEPS)
        memmove(&key->rows[gone], &key->rows[gone + 1], (--key->count - gone) * sizeof *key->rows);
    key->rows[key->count++] = row;
}

/* Whether a step only serves a later wait, or comes before all that it could order. */
static bool is_preamble(const Program *program, size_t index) {
    size_t before = 0;
    size_t after = 0;
    bool has_later_wait = false;
    for (size_t i = 0; i < program->step_count; i++) {
        *(i < index ? &before : &after) += action_is_access(program->steps[i].action);
        has_later_wait |= i > index && actions[program->steps[i].action].verb == VERB_WAIT;
    }
    Action action = program->steps[index].action;
    return (actions[action].verb == VERB_SIGNAL && has_later_wait && before + after) ||
           (action_is_wait(action) && !before && after > 1);
}

KeyRows guess_key_rows(const Plan *plan, const StepAttributes *rows, const bool *also) {
    const Program *program = plan->program;
    KeyRows key = {0};
    Program pruned;
    program_copy(&pruned, program);
    if (program->step_count <= MOST_STEPS_PRUNED)
        repair_prune(&pruned);
    for (size_t row = 0; row < plan->count; row++) {
        const Operation *operation = &plan->operations[row];
        const Step *step = &operation->step;
        if (operation->witness || operation->round)
            continue;
        bool is_marked =
            (also && also[operation->index]) ||
            (action_is_synchronization(step->action) && !count_of_action(&pruned, step->action));
        if (action_is_access(step->action) || step->breach || step->churn || operation->joined ||
            (is_marked && !is_preamble(program, operation->index)))
            add_row(&key, rows, row);
    }
    program_free(&pruned);
    if (!key.count && program->object_count)
        key.rows[key.count++] = oddest_object(plan, rows);
    return key;
}

Trigger guess_from_rows(const StepAttributes *rows, const KeyRows *key) {
    Trigger trigger = {key->count};
    for (size_t i = 0; i < key->count; i++) {
        AttributeSet unusual = attributes_unusual(rows[key->rows[i]].attributes);
        /* What holds of the whole program is said once. */
        if (i + 1 < key->count)
            unusual = attribute_set_without(unusual, ATTRIBUTE_CORE, ATTRIBUTE_WHOLE);
        trigger.steps[i] = term_of(rows[key->rows[i]].action, unusual);
    }
    for (unsigned object = 0; object < 64; object++) {
        unsigned users = 0;
        for (size_t i = 0; i < key->count; i++)
            users |= (unsigned)(rows[key->rows[i]].objects >> object & 1U) << i;
        if (__builtin_popcount(users) > MAX(__builtin_popcount(trigger.same_object), 1))
            trigger.same_object = users;
    }
    return trigger;
}

Trigger guess_trigger(const Program *program) {
    Plan plan;
    plan_build(&plan, program, program->check);
    StepAttributes *rows = attributes_of_plan(&plan);
    KeyRows key = guess_key_rows(&plan, rows, NULL);
    Trigger trigger = guess_from_rows(rows, &key);
    trigger_tidy(&trigger);
    free(rows);
    plan_free(&plan);
    return trigger;
}
