#include "program/validate.h"

#include "base/memory.h"
#include "program/print.h"

static bool validate_homes(const Program *program, const Object *object, Problem *problem) {
    unsigned needed = bridge_set_apis(object->bridges);
    unsigned present = 0;
    for (Api api = 0; api < API_COUNT; api++) {
        uint8_t home = object->home[api];
        if (home != NO_TIMELINE && home < program->timeline_count)
            present |= 1U << api;
    }
    if (present & 1U << API_HOST)
        return refuse(problem, object->line, "'%s' cannot be created on the host", object->name);
    if (needed && present != needed)
        return refuse(problem, object->line,
                      "on= must name one timeline for each API of the bridge of '%s', and no other",
                      object->name);
    if (!needed && __builtin_popcount(present) != 1)
        return refuse(problem, object->line,
                      "'%s' is on two APIs, so it must name its bridge=", object->name);
    return true;
}

bool validate_object(const Program *program, const Object *object, Problem *problem) {
    uint32_t line = object->line;
    if (!object->width || !object->height)
        return refuse(problem, line, "'%s' is empty", object->name);
    if (object->kind == KIND_IMAGE && MAX(object->width, object->height) > MAX_IMAGE_SIDE)
        return refuse(problem, line, "'%s' is too large: the limit is %d texels a side",
                      object->name, MAX_IMAGE_SIDE);
    if (object_size(object) > MAX_OBJECT_SIZE)
        return refuse(problem, line, "'%s' is too large: the limit is %d MiB an object",
                      object->name, MAX_OBJECT_SIZE >> 20);
    if (__builtin_popcount(object->bridges) > 1)
        return refuse(problem, line, "these bridges cannot share one object");
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++)
        if (bridge_set_has(object->bridges, bridge) && object->kind == KIND_IMAGE &&
            !bridges[bridge].images)
            return refuse(problem, line, "%s shares buffers only: copy '%s' through a buffer",
                          bridges[bridge].name, object->name);
    if (object->egl_image &&
        (object->kind != KIND_IMAGE || !bridge_set_has(object->bridges, BRIDGE_GL_GL)))
        return refuse(problem, line, "share=egl-image is for images with bridge=gl-gl");
    return validate_homes(program, object, problem);
}

static bool validate_operand(const Program *program, const Step *step, Region region, Kind kind,
                             Problem *problem) {
    const Object *object = &program->objects[region.object];
    if (kind != KIND_ANY && kind != object->kind)
        return refuse(problem, step->line, "'%s' is the wrong kind of object for this step",
                      object->name);
    if (!program_reaches(program, step->timeline, object))
        return refuse(problem, step->line,
                      "%s cannot reach '%s': it needs a bridge= that shares it with this timeline, "
                      "or an on= in the same %s",
                      timeline_name(program, step->timeline).text, object->name,
                      apis[actions[step->action].api].context);
    if (!region.width || !region.height)
        return refuse(problem, step->line, "the region of '%s' is empty", object->name);
    if (region.width > object->width || region.x > object->width - region.width ||
        region.height > object->height || region.y > object->height - region.height)
        return object->kind == KIND_BUFFER
                   ? refuse(problem, step->line, "the range is outside '%s', which has %u bytes",
                            object->name, object->width)
                   : refuse(problem, step->line, "the rectangle is outside '%s', which is %ux%u",
                            object->name, object->width, object->height);
    return true;
}

static bool validate_pair(const Program *program, const Step *step, Problem *problem) {
    const Object *source = &program->objects[step->source.object];
    const Object *target = &program->objects[step->target.object];
    if (source->kind == KIND_IMAGE && target->kind == KIND_IMAGE) {
        if (action_has(step->action, TRAIT_SAME_FORMAT) && source->format != target->format)
            return refuse(problem, step->line, "'%s' and '%s' need the same format for this step",
                          source->name, target->name);
        if (object_texel_size(source) != object_texel_size(target))
            return refuse(problem, step->line, "'%s' and '%s' have texels of different sizes",
                          source->name, target->name);
        if (step->source.width != step->target.width || step->source.height != step->target.height)
            return refuse(problem, step->line, "the source is %ux%u but the target is %ux%u",
                          step->source.width, step->source.height, step->target.width,
                          step->target.height);
    }
    if (region_size(program, step->source) != region_size(program, step->target))
        return refuse(problem, step->line, "the source has %zu bytes but the target has %zu",
                      region_size(program, step->source), region_size(program, step->target));
    if (source->kind != target->kind) {
        bool unpacks = source->kind == KIND_BUFFER;
        unsigned channel = formats[(unpacks ? target : source)->format].channel_size;
        if ((unpacks ? step->source.x : step->target.x) % channel)
            return refuse(problem, step->line,
                          "the buffer's range must start at a multiple of the channel size, %u",
                          channel);
    }
    return true;
}

