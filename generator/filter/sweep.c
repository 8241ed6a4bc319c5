#include "generator/filter/sweep.h"

#include "base/memory.h"
#include "generator/edit/edit.h"
#include "generator/filter/attributes.h"
#include "generator/repair/repair.h"
#include "program/overrun.h"
#include "program/surface.h"

/* The operand is the one whose range is wrong, where that is one of two. */
static size_t entry_of(const Program *program, const Step *step) {
    const BreachInfo *info = &breaches[step->breach];
    bool is_of_source = info->class <= BREACH_OF_OFFSET && !info->of_target;
    Region operand = is_of_source ? step->source : step_subject(step);
    const Object *object = &program->objects[operand.object];
    const View *view = region_view(program, operand);
    const uint64_t parts[] = {step->breach,
                              step->churn,
                              object->layout.shape,
                              object->layout.last_level > 0,
                              view ? view->kind + 1 : 0,
                              object->bridges};
    uint64_t hash = step->action;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        hash = random_mix(hash, parts[i]);
    return hash % ((size_t)SWEEP_SIZE * 8);
}

/* Leaves the step, and what makes it legal. A step that only orders others needs them all. */
static bool isolate(Program *program, size_t index) {
    size_t kept = 0;
    for (size_t i = 0; i < program->step_count; i++) {
        Step step = program->steps[i];
        step.thread = 0;
        if (i == index || action_is_synchronization(step.action) ||
            (action_is_access(step.action) && !action_is_access(program->steps[index].action)))
            program->steps[kept++] = step;
    }
    program->step_count = kept;
    program->measures_leaks = program->unflushed_moves = false;
    if (!edit_remove_broken_steps(program))
        return false;
    repair_prune(program);
    edit_remove_unused_objects(program);
    edit_remove_unused_timelines(program);
    for (size_t i = 0; i < program->step_count; i++)
        if (step_breach(program, &program->steps[i]))
            return true;
    return false;
}

static bool take_entry(Program *program, size_t index, Step step, const Capabilities *capabilities,
                       uint8_t *swept) {
    if (!breach_fits(program, &step, step.breach) ||
        overrun_is_unsafe(capabilities, program, &step))
        return false;
    size_t entry = entry_of(program, &step);
    if (swept[entry / 8] >> entry % 8 & 1U)
        return false;
    Program alone;
    program_copy(&alone, program);
    alone.steps[index] = step;
    bool taken = isolate(&alone, index);
    swept[entry / 8] |= (uint8_t)(taken << entry % 8);
    program_free(taken ? program : &alone);
    if (taken)
        *program = alone;
    return taken;
}

void sweep_take_turn(Program *program, const Capabilities *capabilities, uint8_t *swept,
                     Random *random) {
    bool is_its_turn = program_has_breach(program);
    for (size_t i = 0; i < program->step_count; i++)
        program->steps[i].breach = BREACH_NONE;
    size_t count = is_its_turn ? program->step_count * (BREACH_COUNT - 1) : 0;
    for (size_t i = 0, first = random_below(random, count); i < count; i++) {
        size_t index = (first + i) % count / (BREACH_COUNT - 1);
        Step step = program->steps[index];
        step.breach = (Breach)((first + i) % (BREACH_COUNT - 1) + 1);
        step.churn = breach_churn(step.breach) ? breach_churn(step.breach) : step.churn;
        if (take_entry(program, index, step, capabilities, swept))
            return;
    }
}
