#include "generator/vary.h"

#include "base/memory.h"
#include "generator/access.h"
#include "generator/edit/edit.h"
#include "generator/edit/edit_layout.h"
#include "generator/repair/repair.h"
#include "oracle/legality/legality.h"
#include "program/churn.h"
#include "program/overrun.h"
#include "program/print.h"
#include "program/surface.h"
#include "program/validate.h"
#include <stdio.h>

enum { RESHAPE_TRIES = 8 };

/* New ranges and data, with all else kept that the step had. */
static bool reshape(const Draft *draft, Step *step) {
    for (int try = 0; try < RESHAPE_TRIES; try++) {
        Step shaped = *step;
        if (!access_reshape(draft, &shaped))
            return false;
        shaped.thread = step->thread;
        shaped.breach = step->breach;
        shaped.churn = step->churn;
        shaped.line = step->line;
        if (step_breach(draft->program, &shaped) == step->breach &&
            step_churn(draft->program, &shaped) == step->churn &&
            (!step->excess || shaped.excess || try == RESHAPE_TRIES - 1)) {
            *step = shaped;
            return true;
        }
    }
    return false;
}

static Object *any_object(const Draft *draft) {
    return &draft->program->objects[random_below(draft->random, draft->program->object_count)];
}

/* NULL if there is none. */
static Step *any_step(const Draft *draft) {
    Program *program = draft->program;
    return program->step_count ? &program->steps[random_below(draft->random, program->step_count)]
                               : NULL;
}

static void vary_range(const Draft *draft) {
    Step *step = any_step(draft);
    if (step && action_is_access(step->action))
        reshape(draft, step);
}

/* Copies need formats that agree, so mostly all that had one format get the new one. */
static void vary_format(const Draft *draft) {
    Program *program = draft->program;
    size_t count = program->object_count + program->view_count;
    Format *places[MAX_OBJECTS + MAX_VIEWS];
    size_t images = 0;
    for (size_t i = 0; i < count; i++) {
        Object *object = i < program->object_count ? &program->objects[i] : NULL;
        View *view = object ? NULL : &program->views[i - program->object_count];
        if (object ? object->kind == KIND_IMAGE : view->kind != VIEW_SUB_BUFFER)
            places[images++] = object ? &object->format : &view->format;
    }
    if (!images)
        return;
    Format *chosen = places[random_below(draft->random, images)];
    Format old = *chosen;
    bool is_alone = random_one_in(draft->random, 4);
    bool is_mixed = false;
    for (size_t i = 0; i < images; i++)
        is_mixed |= *places[i] != old;
    do
        *chosen = (Format)random_below(draft->random, FORMAT_COUNT);
    while ((is_alone || is_mixed) && format_texel_size(*chosen) != format_texel_size(old));
    for (size_t i = 0; i < images && !is_alone; i++)
        *places[i] = *places[i] == old ? *chosen : *places[i];
}

static uint32_t any_length(Random *random, unsigned bits) {
    return random_between(random, 1, 1U << random_between(random, 1, bits));
}

static void vary_sizes(const Draft *draft) {
    enum { BUFFER_BITS = 18, SIDE_BITS = 8 };
    Program *program = draft->program;
    uint32_t size = any_length(draft->random, BUFFER_BITS);
    uint32_t width = any_length(draft->random, SIDE_BITS);
    uint32_t height = any_length(draft->random, SIDE_BITS);
    for (Object *object = program->objects; object < program->objects + program->object_count;
         object++) {
        ImageShape shape = object->layout.shape;
        object->width = object->kind == KIND_BUFFER ? size : width << object->layout.last_level;
        if (object->kind == KIND_IMAGE && !shapes[shape].is_flat)
            object->height = shape == SHAPE_CUBE ? object->width : height;
    }
    for (View *view = program->views; view < program->views + program->view_count; view++) {
        if (view->kind == VIEW_TEXTURE)
            continue;
        uint32_t unit = view->kind == VIEW_SUB_BUFFER ? 1 : format_texel_size(view->format);
        view->of.width = (size + unit - 1) / unit * unit;
        Object *under = &program->objects[view->of.object];
        under->width = MAX(under->width, view->of.x + view->of.width + MAX_TEXEL_SIZE);
    }
    for (size_t i = 0; i < program->step_count; i++)
        program->steps[i].source.width = program->steps[i].target.width = 0;
}

