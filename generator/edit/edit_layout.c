#include "generator/edit/edit_layout.h"

#include "base/memory.h"
#include "program/surface.h"

/* The operands of the program's steps, from 0 to twice their number. NULL where there is none, or
 * it is not in the object. */
static Region *operand_in(Program *program, size_t index, uint32_t object) {
    Step *step = &program->steps[index / 2];
    Region *operand = index % 2 ? &step->target : &step->source;
    return operand->width && operand->object == object ? operand : NULL;
}

void edit_remove_view(Program *program, size_t index) {
    const View *view = &program->views[index];
    for (size_t i = 0; i < 2 * program->step_count; i++) {
        Region *operand = operand_in(program, i, view->of.object);
        if (!operand || operand->view != index + 1)
            continue;
        operand->x += view->of.x;
        operand->level = view->of.level;
        operand->layer = view->of.layer;
    }
    view_remove(program, index);
}

void edit_crop_view(Program *program, size_t index) {
    View *view = &program->views[index];
    uint32_t end = 0;
    for (size_t i = 0; view->kind != VIEW_TEXTURE && i < 2 * program->step_count; i++) {
        const Region *operand = operand_in(program, i, view->of.object);
        if (operand && operand->view == index + 1) {
            Region bytes = region_in_object(program, *operand);
            end = MAX(end, bytes.x + bytes.width);
        }
    }
    if (end)
        view->of.width = end - view->of.x;
}

/* After a change of size: moves each region into its surface, and makes whole ones whole again. */
static void refit(Program *program, uint32_t object) {
    for (size_t i = 0; i < program->view_count; i++)
        if (program->views[i].of.object == object && program->views[i].kind == VIEW_TEXTURE)
            program->views[i].of = region_all(program, program->views[i].of);
    for (size_t i = 0; i < 2 * program->step_count; i++) {
        Region *operand = operand_in(program, i, object);
        if (!operand || program->objects[object].kind != KIND_IMAGE)
            continue;
        Region all = region_all(program, *operand);
        operand->x = MIN(operand->x, all.width - MIN(all.width, operand->width));
        operand->y = MIN(operand->y, all.height - MIN(all.height, operand->height));
        if (!action_is_access(program->steps[i / 2].action))
            *operand = all;
    }
}

void edit_halve_image(Program *program, uint32_t object, bool in_width) {
    Object *image = &program->objects[object];
    bool is_cube = image->layout.shape == SHAPE_CUBE;
    if (in_width || is_cube)
        image->width = (image->width + 1) / 2;
    if (!in_width || is_cube)
        image->height = (image->height + 1) / 2;
    refit(program, object);
}

static void keep_one_surface(Program *program, uint32_t index) {
    Object *object = &program->objects[index];
    Region kept = region_whole(program, index);
    for (size_t i = program->view_count; i-- > 0;)
        if (program->views[i].of.object == index)
            edit_remove_view(program, i);
    for (size_t i = 2 * program->step_count; i-- > 0;) {
        Region *operand = operand_in(program, i, index);
        if (!operand || !action_is_access(program->steps[i / 2].action))
            continue;
        kept = region_all(program, *operand);
        operand->level = 0;
        operand->layer = 0;
    }
    object->width = kept.width;
    object->height = kept.height;
    object->layout = (Layout){0};
    refit(program, index);
}

static void drop_unused_end(Program *program, uint32_t index) {
    Layout *layout = &program->objects[index].layout;
    Region last = {.level = layout->shared_level};
    for (size_t i = 0; i < 2 * program->step_count; i++) {
        const Region *operand = operand_in(program, i, index);
        Region used = operand ? region_in_object(program, *operand) : last;
        last.level = MAX(last.level, used.level);
        last.layer = MAX(last.layer, used.layer + used.more_layers);
    }
    layout->last_level = last.level;
    if (layout->shape == SHAPE_3D)
        layout->last_layer =
            (uint16_t)MIN(layout->last_layer, ((last.layer + 1U) << last.level) - 1);
    else if (layout->shape != SHAPE_CUBE)
        layout->last_layer = (uint16_t)last.layer;
}

void edit_simplify_layout(Program *program, uint32_t object, Simplification how) {
    Layout *layout = &program->objects[object].layout;
    if (how == PLAIN_SURFACE && object_is_shaped(&program->objects[object]))
        keep_one_surface(program, object);
    if (how == PLAIN_UNUSED_END)
        drop_unused_end(program, object);
    if (how == PLAIN_FLAG)
        program->objects[object].flag = OBJECT_FLAG_NONE;
    if (how == PLAIN_SHARE)
        program->objects[object].mapped = program->objects[object].egl_image = false;
    layout->is_mutable &= how != PLAIN_STORAGE;
    layout->offset = how == PLAIN_OFFSET ? 0 : layout->offset;
    layout->exact_fit &= how != PLAIN_FIT;
}
