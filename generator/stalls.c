#include "generator/stalls.h"

#include "base/memory.h"

#include <stdlib.h>

/* Long enough for a sleeping driver thread to wake and run a consumer that did not wait; a right
 * driver makes the host sit through all of it. */
static const uint32_t lengths_in_microseconds[] = {300, 500, 1000};

static bool is_producer(const Program *program, size_t index) {
    const Step *step = &program->steps[index];
    if (!action_is_access(step->action) ||
        (index && action_has(step[-1].action, TRAIT_WITH_NEXT)) ||
        action_find(actions[step->action].api, VERB_STALL) == ACTION_COUNT)
        return false;
    for (size_t i = index + 1; i < program->step_count; i++)
        if (step_conflicts(step, &program->steps[i]))
            return program->steps[i].timeline != step->timeline;
    return false;
}

bool stalls_add(Program *program, Random *random) {
    size_t *producers = memory_zeroed(program->step_count, sizeof *producers);
    size_t count = 0;
    for (size_t i = 0; i < program->step_count; i++)
        if (is_producer(program, i))
            producers[count++] = i;
    size_t first = random_below(random, count);
    size_t second = random_one_in(random, 2) ? random_below(random, count) : first;
    for (size_t i = count; i-- > 0;) {
        if (i != first && i != second)
            continue;
        const Step *producer = &program->steps[producers[i]];
        Step stall = {
            .action = action_find(actions[producer->action].api, VERB_STALL),
            .timeline = producer->timeline,
            .amount =
                lengths_in_microseconds[random_below(random, COUNT_OF(lengths_in_microseconds))]};
        program_insert_step(program, producers[i], stall);
    }
    free(producers);
    return count > 0;
}

bool stalls_remove(Program *program) {
    size_t before = program->step_count;
    for (size_t i = program->step_count; i-- > 0;)
        if (actions[program->steps[i].action].verb == VERB_STALL)
            program_remove_step(program, i);
    return program->step_count < before;
}
