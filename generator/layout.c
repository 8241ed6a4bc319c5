#include "generator/layout.h"

#include "base/memory.h"
#include "generator/declare.h"
#include "program/object_flags.h"
#include "program/surface.h"
#include "program/validate.h"

/* Shapes and views multiply what there is to try, and most hand-offs are to be of plain objects. */
enum {
    SHAPED_ONE_IN = 3,
    VIEWED_ONE_IN = 3,
    PLACED_ONE_IN = 4,
    MUTABLE_ONE_IN = 3,
    FLAGGED_ONE_IN = 3
};
enum { MAX_GENERATED_VIEWS = 2, MAX_SHAPED_SIZE = 8 << 20, TRIES = 4 };

static void choose_placement(Random *random, Layout *layout) {
    layout->exact_fit = random_one_in(random, PLACED_ONE_IN);
    if (random_one_in(random, PLACED_ONE_IN))
        layout->offset = random_between(random, 1, 4) << random_between(random, 4, 16);
}

static void choose_shape(Random *random, Object *object) {
    Layout *layout = &object->layout;
    bool in_gl = object->home[API_GL] != NO_TIMELINE;
    do
        layout->shape =
            object->egl_image ? SHAPE_2D : (ImageShape)random_below(random, SHAPE_BUFFER);
    while (!in_gl && !shapes[layout->shape].in_cl);
    if (shapes[layout->shape].is_flat)
        object->height = 1;
    if (shapes[layout->shape].has_layers)
        layout->last_layer = (uint16_t)random_below(random, random_one_in(random, 16) ? 70 : 5);
    if (layout->shape == SHAPE_CUBE) {
        object->width = object->height;
        layout->last_layer = CUBE_FACES - 1;
    }
    if (!in_gl)
        return;
    layout->is_mutable = layout->shape != SHAPE_RENDERBUFFER && random_one_in(random, 3);
    if (!random_one_in(random, 3))
        layout->last_level = (uint8_t)random_below(random, object_most_levels(object));
    if (object->egl_image)
        layout->shared_level = (uint8_t)random_below(random, layout->last_level + 1U);
}

/* Half of the flags that are drawn are for another API. */
static void choose_flag(Random *random, Object *object) {
    object->flag =
        random_one_in(random, FLAGGED_ONE_IN)
            ? (ObjectFlag)random_between(random, OBJECT_FLAG_NONE + 1, OBJECT_FLAG_COUNT - 1)
            : OBJECT_FLAG_NONE;
    if (!object_flag_suits(object, NULL))
        object->flag = OBJECT_FLAG_NONE;
}

void layout_choose(const Draft *draft, Object *object) {
    object->layout = (Layout){0};
    Object laid = *object;
    FormatSet possible = draft->capabilities->apis[object_origin(object)].shaped_formats;
    if (object_origin(object) == API_GL && !draft_has(draft, ABILITY_GL_SHAPES))
        possible = 0;
    if (object->bridges && object->home[API_CL] != NO_TIMELINE)
        possible &= draft->capabilities->apis[API_CL].shaped_formats;
    if (object_is(object, SHARING_SEMAPHORES))
        choose_placement(draft->random, &laid.layout);
    else if (object->kind == KIND_IMAGE && possible >> object->format & 1U &&
             random_one_in(draft->random, SHAPED_ONE_IN))
        choose_shape(draft->random, &laid);
    else if (object->kind == KIND_IMAGE && possible >> object->format & 1U)
        laid.layout.is_mutable = random_one_in(draft->random, MUTABLE_ONE_IN);
    for (BridgeSet left = object->bridges; left; left &= left - 1)
        if (!draft_has(draft, bridge_set_first(left)->levels_need))
            laid.layout.last_level = 0;
    if (object_size(&laid) <= MAX_SHAPED_SIZE && validate_layout(draft->program, &laid, NULL))
        *object = laid;
    choose_flag(draft->random, object);
}

static Region choose_own_surface(const Draft *draft, uint32_t index, uint8_t level) {
    uint32_t layers = object_layers(&draft->program->objects[index], level);
    uint32_t layer = layers > 1 ? random_below(draft->random, layers) : 0;
    return region_all(draft->program, (Region){index, .layer = layer, .level = level});
}

