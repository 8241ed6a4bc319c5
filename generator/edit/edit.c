#include "generator/edit/edit.h"

#include "base/memory.h"
#include "generator/edit/edit_layout.h"
#include "oracle/legality/legality.h"
#include "program/frames.h"
#include "program/surface.h"
#include "program/validate.h"

#include <string.h>

/* Each step that is removed costs a check of the whole program. */
#define MOST_STEPS_CHECKED 4000000

static void remove_invalid_steps(Program *program) {
    size_t kept = 0;
    for (size_t i = 0; i < program->step_count; i++) {
        Step step = program->steps[i];
        if (step.action == ACTION_DONE && kept && program->steps[kept - 1].action == ACTION_REPEAT)
            kept--;
        else if (validate_step(program, &step, NULL))
            program->steps[kept++] = step;
    }
    program->step_count = kept;
    for (size_t i = 0; i < program->step_count; i++)
        if (program->steps[i].action == CL_LAUNCH_WITH_NEXT && !validate_joined(program, i, NULL))
            program->steps[i].action = CL_LAUNCH_BUFFER;
}

bool edit_remove_broken_steps(Program *program) {
    for (uint64_t checked = 0; checked < MOST_STEPS_CHECKED;) {
        Violation violation;
        remove_invalid_steps(program);
        if (!validate_program(program, NULL))
            return false;
        if (legality_check(program, &violation, NULL))
            return true;
        checked += validate_cost(program).steps;
        program_remove_step(program, violation.step);
    }
    return false;
}

/* False if the object is an operand of the step. */
static bool forget_object(Step *step, uint32_t object) {
    uint8_t kept = 0;
    for (size_t i = 0; i < step->listed_count; i++)
        if (step->listed[i] != object)
            step->listed[kept++] = step->listed[i] - (step->listed[i] > object);
    bool used = (step_has_source(step) && step->source.object == object) ||
                (step_has_target(step) && step->target.object == object);
    step->listed_count = kept;
    step->source.object -= step->source.object > object;
    step->target.object -= step->target.object > object;
    return !used;
}

static void remove_object(Program *program, uint32_t object) {
    size_t kept = 0;
    for (size_t i = 0; i < program->step_count; i++)
        if (forget_object(&program->steps[i], object))
            program->steps[kept++] = program->steps[i];
    program->step_count = kept;
    view_remove_all(program, object);
    for (size_t i = 0; i < program->view_count; i++)
        program->views[i].of.object -= program->views[i].of.object > object;
    memmove(&program->objects[object], &program->objects[object + 1],
            (--program->object_count - object) * sizeof(Object));
}

static void remove_stream_if_empty(Program *program, uint8_t stream) {
    for (size_t i = 0; i < program->object_count; i++)
        if (object_is_frame(&program->objects[i]) && program->objects[i].stream == stream)
            return;
    for (size_t i = 0; i < program->object_count; i++)
        program->objects[i].stream -= program->objects[i].stream > stream;
    memmove(&program->streams[stream], &program->streams[stream + 1],
            (--program->stream_count - stream) * sizeof(FrameStream));
}

void edit_remove_object(Program *program, uint32_t object) {
    Object gone = program->objects[object];
    uint32_t first = frame_of(program, object);
    do
        remove_object(program, first);
    while (first < program->object_count && program->objects[first].plane);
    if (object_is_frame(&gone))
        remove_stream_if_empty(program, gone.stream);
}

void edit_unshare(Program *program, uint32_t object, Api api) {
    Object *kept = &program->objects[object];
    if (kept->home[api] == NO_TIMELINE || object_is_frame(kept))
        return;
    for (Api other = 0; other < API_COUNT; other++)
        kept->home[other] = other == api ? kept->home[api] : NO_TIMELINE;
    kept->bridges = 0;
    kept->egl_image = kept->mapped = kept->layout.exact_fit = false;
    kept->layout.offset = kept->layout.shared_level = 0;
    for (size_t i = program->view_count; i-- > 0;)
        if (program->views[i].of.object == object && view_api(program->views[i].kind) != api)
            edit_remove_view(program, i);
}

