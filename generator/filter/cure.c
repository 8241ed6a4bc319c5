#include "generator/filter/cure.h"

#include "generator/breaches.h"
#include "generator/churn.h"
#include "generator/edit/edit.h"
#include "generator/repair/repair.h"
#include "program/setup.h"

#include <stdlib.h>

/* Each edit removes something, but another way of waiting may bring a trigger back. */
enum { MOST_EDITS = 256 };

typedef struct {
    Program *program;
    Capabilities capabilities; /* which withhold the waits that have been cut */
    bool has_lost_steps, needs_repair;
} Curing;

/* Removes something that the term asks for, and that costs the program no step. */
static bool drop_extra(Program *program, AttributeSet wanted, Step *step) {
    for (ObjectSetup way = 0; way < SETUP_COUNT; way++) {
        if (!attribute_set_has(wanted, ATTRIBUTE_SETUPS + way))
            continue;
        for (uint32_t i = 0; i < program->object_count; i++)
            if (!step || step_touches(step, i))
                program->objects[i].setup =
                    (uint8_t)(object_setup(program, &program->objects[i]) & ~(1U << way));
        return true;
    }
    if (attribute_set_has(wanted, ATTRIBUTE_COMPATIBILITY))
        program->compatibility = false;
    else if (attribute_set_has(wanted, ATTRIBUTE_LEAKS))
        program->measures_leaks = false;
    else if (attribute_set_has(wanted, ATTRIBUTE_KEPT))
        program->keeps_objects = false;
    else if (attribute_set_has(wanted, ATTRIBUTE_UNFLUSHED))
        program->unflushed_moves = false;
    else if (step && attributes_have_breach(wanted))
        step->breach = BREACH_NONE;
    else if (step && attributes_have_churn(wanted))
        step->churn = CHURN_NONE;
    else if (step && attribute_set_has(wanted, ATTRIBUTE_EXCESS))
        step->excess = EXCESS_NONE;
    else if (step && attribute_set_has(wanted, ATTRIBUTE_JOINED))
        step[-1].with_next = false;
    else
        return false;
    return true;
}

static Step *step_of(Program *program, const Plan *plan, size_t row) {
    bool is_own = row < plan->count && !plan->operations[row].witness;
    return is_own ? &program->steps[plan->operations[row].index] : NULL;
}

static bool is_of_misread(const Trigger *trigger) {
    return attribute_set_has(trigger->steps->absent, ATTRIBUTE_EXCUSED);
}

void cure_misreads(Program *program, const Triggers *triggers) {
    program->excuses_misreads = false;
    for (size_t i = 0; triggers && i < triggers->count && !program->excuses_misreads; i++)
        program->excuses_misreads =
            is_of_misread(&triggers->items[i]) && trigger_is_in(&triggers->items[i], program);
}

/* `found` has the plan's row for each step of the trigger. */
static void edit(Curing *curing, const Trigger *trigger, const Plan *plan, const size_t *found) {
    Program *program = curing->program;
    Step *chosen = NULL;
    if (is_of_misread(trigger)) {
        program->excuses_misreads = true;
        return;
    }
    for (size_t i = 0; i < trigger->count; i++) {
        Step *step = step_of(program, plan, found[i]);
        if (drop_extra(program, trigger->steps[i].attributes, step))
            return;
        /* Another way of waiting can take the place of a wait. */
        if (step && !(chosen && action_is_synchronization(chosen->action)))
            chosen = step;
    }
    size_t last = found[trigger->count - 1];
    if (chosen && action_is_synchronization(chosen->action)) {
        action_set_add(&curing->capabilities.withheld, chosen->action);
        curing->needs_repair = true;
    }
    if (chosen)
        program_remove_step(program, (size_t)(chosen - program->steps));
    else if (last < plan->count)
        program->check = CHECK_END;
    else
        edit_remove_object(program, (uint32_t)(last - plan->count));
    curing->has_lost_steps |= chosen || last >= plan->count;
}

static bool make_legal(Curing *curing) {
    Program *program = curing->program;
    const Capabilities *capabilities = &curing->capabilities;
    if (curing->needs_repair)
        repair(program, capabilities, capabilities_gl_config(capabilities, program), program->salt);
    curing->needs_repair = false;
    if (!program->object_count || (curing->has_lost_steps && !edit_remove_broken_steps(program)))
        return false;
    churn_drop_unfit(program);
    for (Step *step = program->steps; step < program->steps + program->step_count; step++)
        step->breach = step_breach(program, step);
    return true;
}

static bool cure_until_clear(Curing *curing, const Trigger *triggers, size_t count) {
    for (int edits = 0; edits < MOST_EDITS; edits++) {
        Plan plan;
        size_t found[MAX_TRIGGER_STEPS];
        size_t i = 0;
        plan_build(&plan, curing->program, curing->program->check);
        StepAttributes *rows = attributes_of_plan(&plan);
        while (i < count && !trigger_find(&triggers[i], rows, step_attributes_count(&plan), found))
            i++;
        if (i < count)
            edit(curing, &triggers[i], &plan, found);
        free(rows);
        plan_free(&plan);
        if (i == count || !make_legal(curing))
            return i == count;
    }
    return false;
}

bool cure_each(Program *program, const Trigger *triggers, size_t count,
               const Capabilities *capabilities) {
    return cure_until_clear(&(Curing){program, *capabilities}, triggers, count);
}

bool cure_all(Program *program, const Triggers *triggers, const Capabilities *capabilities) {
    Curing curing = {program, *capabilities};
    program->excuses_misreads = false;
    if (!triggers || !triggers->count)
        return true;
    /* Without a needless wait, two steps may come to be a trigger. */
    while (cure_until_clear(&curing, triggers->items, triggers->count)) {
        if (!curing.has_lost_steps)
            return true;
        repair_prune(program);
        curing.has_lost_steps = false;
        if (!program->step_count || !make_legal(&curing))
            break;
    }
    return false;
}
