#include "generator/layers.h"

#include "base/memory.h"
#include "program/surface.h"
#include "program/validate.h"

/* Few steps can take several layers, so those that can often do. */
enum { DEEP_ONE_IN = 3 };

/* How many layers the operand could have, if it is an image. */
static uint32_t most_layers(const Program *program, Action action, Kind kind, Region operand) {
    if (kind != KIND_IMAGE)
        return MAX_LAYERS;
    return operand.view || !validate_takes_layers(program, action, operand)
               ? 1
               : object_layers(&program->objects[operand.object], operand.level);
}

static void deepen_image(const Draft *draft, Region *image, uint32_t height, uint32_t depth) {
    uint32_t layers = object_layers(&draft->program->objects[image->object], image->level);
    image->height = height;
    image->layer = random_below(draft->random, layers - depth + 1);
    image->more_layers = (uint16_t)(depth - 1);
}

/* Makes layers of the rows, which then take the place of at most `room` rows. */
static void stack_rows(Random *random, Region *rows, uint32_t room, uint32_t height,
                       uint32_t depth) {
    uint32_t spare = (room - height * depth) / (depth - 1);
    uint32_t padding = random_below(random, (random_one_in(random, 2) ? MIN(spare, 2) : spare) + 1);
    rows->height = height;
    rows->more_layers = (uint16_t)(depth - 1);
    rows->layer_pitch = (height + padding) * rows->pitch;
}

static void deepen_rectangles(Random *random, Step *step) {
    uint32_t room = step_subject(step).height;
    if (room < 4)
        return;
    uint32_t depth = random_between(random, 2, MIN(room / 2, MAX_LAYERS));
    uint32_t height = random_between(random, 2, room / depth);
    if (step_has_source(step))
        stack_rows(random, &step->source, room, height, depth);
    if (step_has_target(step))
        stack_rows(random, &step->target, room, height, depth);
    if (step_has_source(step) && step_has_target(step) &&
        step->source.object == step->target.object)
        step->source.layer_pitch = step->target.layer_pitch;
}

static void deepen_transfer(const Draft *draft, Region *rows, Region *image, uint32_t most) {
    uint32_t row = image->width * region_surface(draft->program, *image).texel;
    uint32_t left = region_surface(draft->program, *rows).width - rows->x;
    uint32_t room = (left - row) / (rows->pitch ? rows->pitch : row) + 1;
    if (room < 2)
        return;
    uint32_t depth = random_between(draft->random, 2, MIN(most, room));
    uint32_t height = MIN(image->height, room / depth);
    deepen_image(draft, image, height, depth);
    if (!rows->pitch)
        rows->width = row * height * depth;
    else if (height == 1 || random_one_in(draft->random, 4))
        rows->height = height * depth;
    else
        stack_rows(draft->random, rows, room, height, depth);
}

void layers_choose(const Draft *draft, Step *step) {
    const ActionInfo *info = &actions[step->action];
    if (!action_has(step->action, TRAIT_LAYERS))
        return;
    uint32_t most = MIN(most_layers(draft->program, step->action, info->source, step->source),
                        most_layers(draft->program, step->action, info->target, step->target));
    if (most < 2 || !random_one_in(draft->random, DEEP_ONE_IN))
        return;
    if (info->source != KIND_IMAGE && info->target != KIND_IMAGE) {
        deepen_rectangles(draft->random, step);
    } else if (info->source == KIND_BUFFER) {
        deepen_transfer(draft, &step->source, &step->target, most);
    } else if (info->target == KIND_BUFFER) {
        deepen_transfer(draft, &step->target, &step->source, most);
    } else {
        uint32_t depth = random_between(draft->random, 2, most);
        if (step_has_source(step))
            deepen_image(draft, &step->source, step->source.height, depth);
        if (step_has_target(step))
            deepen_image(draft, &step->target, step->target.height, depth);
    }
}