void edit_remove_unused_objects(Program *program) {
    bool used[MAX_OBJECTS] = {0};
    for (uint32_t object = 0; object < program->object_count; object++)
        for (size_t i = 0; i < program->step_count && !used[frame_of(program, object)]; i++)
            used[frame_of(program, object)] = step_touches(&program->steps[i], object);
    for (uint32_t object = (uint32_t)program->object_count; object-- > 0;)
        if (!used[object] && object < program->object_count && !program->objects[object].plane)
            edit_remove_object(program, object);
}

static bool mark_together(bool *marked, uint32_t a, uint32_t b) {
    bool grows = marked[a] != marked[b];
    marked[a] = marked[b] = marked[a] || marked[b];
    return grows;
}

void edit_mark_chains(const Program *program, bool *marked) {
    for (bool grows = true; grows;) {
        grows = false;
        for (uint32_t i = 0; i < program->object_count; i++)
            for (uint32_t j = 0; object_is_frame(&program->objects[i]) && j < i; j++)
                if (object_is_frame(&program->objects[j]) &&
                    program->objects[j].stream == program->objects[i].stream)
                    grows |= mark_together(marked, i, j);
        for (const Step *step = program->steps; step < program->steps + program->step_count;
             step++) {
            if (step_has_source(step) && step_has_target(step))
                grows |= mark_together(marked, step->source.object, step->target.object);
            for (size_t i = 1; i < step->listed_count; i++)
                grows |= mark_together(marked, step->listed[0], step->listed[i]);
        }
    }
}

static void replace(uint8_t *timeline, uint8_t from, uint8_t to) {
    if (*timeline == from)
        *timeline = to;
}

void edit_merge_timeline(Program *program, uint8_t from, uint8_t to) {
    for (size_t i = 0; i < program->step_count; i++)
        replace(&program->steps[i].timeline, from, to);
    for (size_t i = 0; i < program->object_count; i++)
        replace(&program->objects[i].home[program->timelines[from].api], from, to);
    for (size_t i = 0; i < program->stream_count; i++) {
        replace(&program->streams[i].producer, from, to);
        replace(&program->streams[i].consumer, from, to);
    }
}

static bool translate_step(const Program *program, Step *step, uint8_t to) {
    const ActionInfo *old = &actions[step->action];
    step->timeline = to;
    for (size_t row = 0; row < ACTION_COUNT; row++) {
        step->action = (Action)row;
        if (actions[row].api == program->timelines[to].api && actions[row].verb == old->verb &&
            actions[row].source == old->source && actions[row].target == old->target &&
            validate_step(program, step, NULL))
            return true;
    }
    return false;
}

void edit_translate_timeline(Program *program, uint8_t from, uint8_t to) {
    for (size_t i = program->step_count; i-- > 0;) {
        Step *step = &program->steps[i];
        if (step->timeline == from && !action_is_block_mark(step->action) &&
            !(action_is_access(step->action) && translate_step(program, step, to)))
            program_remove_step(program, i);
    }
}

void edit_remove_unused_timelines(Program *program) {
    uint32_t used = program_used_timelines(program);
    uint8_t kept = HOST_TIMELINE + 1;
    for (size_t i = kept; i < program->timeline_count; i++) {
        if (!(used >> i & 1U))
            continue;
        edit_merge_timeline(program, (uint8_t)i, kept);
        program->timelines[kept++] = program->timelines[i];
    }
    program->timeline_count = kept;
}

void edit_merge_thread(Program *program, uint8_t thread) {
    bool threaded = false;
    for (size_t i = 0; i < program->step_count; i++) {
        replace(&program->steps[i].thread, thread, 0);
        threaded |= program->steps[i].thread != 0;
    }
    program->unflushed_moves &= threaded;
}

void edit_remove_block(Program *program, size_t index) {
    size_t end = index;
    for (size_t depth = 1; depth;) {
        Action action = program->steps[++end].action;
        depth += action == ACTION_REPEAT;
        depth -= action == ACTION_DONE;
    }
    program_remove_step(program, end);
    program_remove_step(program, index);
}