static void vary_shape(const Draft *draft) {
    Object *object = any_object(draft);
    Layout *layout = &object->layout;
    if (object->kind != KIND_IMAGE)
        return;
    layout->shape = (ImageShape)random_below(draft->random, SHAPE_BUFFER);
    const ShapeInfo *shape = &shapes[layout->shape];
    layout->last_layer = layout->shape == SHAPE_CUBE ? CUBE_FACES - 1
                         : shape->has_layers         ? (uint16_t)MAX(layout->last_layer, 2)
                                                     : 0;
    object->height = layout->shape == SHAPE_CUBE ? object->width
                     : shape->is_flat            ? 1
                                                 : object->height;
    layout->last_level = (uint8_t)MIN(layout->last_level, object_most_levels(object) - 1);
}

static void vary_storage(const Draft *draft) {
    Object *object = any_object(draft);
    if (object->kind == KIND_IMAGE && random_one_in(draft->random, 2))
        object->layout.is_mutable ^= true;
    else if (object->kind == KIND_IMAGE)
        object->layout.last_level =
            (uint8_t)random_below(draft->random, object_most_levels(object));
}

static void vary_view(const Draft *draft) {
    if (draft->program->view_count)
        edit_remove_view(draft->program, random_below(draft->random, draft->program->view_count));
}

/* Gives the operand a plain object of its own, which has the surface's size. */
static bool give_plain_object(Program *program, const Step *step, Kind kind, Surface like,
                              Region *operand) {
    enum { SIDE = 16 };
    Object object = object_blank(kind);
    if (program->object_count == MAX_OBJECTS || step->timeline == HOST_TIMELINE)
        return false;
    snprintf(object.name, sizeof object.name, "plain%zu", program->object_count);
    object.home[program->timelines[step->timeline].api] = step->timeline;
    if (kind == KIND_IMAGE && like.kind == KIND_IMAGE)
        object.format = like.format;
    object.width = kind == like.kind    ? like.width
                   : kind == KIND_IMAGE ? SIDE
                                        : like.width * like.height * like.texel;
    object.height = kind == KIND_BUFFER ? 1 : kind == like.kind ? like.height : SIDE;
    operand->object = program_add_object(program, &object);
    operand->view = operand->level = 0;
    operand->layer = 0;
    return true;
}

/* An object that no other access uses relates this step to nothing. */
static void vary_operand(const Draft *draft) {
    Program *program = draft->program;
    Step *step = any_step(draft);
    if (!step || !action_is_access(step->action) || !step_has_source(step) ||
        !step_has_target(step))
        return;
    Region *operand = random_one_in(draft->random, 2) ? &step->source : &step->target;
    Surface like = region_surface(program, *operand);
    for (const Step *other = program->steps; other < program->steps + program->step_count; other++)
        if (other != step && action_is_access(other->action) &&
            step_touches(other, operand->object))
            return;
    give_plain_object(program, step, like.kind, like, operand);
}

static void vary_layout(const Draft *draft) {
    edit_simplify_layout(draft->program, random_below(draft->random, draft->program->object_count),
                         (Simplification)random_between(draft->random, PLAIN_STORAGE, PLAIN_FLAG));
}

static void vary_sharing(const Draft *draft) {
    const Step *step = any_step(draft);
    if (step && action_is_access(step->action)) {
        edit_unshare(draft->program, step_subject(step).object, actions[step->action].api);
        edit_remove_broken_steps(draft->program);
    }
}