/* The last levels are a few texels, so the first ones are used more. */
static uint8_t choose_level(Random *random, const Object *object) {
    uint32_t levels = object->layout.last_level + 1U;
    return levels > 1 ? (uint8_t)random_below(random, random_between(random, 2, levels)) : 0;
}

static Format choose_same_texel(Random *random, Format like) {
    FormatSet set = 0;
    for (unsigned format = 0; format < FORMAT_COUNT; format++)
        set |= (FormatSet)(format_texel_size((Format)format) == format_texel_size(like)) << format;
    return random_one_in(random, 2) ? like : (Format)random_bit(random, set);
}

static View choose_view(const Draft *draft, uint32_t index) {
    Random *random = draft->random;
    const Object *object = &draft->program->objects[index];
    View view = {.of = choose_own_surface(draft, index, choose_level(random, object))};
    if (object->kind == KIND_IMAGE) {
        view.kind = VIEW_TEXTURE;
        view.format = choose_same_texel(random, object->format);
        return view;
    }
    view.kind =
        random_one_in(random, 3) ? VIEW_SUB_BUFFER : (ViewKind)random_below(random, VIEW_TEXTURE);
    view.format = view.kind == VIEW_SUB_BUFFER ? 0 : declare_format(draft, ALL_FORMATS);
    uint32_t texel = view.kind == VIEW_SUB_BUFFER ? 1 : format_texel_size(view.format);
    uint32_t unit = MAX(draft->capabilities->apis[view_api(view.kind)].view_alignment, texel);
    if (view.kind != VIEW_BUFFER_IMAGE)
        view.of.x = random_below(random, (object->width - 1) / unit + 1) * unit;
    uint32_t texels = (object->width - view.of.x) / texel;
    if (texels && random_one_in(random, 2))
        texels = random_between(random, 1, texels);
    view.of.width = texels * texel;
    return view;
}

void layout_choose_views(const Draft *draft, uint32_t object) {
    Program *program = draft->program;
    view_remove_all(program, object);
    if (!random_one_in(draft->random, VIEWED_ONE_IN))
        return;
    size_t most = program->view_count + random_between(draft->random, 1, MAX_GENERATED_VIEWS);
    for (int try = 0; try < TRIES && program->view_count < MIN(most, MAX_VIEWS); try++) {
        View view = choose_view(draft, object);
        if (!validate_view(program, &view, NULL) ||
            !capabilities_allow_view(draft->capabilities, &view))
            continue;
        declare_name(program, 'w', view.name);
        program->views[program->view_count++] = view;
    }
}

Region layout_choose_name(const Draft *draft, uint32_t object, Api api) {
    const Program *program = draft->program;
    Region chosen = {object};
    uint32_t names = 1;
    for (size_t i = 0; i < program->view_count; i++)
        if (program->views[i].of.object == object && view_api(program->views[i].kind) == api &&
            random_one_in(draft->random, ++names))
            chosen.view = (uint8_t)(i + 1);
    return chosen;
}

Region layout_choose_surface(const Draft *draft, uint8_t timeline, Region name) {
    const Object *object = &draft->program->objects[name.object];
    if (name.view)
        return view_whole(draft->program, name.view - 1U);
    bool sibling = timeline_has_sibling(draft->program, timeline, object);
    /* The level that other share groups have is the one that is handed over. */
    bool shared = sibling || (object->layout.shared_level && random_one_in(draft->random, 2));
    return choose_own_surface(draft, name.object,
                              shared ? object->layout.shared_level
                                     : choose_level(draft->random, object));
}

uint32_t layout_choose_pitch(Random *random, Region rows, uint32_t room, uint32_t unit) {
    if (rows.height == 1)
        return 0;
    uint32_t most = (room - rows.width * rows.height) / (rows.height - 1) / unit;
    uint32_t padding = random_one_in(random, 2) ? MIN(most, 3) : most;
    return rows.width + random_below(random, padding + 1) * unit;
}