static uint32_t round_up(uint32_t number, uint32_t unit) {
    return (number + unit - 1) / unit * unit;
}

static void keep_rows(Region *operand, Region part, uint32_t texel) {
    operand->x += part.layer * operand->layer_pitch + part.y * operand->pitch + part.x * texel;
    operand->width = part.width * texel;
    operand->height = part.height;
    operand->more_layers = part.more_layers;
    if (operand->layer_pitch && part.height > 1 && part.more_layers)
        return;
    /* Layers of one row each are rows. */
    if (operand->layer_pitch && part.height == 1)
        operand->pitch = operand->layer_pitch;
    operand->height *= region_depth(part);
    operand->pitch = operand->height > 1 ? operand->pitch : 0;
    operand->layer_pitch = operand->more_layers = 0;
}

/* Keeps this part of an operand, in units of the step's shape. A buffer that is copied to or from
 * an image holds its rows one after another. */
static void keep_part(const Program *program, Region *operand, Region part, uint32_t texel) {
    if (operand->pitch) {
        keep_rows(operand, part, texel);
    } else if (region_surface(program, *operand).kind == KIND_BUFFER) {
        uint32_t size = part.width * part.height * region_depth(part) * texel;
        operand->x += part.y || part.layer ? operand->width - size : part.x * texel;
        operand->width = size;
    } else {
        operand->x += part.x;
        operand->y += part.y;
        operand->width = part.width;
        operand->height = part.height;
        operand->layer += part.layer;
        operand->more_layers = part.more_layers;
    }
}

static Region part_for(Trim trim, Region shape, uint32_t texel, uint32_t unit) {
    Region all = {.width = shape.width, .height = shape.height, .more_layers = shape.more_layers};
    Region part = all;
    uint32_t least_texels = round_up(LEAST_BYTES, texel) / texel;
    if (trim == TRIM_ALL || trim == TRIM_LEAST) {
        part.width = MIN(shape.width, round_up(least_texels, unit));
        part.height = MIN(shape.height, round_up(least_texels, part.width) / part.width);
        part.more_layers = 0;
    } else if (trim == TRIM_LEFT || trim == TRIM_RIGHT) {
        part.width = MIN(shape.width, round_up((shape.width + 1) / 2, unit));
    } else if (trim == TRIM_TOP || trim == TRIM_BOTTOM) {
        part.height = (shape.height + 1) / 2;
    } else if (trim == TRIM_FRONT || trim == TRIM_BACK) {
        uint32_t needed = (least_texels - 1) / (part.width * part.height);
        part.more_layers = (uint16_t)MIN(shape.more_layers, MAX(shape.more_layers / 2U, needed));
    }
    if (part.width * part.height * region_depth(part) < least_texels)
        return all;
    part.layer = trim == TRIM_BACK ? shape.more_layers - part.more_layers : 0U;
    part.x = trim == TRIM_RIGHT ? shape.width - part.width : 0;
    part.y = trim == TRIM_BOTTOM ? shape.height - part.height : 0;
    return part;
}

static void drop_padding(Region *rows, uint32_t kept_rows) {
    rows->pitch = rows->pitch ? rows->width : 0;
    rows->layer_pitch = rows->layer_pitch ? rows->pitch * (rows->height + kept_rows) : 0;
}

