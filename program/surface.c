#include "program/surface.h"

#include "base/memory.h"

#include <string.h>

const ShapeInfo shapes[SHAPE_COUNT] = {
    [SHAPE_2D] = {"2d", .has_levels = true, .in_cl = true},
    [SHAPE_1D] = {"1d", .is_flat = true, .has_levels = true, .in_cl = true},
    [SHAPE_1D_ARRAY] = {"1d-array", .is_flat = true, .has_layers = true, .has_levels = true,
                        .in_cl = true},
    [SHAPE_2D_ARRAY] = {"2d-array", .has_layers = true, .has_levels = true, .in_cl = true},
    [SHAPE_3D] = {"3d", .has_layers = true, .has_levels = true, .in_cl = true},
    [SHAPE_CUBE] = {"cube", .has_levels = true},
    [SHAPE_RECTANGLE] = {"rectangle"},
    [SHAPE_RENDERBUFFER] = {"renderbuffer"},
    [SHAPE_BUFFER] = {"buffer", .is_flat = true},
};

const char *const view_kind_names[VIEW_KIND_COUNT] = {"sub-buffer", "buffer-image",
                                                      "buffer-texture", "texture-view"};

static uint32_t at_level(uint32_t extent, unsigned level) {
    return level ? MAX(extent >> MIN(level, 31), 1) : extent;
}

uint32_t object_layers(const Object *object, unsigned level) {
    return at_level(object->layout.last_layer + 1U, object->layout.shape == SHAPE_3D ? level : 0);
}

unsigned object_most_levels(const Object *object) {
    uint32_t depth = object->layout.shape == SHAPE_3D ? object_layers(object, 0) : 1;
    uint32_t longest = MAX(MAX(object->width, object->height), depth);
    return shapes[object->layout.shape].has_levels ? 32 - (unsigned)__builtin_clz(longest) : 1;
}

bool object_is_shaped(const Object *object) {
    const Layout *layout = &object->layout;
    return layout->shape != SHAPE_2D || layout->last_level || layout->is_mutable;
}

static size_t layer_size(const Object *object, unsigned level) {
    return (size_t)at_level(object->width, level) * at_level(object->height, level) *
           object_texel_size(object);
}

static size_t level_start(const Object *object, unsigned level) {
    size_t start = 0;
    while (level--)
        start += layer_size(object, level) * object_layers(object, level);
    return start;
}

size_t object_size(const Object *object) {
    return level_start(object, object->layout.last_level + 1U);
}

static Surface own_surface(const Object *object, Region region) {
    return (Surface){object->kind,
                     object->format,
                     object->layout.shape,
                     at_level(object->width, region.level),
                     at_level(object->height, region.level),
                     object_texel_size(object),
                     level_start(object, region.level) +
                         region.layer * layer_size(object, region.level)};
}

Surface region_surface(const Program *program, Region region) {
    const View *view = region_view(program, region);
    Surface surface = own_surface(&program->objects[region.object], view ? view->of : region);
    if (!view)
        return surface;
    surface.format = view->format;
    if (view->kind == VIEW_TEXTURE) {
        if (surface.shape != SHAPE_RECTANGLE)
            surface.shape = shapes[surface.shape].is_flat ? SHAPE_1D : SHAPE_2D;
        return surface;
    }
    if (view->kind != VIEW_SUB_BUFFER) {
        surface.kind = KIND_IMAGE;
        surface.shape = SHAPE_BUFFER;
        surface.texel = format_texel_size(view->format);
    }
    surface.start = view->of.x;
    surface.width = view->of.width / surface.texel;
    return surface;
}

Rows region_rows(const Program *program, Region region) {
    Surface surface = region_surface(program, region);
    size_t texel = surface.texel;
    size_t pitch = region.pitch ? region.pitch : surface.width * texel;
    size_t layer_pitch = region.layer_pitch ? region.layer_pitch : surface.height * pitch;
    return (Rows){.start = surface.start + region.y * pitch + region.x * texel,
                  .size = region.width * texel,
                  .count = (size_t)region.height * region_depth(region),
                  .pitch = pitch,
                  .height = region.height,
                  .gap = region.more_layers ? layer_pitch - region.height * pitch : 0};
}

size_t region_offset_of(const Program *program, Region region, size_t index) {
    Rows rows = region_rows(program, region);
    return rows_start(rows, index / rows.size) + index % rows.size;
}

