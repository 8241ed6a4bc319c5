#include "generator/filter/attributes.h"

#include "base/memory.h"
#include "program/object_flags.h"
#include "program/queues.h"
#include "program/setup.h"
#include "program/shader_inputs.h"
#include "program/surface.h"

#include <stdio.h>
#include <stdlib.h>

static const size_t size_limits[ATTRIBUTE_UP_TO - ATTRIBUTE_OVER] = {4,    16,      64,      256,
                                                                     1024, 4 << 10, 64 << 10};

static const char *const names[ATTRIBUTE_COUNT] = {
    [ATTRIBUTE_BUFFER] = "buffer",
    "image",
    "private",
    "shared",
    [ATTRIBUTE_EGL_IMAGE] = "egl-image",
    "mapped",
    "read-only",
    "write-only",
    [ATTRIBUTE_IN_GL] = "in-gl",
    "in-cl",
    "in-cuda",
    [ATTRIBUTE_MIPMAPPED] = "mipmapped",
    "mutable",
    "shared-level",
    "import-offset",
    "exact-fit",
    [ATTRIBUTE_TEXEL_SIZES] = "texel-1",
    "texel-2",
    "texel-4",
    "texel-8",
    "texel-16",
    [ATTRIBUTE_CORE] = "core",
    "es",
    "compatibility",
    "threads",
    "unflushed",
    "stalled",
    "excused",
    "leaks",
    "kept",
    [ATTRIBUTE_WHOLE] = "whole",
    "part",
    "one-object",
    "two-objects",
    "two-formats",
    "scaled",
    [ATTRIBUTE_FROM_VIEW] = "from-view",
    "to-view",
    "reinterpreted",
    "from-sibling",
    "to-sibling",
    "upper-level",
    "upper-layer",
    "several-layers",
    "pitched",
    "padding-outside",
    "offset",
    "unaligned",
    [ATTRIBUTE_OVER] = "over-4",
    "over-16",
    "over-64",
    "over-256",
    "over-1k",
    "over-4k",
    "over-64k",
    [ATTRIBUTE_UP_TO] = "up-to-4",
    "up-to-16",
    "up-to-64",
    "up-to-256",
    "up-to-1k",
    "up-to-4k",
    "up-to-64k",
    [ATTRIBUTE_TYPED] = "typed",
    "literal",
    "excess",
    "joined",
    "concurrent",
    "hand-off",
    "in-flight",
    "after-fill",
    "after-copy",
    "after-launch",
    "repeat",
    "breach",
    "bad-bounds",
    "bad-offset",
    "bad-size",
    "bad-overlap",
    "bad-alignment",
    "bad-list",
    "bad-argument",
    "bad-state",
    "bad-view",
    "bad-share",
    [ATTRIBUTE_CHURN] = "churn",
    "new-share",
    "discard",
    "new-view",
    "orphan",
    "new-queue",
    "new-context",
    "early-event",
    "late-event",
    "callback",
    "callback-event",
    "graph",
    "early-failure",
    "late-failure",
    "failed-event-callback",
    "failed-command-callback",
    [ATTRIBUTE_QUEUE_KINDS + QUEUE_OUT_OF_ORDER - 1] = "out-of-order",
};

const char *attribute_name(Attribute attribute) {
    static char kinds[BREACH_COUNT][32];
    if (attribute >= ATTRIBUTE_BREACH_KINDS && attribute < ATTRIBUTE_CHURN) {
        size_t kind = attribute - ATTRIBUTE_BREACH_KINDS + 1;
        snprintf(kinds[kind], sizeof kinds[kind], "breach=%s", breach_names[kind]);
        return kinds[kind];
    }
    if (names[attribute])
        return names[attribute];
    if (attribute >= ATTRIBUTE_QUEUE_KINDS)
        return stream_kind_names[attribute - ATTRIBUTE_QUEUE_KINDS + 1];
    if (attribute >= ATTRIBUTE_VIEW_KINDS)
        return view_kind_names[attribute - ATTRIBUTE_VIEW_KINDS];
    if (attribute >= ATTRIBUTE_CHANNEL_TYPES)
        return channel_type_names[attribute - ATTRIBUTE_CHANNEL_TYPES];
    if (attribute >= ATTRIBUTE_FORMATS)
        return formats[attribute - ATTRIBUTE_FORMATS].name;
    if (attribute >= ATTRIBUTE_SETUPS)
        return setup_names[attribute - ATTRIBUTE_SETUPS];
    if (attribute >= ATTRIBUTE_SHAPES)
        return shapes[attribute - ATTRIBUTE_SHAPES].name;
    if (attribute >= ATTRIBUTE_FLAGS)
        return object_flag_names[attribute - ATTRIBUTE_FLAGS + 1];
    return bridges[attribute - ATTRIBUTE_BRIDGES].name;
}