void edit_trim_regions(Program *program, size_t index, Trim trim) {
    Step step = program->steps[index];
    if (!action_is_access(step.action))
        return;
    bool has_source = step_has_source(&step);
    bool in_place = region_equal(step.source, step.target);
    Region shape =
        has_source && actions[step.action].source == KIND_IMAGE ? step.source : step_subject(&step);
    uint32_t texel = region_surface(program, shape).texel;
    Region part =
        part_for(trim, shape, texel, step_has_element(&step) ? step_vector_size(&step) : 1);
    if (has_source)
        keep_part(program, &step.source, part, texel);
    if (step_has_target(&step))
        keep_part(program, &step.target, part, texel);
    /* Two regions of one object would land on each other. */
    bool moves_both = trim == TRIM_ALL && (in_place || !has_source || !step_has_target(&step) ||
                                           step.source.object != step.target.object);
    if (moves_both || trim == TRIM_SOURCE_OFFSET)
        step.source.x = step.source.y = 0;
    if (moves_both || trim == (in_place ? TRIM_SOURCE_OFFSET : TRIM_TARGET_OFFSET))
        step.target.x = step.target.y = 0;
    if (trim == TRIM_SOURCE_LAYER)
        step.source.layer = 0;
    if (trim == (in_place ? TRIM_SOURCE_LAYER : TRIM_TARGET_LAYER))
        step.target.layer = 0;
    if (trim == TRIM_COLUMNS)
        step.source.x = step.target.x = 0;
    if (trim == TRIM_PADDING || trim == TRIM_MOST_PADDING) {
        drop_padding(&step.source, trim == TRIM_MOST_PADDING);
        drop_padding(&step.target, trim == TRIM_MOST_PADDING);
    }
    if (validate_step(program, &step, NULL))
        program->steps[index] = step;
}

typedef struct {
    uint32_t left, top, right, bottom;
} Box;

static void cover(Box *box, Region region, uint32_t object) {
    if (region.object == object && region.width && !region.view)
        *box = (Box){MIN(box->left, region.x), MIN(box->top, region.y),
                     MAX(box->right, region.x + (uint32_t)region_span(region)),
                     MAX(box->bottom, region.pitch ? 1 : region.y + region.height)};
}

static void move_into(Region *region, Box box, uint32_t object, bool whole) {
    if (region->object != object || !region->width || region->view)
        return;
    region->x -= box.left;
    region->y -= box.top;
    if (whole)
        *region = (Region){object, 0, 0, box.right - box.left, box.bottom - box.top};
}

/* Whether the step takes all of its object, whatever size that has. */
static bool takes_whole(const Step *step) {
    return !action_is_access(step->action) || action_has(step->action, TRAIT_RENEWS);
}

void edit_crop_object(Program *program, uint32_t object, Crop crop) {
    Object *cropped = &program->objects[object];
    uint32_t least = round_up(LEAST_BYTES, object_texel_size(cropped)) / object_texel_size(cropped);
    Box box = {UINT32_MAX, UINT32_MAX, 0, 0};
    if (object_is_frame(cropped))
        return;
    if (cropped->layout.last_level || cropped->layout.shape == SHAPE_CUBE ||
        (cropped->kind == KIND_IMAGE && object_has_view(program, object, API_GL))) {
        edit_halve_image(program, object, crop % 2);
        return;
    }
    for (size_t i = 0; i < program->step_count; i++) {
        if (!takes_whole(&program->steps[i])) {
            cover(&box, program->steps[i].source, object);
            cover(&box, program->steps[i].target, object);
        }
    }
    for (size_t i = 0; i < program->view_count; i++) {
        cover(&box, program->views[i].of, object);
        box.left = program->views[i].of.object == object ? 0 : box.left;
    }
    if (!box.right)
        box = (Box){0, 0, MIN(least, cropped->width), 1};
    if (crop != CROP_AROUND)
        box.left = box.top = 0;
    /* So that every element stays aligned. */
    if (cropped->kind == KIND_BUFFER)
        box.left -= box.left % LEAST_BYTES;
    if (crop == CROP_MARGIN)
        box = (Box){0, 0, MIN(box.right + least, cropped->width),
                    MIN(box.bottom + 1, cropped->height)};
    if (crop == CROP_HALF)
        box = (Box){0, 0, (box.right + cropped->width) / 2, (box.bottom + cropped->height) / 2};
    cropped->width = box.right - box.left;
    cropped->height = box.bottom - box.top;
    for (size_t i = 0; i < program->step_count; i++) {
        Step *step = &program->steps[i];
        move_into(&step->source, box, object, takes_whole(step));
        move_into(&step->target, box, object, takes_whole(step));
    }
}

void edit_join_transfers(Program *program) {
    for (size_t i = 0; i < program->step_count; i++)
        program->steps[i].with_next = program_can_join_next(program, i);
}
