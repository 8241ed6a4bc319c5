#include "generator/filter/attributes.h"

#include "base/memory.h"
#include "program/object_flags.h"
#include "program/queues.h"
#include "program/surface.h"

#include <stdlib.h>

static const size_t size_limits[ASPECT_UP_TO - ASPECT_OVER] = {4,    16,      64,      256,
                                                               1024, 4 << 10, 64 << 10};

static const char *const names[ASPECT_COUNT] = {
    [ASPECT_BUFFER] = "buffer",
    "image",
    "private",
    "shared",
    [ASPECT_EGL_IMAGE] = "egl-image",
    "mapped",
    "read-only",
    "write-only",
    [ASPECT_IN_GL] = "in-gl",
    "in-cl",
    "in-cuda",
    [ASPECT_MIPMAPPED] = "mipmapped",
    "mutable",
    "shared-level",
    "import-offset",
    "exact-fit",
    [ASPECT_TEXEL_SIZES] = "texel-1",
    "texel-2",
    "texel-4",
    "texel-8",
    "texel-16",
    [ASPECT_CORE] = "core",
    "es",
    "threads",
    "unflushed",
    "stalled",
    "leaks",
    [ASPECT_WHOLE] = "whole",
    "part",
    "one-object",
    "two-objects",
    [ASPECT_FROM_VIEW] = "from-view",
    "to-view",
    "reinterpreted",
    "from-sibling",
    "to-sibling",
    "upper-level",
    "upper-layer",
    "several-layers",
    "pitched",
    "offset",
    "unaligned",
    [ASPECT_OVER] = "over-4",
    "over-16",
    "over-64",
    "over-256",
    "over-1k",
    "over-4k",
    "over-64k",
    [ASPECT_UP_TO] = "up-to-4",
    "up-to-16",
    "up-to-64",
    "up-to-256",
    "up-to-1k",
    "up-to-4k",
    "up-to-64k",
    [ASPECT_TYPED] = "typed",
    "literal",
    "excess",
    "hand-off",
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
    "churn",
    "new-share",
    "discard",
    "new-view",
    "orphan",
    "new-queue",
    "new-context",
    "early-event",
    "late-event",
    "early-failure",
    "late-failure",
    [ASPECT_QUEUE_KINDS + QUEUE_OUT_OF_ORDER - 1] = "out-of-order",
};

const char *aspect_name(Aspect aspect) {
    return names[aspect]                    ? names[aspect]
           : aspect >= ASPECT_QUEUE_KINDS   ? stream_kind_names[aspect - ASPECT_QUEUE_KINDS + 1]
           : aspect >= ASPECT_VIEW_KINDS    ? view_kind_names[aspect - ASPECT_VIEW_KINDS]
           : aspect >= ASPECT_CHANNEL_TYPES ? channel_type_names[aspect - ASPECT_CHANNEL_TYPES]
           : aspect >= ASPECT_FORMATS       ? formats[aspect - ASPECT_FORMATS].name
           : aspect >= ASPECT_SHAPES        ? shapes[aspect - ASPECT_SHAPES].name
           : aspect >= ASPECT_FLAGS         ? object_flag_names[aspect - ASPECT_FLAGS + 1]
                                            : bridges[aspect - ASPECT_BRIDGES].name;
}

static void add(AspectSet *set, unsigned aspect) {
    *set = aspect_set_with(*set, aspect);
}

static void add_if(AspectSet *set, bool holds, unsigned aspect) {
    if (holds)
        add(set, aspect);
}

static AspectSet of_profile(const Program *program) {
    return aspect_set_with((AspectSet){0},
                           program->profile == PROFILE_ES ? ASPECT_ES : ASPECT_CORE);
}

static void add_format(AspectSet *set, Format format) {
    add(set, ASPECT_IMAGE);
    add(set, ASPECT_FORMATS + format);
    add(set, ASPECT_CHANNEL_TYPES + formats[format].type);
    add(set, ASPECT_TEXEL_SIZES + (unsigned)__builtin_ctz(format_texel_size(format)));
}

static void add_layout(AspectSet *set, const Layout *layout) {
    add_if(set, layout->last_level, ASPECT_MIPMAPPED);
    add_if(set, layout->is_mutable, ASPECT_MUTABLE);
    add_if(set, layout->shared_level, ASPECT_SHARED_LEVEL);
    add_if(set, layout->offset, ASPECT_IMPORT_OFFSET);
    add_if(set, layout->exact_fit, ASPECT_EXACT_FIT);
}

AspectSet aspects_of_object(const Program *program, uint32_t index) {
    const Object *object = &program->objects[index];
    AspectSet set = of_profile(program);
    add_layout(&set, &object->layout);
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++)
        add_if(&set, object_has(object, bridge), ASPECT_BRIDGES + bridge);
    add(&set, object->bridges ? ASPECT_SHARED : ASPECT_PRIVATE);
    add_if(&set, object->egl_image, ASPECT_EGL_IMAGE);
    add_if(&set, object->mapped, ASPECT_MAPPED);
    add_if(&set, object->access == ACCESS_READ_ONLY, ASPECT_READ_ONLY);
    add_if(&set, object->access == ACCESS_WRITE_ONLY, ASPECT_WRITE_ONLY);
    add_if(&set, object->flag, ASPECT_FLAGS + object->flag - 1U);
    for (Api api = API_GL; api < API_COUNT; api++)
        add_if(&set, object->home[api] != NO_TIMELINE, ASPECT_IN_GL + api - API_GL);
    if (object->kind == KIND_BUFFER)
        return aspect_set_with(set, ASPECT_BUFFER);
    add_format(&set, object->format);
    return aspect_set_with(set, ASPECT_SHAPES + object->layout.shape);
}