AttributeSet attributes_unusual(AttributeSet set) {
    /* Each runs from its first to just before its second. */
    static const unsigned usual[][2] = {
        {ATTRIBUTE_BUFFER, ATTRIBUTE_BRIDGES},
        {ATTRIBUTE_IN_GL, ATTRIBUTE_SHAPES + SHAPE_2D + 1},
        {ATTRIBUTE_FORMATS, ATTRIBUTE_ES},
        {ATTRIBUTE_STALLED, ATTRIBUTE_EXCUSED + 1},
        {ATTRIBUTE_WHOLE, ATTRIBUTE_TWO_FORMATS},
        {ATTRIBUTE_PADDING_OUTSIDE, ATTRIBUTE_EXCESS},
        {ATTRIBUTE_IN_FLIGHT, ATTRIBUTE_BREACH_CLASSES},
        {ATTRIBUTE_BREACH_KINDS, ATTRIBUTE_CHURN + 1},
    };
    for (size_t i = 0; i < COUNT_OF(usual); i++)
        set = attribute_set_without(set, usual[i][0], usual[i][1]);
    return set;
}

AttributeSet attributes_without_implied(AttributeSet set) {
    /* With the first two, a step has the third. */
    static const unsigned implications[][3] = {
        {ATTRIBUTE_EGL_IMAGE, ATTRIBUTE_EGL_IMAGE, ATTRIBUTE_BRIDGES + BRIDGE_GL_GL},
        {ATTRIBUTE_SHARED_LEVEL, ATTRIBUTE_SHARED_LEVEL, ATTRIBUTE_MIPMAPPED},
        {ATTRIBUTE_SHARED_LEVEL, ATTRIBUTE_FROM_SIBLING, ATTRIBUTE_UPPER_LEVEL},
        {ATTRIBUTE_SHARED_LEVEL, ATTRIBUTE_TO_SIBLING, ATTRIBUTE_UPPER_LEVEL},
        {ATTRIBUTE_UPPER_LEVEL, ATTRIBUTE_UPPER_LEVEL, ATTRIBUTE_MIPMAPPED},
        {ATTRIBUTE_FROM_SIBLING, ATTRIBUTE_FROM_SIBLING, ATTRIBUTE_EGL_IMAGE},
        {ATTRIBUTE_TO_SIBLING, ATTRIBUTE_TO_SIBLING, ATTRIBUTE_EGL_IMAGE},
        {ATTRIBUTE_MAPPED, ATTRIBUTE_MAPPED, ATTRIBUTE_BRIDGES + BRIDGE_OPAQUE_FD},
        {ATTRIBUTE_REINTERPRETED, ATTRIBUTE_REINTERPRETED, ATTRIBUTE_VIEW_KINDS + VIEW_TEXTURE},
        {ATTRIBUTE_UNFLUSHED, ATTRIBUTE_UNFLUSHED, ATTRIBUTE_THREADS},
    };
    AttributeSet all = set;
    for (size_t i = 0; i < COUNT_OF(implications); i++)
        if (attribute_set_has(all, implications[i][0]) &&
            attribute_set_has(all, implications[i][1]))
            set = attribute_set_without(set, implications[i][2], implications[i][2] + 1);
    return set;
}

static void add(AttributeSet *set, unsigned attribute) {
    *set = attribute_set_with(*set, attribute);
}

static void add_if(AttributeSet *set, bool holds, unsigned attribute) {
    if (holds)
        add(set, attribute);
}

static AttributeSet of_profile(const Program *program) {
    AttributeSet set = {0};
    add(&set, program->profile == PROFILE_ES ? ATTRIBUTE_ES : ATTRIBUTE_CORE);
    add_if(&set, program_has_compatibility(program), ATTRIBUTE_COMPATIBILITY);
    return set;
}

static void add_format(AttributeSet *set, Format format) {
    add(set, ATTRIBUTE_IMAGE);
    add(set, ATTRIBUTE_FORMATS + format);
    add(set, ATTRIBUTE_CHANNEL_TYPES + formats[format].type);
    add(set, ATTRIBUTE_TEXEL_SIZES + (unsigned)__builtin_ctz(format_texel_size(format)));
}

static void add_layout(AttributeSet *set, const Layout *layout) {
    add_if(set, layout->last_level, ATTRIBUTE_MIPMAPPED);
    add_if(set, layout->is_mutable, ATTRIBUTE_MUTABLE);
    add_if(set, layout->shared_level, ATTRIBUTE_SHARED_LEVEL);
    add_if(set, layout->offset, ATTRIBUTE_IMPORT_OFFSET);
    add_if(set, layout->exact_fit, ATTRIBUTE_EXACT_FIT);
}