size_t region_index_of(const Program *program, Region region, size_t offset) {
    Rows rows = region_rows(program, region);
    if (offset < rows.start)
        return SIZE_MAX;
    size_t layer_pitch = rows.height * rows.pitch + rows.gap;
    size_t layer = (offset - rows.start) / layer_pitch;
    size_t row = (offset - rows.start) % layer_pitch / rows.pitch;
    size_t column = (offset - rows.start) % layer_pitch % rows.pitch;
    return layer < region_depth(region) && row < rows.height && column < rows.size
               ? (layer * rows.height + row) * rows.size + column
               : SIZE_MAX;
}

size_t region_size(const Program *program, Region region) {
    uint32_t texel = region.view ? region_surface(program, region).texel
                                 : object_texel_size(&program->objects[region.object]);
    return (size_t)region.width * region.height * region_depth(region) * texel;
}

Region region_all(const Program *program, Region region) {
    Surface surface = region_surface(program, region);
    return (Region){region.object,
                    .width = surface.width,
                    .height = surface.height,
                    .layer = region.layer,
                    .more_layers = surface.kind == KIND_IMAGE ? region.more_layers : 0,
                    .level = region.level,
                    .view = region.view};
}

bool region_has_upper_layer(const Program *program, Region region) {
    region = region_in_object(program, region);
    return region.layer || region.more_layers;
}

Region region_in_object(const Program *program, Region region) {
    const View *view = region_view(program, region);
    if (program->objects[region.object].kind == KIND_BUFFER) {
        Rows rows = region_rows(program, region);
        return (Region){region.object, (uint32_t)rows.start, 0,
                        (uint32_t)(rows_start(rows, rows.count - 1) - rows.start + rows.size), 1};
    }
    if (view) {
        region.level = view->of.level;
        region.layer = view->of.layer;
        region.view = 0;
    }
    return region;
}

Region region_around(const Program *program, uint32_t object, size_t offset) {
    const Object *whole = &program->objects[object];
    Region region = {object};
    while (offset >= level_start(whole, region.level + 1U))
        region.level++;
    region.layer =
        (uint32_t)((offset - level_start(whole, region.level)) / layer_size(whole, region.level));
    return region_all(program, region);
}

bool region_equal(Region a, Region b) {
    return memcmp(&a, &b, sizeof a) == 0;
}

bool region_overlaps(Region a, Region b) {
    return a.object == b.object &&
           (a.view != b.view ||
            (a.level == b.level && a.layer < b.layer + region_depth(b) &&
             b.layer < a.layer + region_depth(a) && a.x < b.x + region_span(b) &&
             b.x < a.x + region_span(a) && a.y < b.y + b.height && b.y < a.y + a.height));
}

Region view_whole(const Program *program, size_t index) {
    return region_all(program,
                      (Region){program->views[index].of.object, .view = (uint8_t)(index + 1)});
}

bool object_has_view(const Program *program, uint32_t object, Api api) {
    for (size_t i = 0; i < program->view_count; i++)
        if (program->views[i].of.object == object && view_api(program->views[i].kind) == api)
            return true;
    return false;
}

static void forget_view(Region *region, size_t number) {
    region->view = region->view == number ? 0 : region->view - (region->view > number);
}

void view_remove(Program *program, size_t index) {
    for (size_t i = 0; i < program->step_count; i++) {
        forget_view(&program->steps[i].source, index + 1);
        forget_view(&program->steps[i].target, index + 1);
    }
    memmove(&program->views[index], &program->views[index + 1],
            (--program->view_count - index) * sizeof(View));
}

void view_remove_all(Program *program, uint32_t object) {
    for (size_t i = program->view_count; i-- > 0;)
        if (program->views[i].of.object == object)
            view_remove(program, i);
}

bool timeline_has_sibling(const Program *program, uint8_t timeline, const Object *object) {
    return object->egl_image && program->timelines[timeline].api == object_origin(object) &&
           !program_same_context(program, timeline, object_home(object));
}

UnitType shape_unit_type(ImageShape shape) {
    return shape == SHAPE_BUFFER      ? UNIT_BUFFER
           : shape == SHAPE_RECTANGLE ? UNIT_RECTANGLE
           : shapes[shape].is_flat    ? UNIT_1D
                                      : UNIT_2D;
}

Format step_format(const Program *program, const Step *step) {
    bool reads_image = actions[step->action].source == KIND_IMAGE;
    return region_surface(program, reads_image ? step->source : step_subject(step)).format;
}

bool step_takes_excess(const Program *program, const Step *step) {
    Action action = step->action;
    return (action_has(action, TRAIT_ROUNDS) ||
            (actions[action].verb == VERB_LAUNCH && action_has(action, TRAIT_CONVERTS))) &&
           format_rounds(step_format(program, step));
}