static void add_operand(AspectSet *set, const Program *program, const Step *step, bool target) {
    Region region = target ? step->target : step->source;
    const View *view = region_view(program, region);
    Surface surface = region_surface(program, region);
    add_if(set, region.x || region.y, ASPECT_OFFSET);
    add_if(set, (region.x * surface.texel | region.width * surface.texel) % 4 != 0,
           ASPECT_UNALIGNED);
    add_if(set, timeline_has_sibling(program, step->timeline, &program->objects[region.object]),
           ASPECT_FROM_SIBLING + target);
    add_if(set, (view ? view->of : region).level, ASPECT_UPPER_LEVEL);
    add_if(set, region_has_upper_layer(program, region), ASPECT_UPPER_LAYER);
    add_if(set, region.more_layers, ASPECT_SEVERAL_LAYERS);
    add_if(set, region.pitch, ASPECT_PITCHED);
    if (!view)
        return;
    add(set, ASPECT_VIEW_KINDS + view->kind);
    add(set, ASPECT_FROM_VIEW + target);
    add_if(set, view_reinterprets(program, view), ASPECT_REINTERPRETED);
    if (surface.kind == KIND_IMAGE)
        add_format(set, surface.format);
}

static void add_access(AspectSet *set, const Program *program, const Step *step) {
    Region subject = step_subject(step);
    add_operand(set, program, step, step_has_target(step));
    add_if(set, step_is_typed(step), ASPECT_TYPED);
    add_if(set, step->literal_size, ASPECT_LITERAL);
    add_if(set, step->excess, ASPECT_EXCESS);
    add(set, region_equal(subject, region_all(program, subject)) ? ASPECT_WHOLE : ASPECT_PART);
    if (step_has_source(step) && step_has_target(step)) {
        add_operand(set, program, step, false);
        add(set, step->source.object == subject.object ? ASPECT_ONE_OBJECT : ASPECT_TWO_OBJECTS);
    }
    size_t size = region_size(program, subject);
    for (unsigned i = 0; i < COUNT_OF(size_limits); i++)
        add(set, (size > size_limits[i] ? ASPECT_OVER : ASPECT_UP_TO) + i);
}

/* What the accesses so far have left of one object. */
typedef struct {
    AspectSet own, written_by;
    uint8_t user;
} History;

static void follow(AspectSet *set, History *history, const Step *step, bool written) {
    *set = aspect_set_union(*set, history->own);
    if (!action_is_access(step->action))
        return;
    *set = aspect_set_union(*set, history->written_by);
    add_if(set, history->user != NO_TIMELINE && history->user != step->timeline, ASPECT_HAND_OFF);
    history->user = step->timeline;
    if (written)
        history->written_by = aspect_set_with(
            (AspectSet){0}, ASPECT_AFTER_FILL + actions[step->action].verb - VERB_FILL);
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

Deed *aspects_of_plan(const Plan *plan) {
    const Program *program = plan->program;
    Deed *deeds = memory_zeroed(deed_count(plan), sizeof *deeds);
    History *histories = memory_zeroed(program->object_count, sizeof *histories);
    bool *in_block = find_steps_in_blocks(program);
    AspectSet common = of_profile(program);
    add_if(&common, plan_is_threaded(plan), ASPECT_THREADS);
    add_if(&common, plan_is_threaded(plan) && program->unflushed_moves, ASPECT_UNFLUSHED);
    add_if(&common, plan->has_stalls, ASPECT_STALLED);
    add_if(&common, program->measures_leaks, ASPECT_LEAKS);
    for (uint32_t i = 0; i < program->object_count; i++) {
        histories[i] = (History){aspects_of_object(program, i), .user = NO_TIMELINE};
        deeds[plan->count + i] = (Deed){aspect_set_union(common, histories[i].own), DECLARATION};
    }
    for (const View *view = program->views; view < program->views + program->view_count; view++)
        add(&deeds[plan->count + view->of.object].aspects, ASPECT_VIEW_KINDS + view->kind);
    for (size_t i = 0; i < plan->count; i++) {
        const Step *step = &plan->operations[i].step;
        QueueKind kind = program->timelines[step->timeline].kind;
        AspectSet set = common;
        add_if(&set, in_block[plan->operations[i].index], ASPECT_REPEAT);
        add_if(&set, kind != QUEUE_PLAIN, ASPECT_QUEUE_KINDS + kind - 1U);
        if (step->breach) {
            add(&set, ASPECT_BREACH);
            add(&set, ASPECT_BREACH_CLASSES + breaches[step->breach].class);
        }
        if (step->churn) {
            add(&set, ASPECT_CHURN);
            add(&set, ASPECT_CHURN + step->churn);
        }
        if (action_is_access(step->action))
            add_access(&set, program, step);
        if (step_has_source(step))
            follow(&set, &histories[step->source.object], step, false);
        if (step_has_target(step))
            follow(&set, &histories[step->target.object], step, true);
        for (size_t j = 0; j < step->listed_count; j++)
            set = aspect_set_union(set, histories[step->listed[j]].own);
        deeds[i] = (Deed){set, step->action};
    }
    free(in_block);
    free(histories);
    return deeds;
}