AttributeSet attributes_of_object(const Program *program, uint32_t index) {
    const Object *object = &program->objects[index];
    AttributeSet set = of_profile(program);
    add_layout(&set, &object->layout);
    for (unsigned left = object_setup(program, object); left; left &= left - 1)
        add(&set, ATTRIBUTE_SETUPS + (unsigned)__builtin_ctz(left));
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++)
        add_if(&set, object_has(object, bridge), ATTRIBUTE_BRIDGES + bridge);
    add(&set, object->bridges ? ATTRIBUTE_SHARED : ATTRIBUTE_PRIVATE);
    add_if(&set, object->egl_image, ATTRIBUTE_EGL_IMAGE);
    add_if(&set, object->mapped, ATTRIBUTE_MAPPED);
    add_if(&set, object->access == ACCESS_READ_ONLY, ATTRIBUTE_READ_ONLY);
    add_if(&set, object->access == ACCESS_WRITE_ONLY, ATTRIBUTE_WRITE_ONLY);
    add_if(&set, object->flag, ATTRIBUTE_FLAGS + object->flag - 1U);
    for (Api api = API_GL; api < API_COUNT; api++)
        add_if(&set, object->home[api] != NO_TIMELINE, ATTRIBUTE_IN_GL + api - API_GL);
    if (object->kind == KIND_BUFFER)
        return attribute_set_with(set, ATTRIBUTE_BUFFER);
    add_format(&set, object->format);
    return attribute_set_with(set, ATTRIBUTE_SHAPES + object->layout.shape);
}

static void add_operand(AttributeSet *set, const Program *program, const Step *step, bool target) {
    Region region = target ? step->target : step->source;
    const View *view = region_view(program, region);
    Surface surface = region_surface(program, region);
    add_if(set, region.x || region.y, ATTRIBUTE_OFFSET);
    add_if(set, (region.x * surface.texel | region.width * surface.texel) % 4 != 0,
           ATTRIBUTE_UNALIGNED);
    add_if(set, timeline_has_sibling(program, step->timeline, &program->objects[region.object]),
           ATTRIBUTE_FROM_SIBLING + target);
    add_if(set, (view ? view->of : region).level, ATTRIBUTE_UPPER_LEVEL);
    add_if(set, region_has_upper_layer(program, region), ATTRIBUTE_UPPER_LAYER);
    add_if(set, region.more_layers, ATTRIBUTE_SEVERAL_LAYERS);
    add_if(set, region.pitch, ATTRIBUTE_PITCHED);
    uint64_t padded = region.layer_pitch ? (uint64_t)region_depth(region) * region.layer_pitch
                                         : (uint64_t)region.height * region.pitch;
    add_if(set, region.pitch && region.x + padded > surface.width, ATTRIBUTE_PADDING_OUTSIDE);
    if (!view)
        return;
    add(set, ATTRIBUTE_VIEW_KINDS + view->kind);
    add(set, ATTRIBUTE_FROM_VIEW + target);
    add_if(set, view_reinterprets(program, view), ATTRIBUTE_REINTERPRETED);
    if (surface.kind == KIND_IMAGE)
        add_format(set, surface.format);
}

static void add_access(AttributeSet *set, const Program *program, const Step *step) {
    Region subject = step_subject(step);
    add_operand(set, program, step, step_has_target(step));
    add_if(set, step_is_typed(step), ATTRIBUTE_TYPED);
    add_if(set, step->literal_size, ATTRIBUTE_LITERAL);
    add_if(set, step->excess, ATTRIBUTE_EXCESS);
    add(set,
        region_equal(subject, region_all(program, subject)) ? ATTRIBUTE_WHOLE : ATTRIBUTE_PART);
    if (step_has_source(step) && step_has_target(step)) {
        Surface from = region_surface(program, step->source);
        Surface to = region_surface(program, step->target);
        add_operand(set, program, step, false);
        add_if(set, step_scales(step), ATTRIBUTE_SCALED);
        add_if(set, from.kind == KIND_IMAGE && to.kind == KIND_IMAGE && from.format != to.format,
               ATTRIBUTE_TWO_FORMATS);
        add(set,
            step->source.object == subject.object ? ATTRIBUTE_ONE_OBJECT : ATTRIBUTE_TWO_OBJECTS);
    }
    size_t size = region_size(program, subject);
    for (unsigned i = 0; i < COUNT_OF(size_limits); i++)
        add(set, (size > size_limits[i] ? ATTRIBUTE_OVER : ATTRIBUTE_UP_TO) + i);
}