static void vary_setup(const Draft *draft) {
    Object *object = any_object(draft);
    if (object->setup)
        object->setup &= (uint8_t) ~(1U << random_bit(draft->random, object->setup));
    else
        draft->program->compatibility = false;
}

static void vary_profile(const Draft *draft) {
    draft->program->profile = draft->program->profile == PROFILE_ES ? PROFILE_CORE : PROFILE_ES;
}

static void vary_queues(const Draft *draft) {
    for (size_t i = 0; i < draft->program->timeline_count; i++)
        draft->program->timelines[i].kind = QUEUE_PLAIN;
}

/* Has the host wait for every timeline after an access. */
static void vary_waiting(const Draft *draft) {
    Step *step = any_step(draft);
    if (!step || !action_is_access(step->action) || step->timeline == HOST_TIMELINE ||
        action_has(step->action, TRAIT_WITH_NEXT))
        return;
    Step finish = {action_find(actions[step->action].api, VERB_FINISH), step->timeline,
                   step->thread};
    program_insert_step(draft->program, (size_t)(step - draft->program->steps) + 1, finish);
}

/* Makes what the changes have left invalid fit again, or says that it cannot. */
static bool refit(const Draft *draft) {
    Program *program = draft->program;
    for (size_t i = 0; i < program->object_count; i++)
        if (!validate_object(program, &program->objects[i], NULL))
            return false;
    for (View *view = program->views; view < program->views + program->view_count; view++) {
        const Object *under = &program->objects[view->of.object];
        if (view->kind == VIEW_TEXTURE && (view->of.level > under->layout.last_level ||
                                           view->of.layer >= object_layers(under, view->of.level)))
            return false;
        if (view->kind == VIEW_TEXTURE)
            view->of = region_all(program, view->of);
        if (!validate_view(program, view, NULL))
            return false;
    }
    for (Step *step = program->steps; step < program->steps + program->step_count; step++) {
        if (!action_is_access(step->action) && step_has_target(step))
            step->target = region_whole(program, step->target.object);
        if (action_is_access(step->action) && !validate_step(program, step, NULL) &&
            !reshape(draft, step))
            return false;
        if (step_breach(program, step) != step->breach ||
            step_churn(program, step) != step->churn ||
            overrun_is_unsafe(draft->capabilities, program, step))
            return false;
    }
    return validate_program(program, NULL);
}

/* A worker gets the program as text, which has rules of its own. */
static bool reads_back(const Program *program) {
    Text text = {0};
    Program copy;
    print_program(program, &text);
    bool is_read = legality_parse(text.bytes, text.size, &copy, &(Error){0});
    if (is_read)
        program_free(&copy);
    text_free(&text);
    return is_read;
}

static Draft begin(const Program *program, const Capabilities *capabilities, Random *random,
                   Program *varied) {
    program_copy(varied, program);
    return (Draft){varied, capabilities, random, capabilities_gl_config(capabilities, program)};
}

static bool end(const Draft *draft, bool is_sound) {
    Program *program = draft->program;
    is_sound = is_sound && refit(draft);
    if (is_sound && !legality_holds(program))
        repair(program, draft->capabilities, draft->gl_config, random_next(draft->random));
    if (is_sound && validate_program(program, NULL) && reads_back(program) &&
        capabilities_suffice(draft->capabilities, program, NULL, NULL))
        return true;
    program_free(program);
    return false;
}

bool vary_attributes(const Program *program, unsigned changes, const Capabilities *capabilities,
                     Random *random, Program *varied) {
    static void (*const ways[])(const Draft *) = {
        vary_range,   vary_range,  vary_range,   vary_format,  vary_format, vary_format,
        vary_sizes,   vary_sizes,  vary_shape,   vary_storage, vary_view,   vary_profile,
        vary_waiting, vary_layout, vary_sharing, vary_operand, vary_queues, vary_setup};
    Draft draft = begin(program, capabilities, random, varied);
    bool is_sound = true;
    for (unsigned i = 0; i < changes && is_sound; i++) {
        ways[random_below(random, COUNT_OF(ways))](&draft);
        draft.gl_config = capabilities_gl_config(capabilities, varied);
        is_sound = refit(&draft);
    }
    return end(&draft, is_sound);
}