static bool validate_element(const Step *step, Problem *problem) {
    if (step->element != 1 && step->element != 2 && step->element != 4)
        return refuse(problem, step->line, "type= must be u8, u16 or u32");
    if (action_has(step->action, TRAIT_WORDS_ONLY) && step->element != 4)
        return refuse(problem, step->line, "GL shaders work on buffers of type=u32 only");
    if ((step->source.x | step->target.x | step->target.width) % step->element)
        return refuse(problem, step->line,
                      "with type=u%u, ranges must start and end at multiples of %u",
                      8 * step->element, step->element);
    return true;
}

bool validate_step(const Program *program, const Step *step, Problem *problem) {
    const ActionInfo *info = &actions[step->action];
    if (step_has_source(step) &&
        !validate_operand(program, step, step->source, info->source, problem))
        return false;
    if (step_has_target(step) &&
        !validate_operand(program, step, step->target, info->target, problem))
        return false;
    if (step_has_source(step) && step_has_target(step) && !validate_pair(program, step, problem))
        return false;
    if (step_has_element(step) && !validate_element(step, problem))
        return false;
    if (step->literal_size && action_has(step->action, TRAIT_UNIFORM) &&
        step_unit_size(program, step) % step->literal_size)
        return refuse(problem, step->line, "a clear repeats %u bytes, which value= does not divide",
                      step_unit_size(program, step));
    if (action_transfers_ownership(step->action) &&
        !bridge_set_has(program->objects[step->target.object].bridges, info->bridge))
        return refuse(problem, step->line, "'%s' is not shared, so there is nothing to %s",
                      program->objects[step->target.object].name, verb_names[info->verb]);
    if (info->verb == VERB_STALL && (!step->amount || step->amount > MAX_STALL_MICROSECONDS))
        return refuse(problem, step->line, "a stall lasts from 1us to the limit of 1s");
    if (info->verb == VERB_REPEAT && (!step->amount || step->amount > MAX_EXECUTED_STEPS))
        return refuse(problem, step->line, "a block repeats from once to the limit of %d times",
                      MAX_EXECUTED_STEPS);
    return true;
}

static bool validate_blocks(const Program *program, Problem *problem) {
    uint32_t opened[MAX_REPEAT_DEPTH];
    size_t depth = 0;
    for (size_t i = 0; i < program->step_count; i++) {
        const Step *step = &program->steps[i];
        if (step->action == ACTION_REPEAT) {
            if (depth == MAX_REPEAT_DEPTH)
                return refuse(problem, step->line, "blocks nest too deeply: the limit is %d",
                              MAX_REPEAT_DEPTH);
            opened[depth++] = step->line;
        } else if (step->action == ACTION_DONE) {
            if (!depth)
                return refuse(problem, step->line, "this 'done' closes no 'repeat'");
            if (program->steps[i - 1].action == ACTION_REPEAT)
                return refuse(problem, step->line, "this block has no steps");
            depth--;
        }
    }
    return !depth || refuse(problem, opened[depth - 1], "this 'repeat' has no 'done'");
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

bool validate_program(const Program *program, Problem *problem) {
    for (size_t i = 0; i < program->object_count; i++)
        if (!validate_object(program, &program->objects[i], problem))
            return false;
    for (size_t i = 0; i < program->step_count; i++)
        if (!validate_step(program, &program->steps[i], problem))
            return false;
    if (!validate_blocks(program, problem))
        return false;
    uint32_t line = 0;
    Cost cost = add_up(program, &line);
    if (cost.steps > MAX_EXECUTED_STEPS)
        return refuse(problem, line, "too large: the limit is %d steps, counting every round",
                      MAX_EXECUTED_STEPS);
    if (cost.memory > MAX_MEMORY)
        return refuse(problem, line,
                      "too large: the limit is %d GiB of memory for objects, uploads and checks, "
                      "counting every round",
                      (int)(MAX_MEMORY >> 30));
    if (cost.traffic > MAX_TRAFFIC)
        return refuse(problem, line, "too large: the limit is %d GiB written, counting every round",
                      (int)(MAX_TRAFFIC >> 30));
    return true;
}