/* What the accesses so far have left of one object. */
typedef struct {
    AttributeSet own, written_by;
    uint8_t user;
    uint32_t unfinished; /* timelines that have used it, and have had no `finish` since */
} History;

static void follow(AttributeSet *set, History *history, const Step *step, bool written) {
    *set = attribute_set_union(*set, history->own);
    if (!action_is_access(step->action))
        return;
    *set = attribute_set_union(*set, history->written_by);
    add_if(set, history->user != NO_TIMELINE && history->user != step->timeline,
           ATTRIBUTE_HAND_OFF);
    history->user = step->timeline;
    if (written)
        history->written_by = attribute_set_with(
            (AttributeSet){0}, ATTRIBUTE_AFTER_FILL + actions[step->action].verb - VERB_FILL);
}

/* By step. The caller frees them. */
static bool *find_steps_in_blocks(const Program *program) {
    bool *inside = memory_zeroed(program->step_count, sizeof *inside);
    for (size_t i = 0, depth = 0; i < program->step_count; i++) {
        depth += program->steps[i].action == ACTION_REPEAT;
        depth -= program->steps[i].action == ACTION_DONE;
        inside[i] = depth > 0;
    }
    return inside;
}

StepAttributes *attributes_of_plan(const Plan *plan) {
    const Program *program = plan->program;
    StepAttributes *rows = memory_zeroed(step_attributes_count(plan), sizeof *rows);
    History *histories = memory_zeroed(program->object_count, sizeof *histories);
    bool *in_block = find_steps_in_blocks(program);
    AttributeSet common = of_profile(program);
    add_if(&common, plan_is_threaded(plan), ATTRIBUTE_THREADS);
    add_if(&common, plan_is_threaded(plan) && program->unflushed_moves, ATTRIBUTE_UNFLUSHED);
    add_if(&common, plan->has_stalls, ATTRIBUTE_STALLED);
    add_if(&common, program->excuses_misreads, ATTRIBUTE_EXCUSED);
    add_if(&common, program->measures_leaks, ATTRIBUTE_LEAKS);
    add_if(&common, program->keeps_objects, ATTRIBUTE_KEPT);
    for (uint32_t i = 0; i < program->object_count; i++) {
        histories[i] = (History){attributes_of_object(program, i), .user = NO_TIMELINE};
        rows[plan->count + i] = (StepAttributes){attribute_set_union(common, histories[i].own),
                                                 DECLARATION, (uint64_t)1 << i % 64};
    }
    for (const View *view = program->views; view < program->views + program->view_count; view++)
        add(&rows[plan->count + view->of.object].attributes, ATTRIBUTE_VIEW_KINDS + view->kind);
    for (size_t i = 0; i < plan->count; i++) {
        const Step *step = &plan->operations[i].step;
        QueueKind kind = program->timelines[step->timeline].kind;
        AttributeSet set = common;
        add_if(&set, in_block[plan->operations[i].index], ATTRIBUTE_REPEAT);
        add_if(&set, plan->operations[i].joined, ATTRIBUTE_JOINED);
        add_if(&set, plan->operations[i].is_concurrent, ATTRIBUTE_CONCURRENT);
        add_if(&set, kind != QUEUE_PLAIN, ATTRIBUTE_QUEUE_KINDS + kind - 1U);
        if (step->breach) {
            add(&set, ATTRIBUTE_BREACH);
            add(&set, ATTRIBUTE_BREACH_CLASSES + breaches[step->breach].class);
            add(&set, ATTRIBUTE_BREACH_KINDS + step->breach - 1U);
        }
        if (step->churn) {
            add(&set, ATTRIBUTE_CHURN);
            add(&set, ATTRIBUTE_CHURN + step->churn);
        }
        if (action_is_access(step->action))
            add_access(&set, program, step);
        uint64_t objects = 0;
        for (uint32_t j = 0; j < program->object_count; j++) {
            bool touches = step_touches(step, j);
            objects |= (uint64_t)touches << j % 64;
            if (touches && action_is_access(step->action)) {
                add_if(&set, histories[j].unfinished, ATTRIBUTE_IN_FLIGHT);
                histories[j].unfinished |= 1U << step->timeline & ~(1U << HOST_TIMELINE);
            } else if (actions[step->action].verb == VERB_FINISH) {
                histories[j].unfinished &= ~(1U << step->timeline);
            }
        }
        if (step_has_source(step))
            follow(&set, &histories[step->source.object], step, false);
        if (step_has_target(step))
            follow(&set, &histories[step->target.object], step, true);
        for (size_t j = 0; j < step->listed_count; j++)
            set = attribute_set_union(set, histories[step->listed[j]].own);
        rows[i] = (StepAttributes){set, step->action, objects};
    }
    free(in_block);
    free(histories);
    return rows;
}
