#include "program/validate.h"

#include "base/memory.h"
#include "program/queues.h"

static bool validate_blocks(const Program *program, Error *error) {
    uint32_t opened[MAX_REPEAT_DEPTH];
    size_t depth = 0;
    for (size_t i = 0; i < program->step_count; i++) {
        const Step *step = &program->steps[i];
        if (step->action == ACTION_REPEAT) {
            if (depth == MAX_REPEAT_DEPTH)
                return error_set(error, step->line, "blocks nest too deeply: the limit is %d",
                                 MAX_REPEAT_DEPTH);
            opened[depth++] = step->line;
        } else if (step->action == ACTION_DONE) {
            if (!depth)
                return error_set(error, step->line, "this 'done' closes no 'repeat'");
            if (program->steps[i - 1].action == ACTION_REPEAT)
                return error_set(error, step->line, "this block has no steps");
            depth--;
        }
    }
    return !depth || error_set(error, opened[depth - 1], "this 'repeat' has no 'done'");
}

static bool within_limits(Cost cost) {
    return cost.steps <= MAX_EXECUTED_STEPS && cost.memory <= MAX_MEMORY &&
           cost.traffic <= MAX_TRAFFIC;
}

/* Stops at the line that passes a limit, before any sum can wrap. */
static Cost add_up(const Program *program, uint32_t *line) {
    Cost cost = {0};
    for (size_t i = 0; i < program->object_count && within_limits(cost); i++) {
        cost.memory += object_size(&program->objects[i]);
        *line = program->objects[i].line;
    }
    uint64_t runs[MAX_REPEAT_DEPTH + 1] = {1};
    size_t depth = 0;
    for (size_t i = 0; i < program->step_count && within_limits(cost); i++) {
        const Step *step = &program->steps[i];
        *line = step->line;
        if (step->action == ACTION_REPEAT && depth < MAX_REPEAT_DEPTH) {
            runs[depth + 1] = MIN(runs[depth] * step->amount, MAX_EXECUTED_STEPS + 1);
            depth++;
        } else if (step->action == ACTION_DONE && depth) {
            depth--;
        } else {
            cost.steps += runs[depth];
        }
        if (!action_is_access(step->action))
            continue;
        uint64_t bytes = runs[depth] * region_size(program, step_subject(step));
        bool staged = !step_has_source(step) && !action_has(step->action, TRAIT_UNIFORM);
        cost.traffic += bytes;
        cost.memory += staged || !step_has_target(step) ? bytes : 0;
    }
    return cost;
}

Cost validate_cost(const Program *program) {
    uint32_t line = 0;
    return add_up(program, &line);
}

bool validate_program(const Program *program, Error *error) {
    for (size_t i = 0; i < program->timeline_count; i++)
        if (!queue_validate_timeline(program, i, error))
            return false;
    for (size_t i = 0; i < program->stream_count; i++)
        if (!validate_stream(program, i, error))
            return false;
    for (size_t i = 0; i < program->object_count; i++)
        if (!validate_object(program, &program->objects[i], error))
            return false;
    for (size_t i = 0; i < program->view_count; i++)
        if (!validate_view(program, &program->views[i], error))
            return false;
    for (size_t i = 0; i < program->step_count; i++)
        if (!validate_step(program, &program->steps[i], error) ||
            (action_has(program->steps[i].action, TRAIT_WITH_NEXT) &&
             !validate_joined(program, i, error)))
            return false;
    if (!validate_blocks(program, error))
        return false;
    uint32_t line = 0;
    Cost cost = add_up(program, &line);
    if (cost.steps > MAX_EXECUTED_STEPS)
        return error_set(error, line, "too large: the limit is %d steps, counting every round",
                         MAX_EXECUTED_STEPS);
    if (cost.memory > MAX_MEMORY)
        return error_set(
            error, line,
            "too large: the limit is %d GiB of memory for objects, uploads and checks, "
            "counting every round",
            (int)(MAX_MEMORY >> 30));
    if (cost.traffic > MAX_TRAFFIC)
        return error_set(error, line,
                         "too large: the limit is %d GiB written, counting every round",
                         (int)(MAX_TRAFFIC >> 30));
    return true;
}