bool vary_geometry(const Program *program, const Capabilities *capabilities, Random *random,
                   Program *varied) {
    Draft draft = begin(program, capabilities, random, varied);
    for (uint32_t i = random_below(random, 2 * program->object_count); i > 0; i--)
        vary_shape(&draft);
    vary_sizes(&draft);
    return end(&draft, true);
}

/* One of the old step's operands, or else a plain object of the kind that is needed. */
static bool choose_operand(const Draft *draft, const Step *old, Kind kind, bool is_target,
                           Region *operand) {
    Region own = is_target == step_has_target(old) || !step_has_source(old) ? step_subject(old)
                                                                            : old->source;
    Region other = region_equal(own, old->source) ? step_subject(old)
                   : step_has_source(old)         ? old->source
                                                  : own;
    uint32_t choice = random_below(draft->random, 4);
    *operand = !kind ? (Region){0} : choice == 0 ? other : own;
    Surface like = region_surface(draft->program, kind ? *operand : own);
    return !kind || (like.kind == kind && choice != 1) ||
           give_plain_object(draft->program, old, kind, like, operand);
}

bool vary_call(const Program *program, size_t index, const Step *like,
               const Capabilities *capabilities, Random *random, Program *varied) {
    Draft draft = begin(program, capabilities, random, varied);
    const Step *old = &program->steps[index];
    Step *step = &varied->steps[index];
    Action action = step->action = like->action;
    const ActionInfo *info = &actions[action];
    step->breach = like->breach;
    bool is_sound = choose_operand(&draft, old, info->source, false, &step->source) &&
                    choose_operand(&draft, old, info->target, true, &step->target);
    if (action_has(action, TRAIT_IN_PLACE))
        step->source = step->target;
    /* The data and the type may not suit the new action. */
    if (is_sound &&
        (info->verb != actions[old->action].verb || !validate_step(varied, step, NULL) ||
         (step->breach && (step_breach(varied, step) != step->breach || random_one_in(random, 2)))))
        is_sound = reshape(&draft, step);
    return end(&draft, is_sound);
}

bool vary_objects(const Program *program, size_t index, const Capabilities *capabilities,
                  Random *random, Program *varied) {
    Draft draft = begin(program, capabilities, random, varied);
    Step *step = &varied->steps[index];
    Region *operands[] = {step_has_source(step) ? &step->source : NULL,
                          step_has_target(step) ? &step->target : NULL};
    bool is_sound = true;
    for (size_t i = 0; i < COUNT_OF(operands) && is_sound; i++) {
        if (!operands[i])
            continue;
        Surface like = region_surface(varied, *operands[i]);
        is_sound = give_plain_object(varied, step, like.kind, like, operands[i]);
    }
    if (action_has(step->action, TRAIT_IN_PLACE))
        step->source = step->target;
    return end(&draft, is_sound);
}

bool vary_synchronization(const Program *program, Action action, const Capabilities *capabilities,
                          Random *random, Program *varied) {
    Capabilities without = *capabilities;
    /* Another way of making the same call would have the same bug. */
    for (size_t row = 0; row < ACTION_COUNT; row++)
        if (actions_are_one_call((Action)row, action))
            action_set_add(&without.withheld, (Action)row);
    Draft draft = begin(program, &without, random, varied);
    for (size_t i = varied->step_count; i-- > 0;)
        if (varied->steps[i].action == action)
            program_remove_step(varied, i);
    repair(varied, &without, draft.gl_config, random_next(random));
    return end(&draft, true);
}
