#include "program/breach.h"

#include "program/churn.h"
#include "program/overrun.h"
#include "program/setup.h"
#include "program/step_calls.h"
#include "program/subresource.h"

const char *const breach_names[BREACH_COUNT] = {
#define BREACH(name, keyword, ...) keyword,
#include "program/breaches.def"
#undef BREACH
};

#define IN_BOTH(overrun)                                                                           \
    { [API_GL] = OVERRUN_##overrun, [API_CL] = OVERRUN_##overrun }

const BreachInfo breaches[BREACH_COUNT] = {
#define BREACH(name, keyword, ...) {__VA_ARGS__},
#include "program/breaches.def"
};

static bool is_within_one_object(const Step *step) {
    return step_has_source(step) && step_has_target(step) &&
           step->source.object == step->target.object;
}

static bool can_leave(const Program *program, const Step *step, const BreachInfo *info) {
    Region region = info->of_target ? step->target : step->source;
    Surface surface = region_surface(program, region);
    /* The two operands might come to overlap, which is a second condition. */
    if (is_within_one_object(step))
        return false;
    /* OpenCL imports all of the memory, which may go on past the buffer. */
    if (surface.kind == KIND_BUFFER)
        return info->axis == AXIS_X &&
               !(apis[actions[step->action].api].compute && info->class == BREACH_OF_BOUNDS &&
                 object_is_imported(&program->objects[region.object]));
    return info->axis == AXIS_X || (info->axis == AXIS_Y ? !shapes[surface.shape].is_flat
                                                         : shapes[surface.shape].has_layers);
}

static bool share_a_surface(Region a, Region b) {
    return a.object == b.object && a.view == b.view && a.level == b.level && a.layer == b.layer;
}

const View *breached_view(const Program *program, const Step *step) {
    return region_view(program, step->source.view ? step->source : step->target);
}

static bool view_can_be_wrong(const Program *program, const Step *step, Breach breach) {
    const View *view = breached_view(program, step);
    /* GL may ask for no alignment at all. */
    return breach == BREACH_VIEW_START ? view->kind == VIEW_SUB_BUFFER && view->of.width > 1
                                       : view->kind != VIEW_BUFFER_IMAGE;
}

Churn breach_churn(Breach breach) {
    if (breach == BREACH_SHARE_FLAGS || breach == BREACH_SHARE_NAME)
        return CHURN_SHARE;
    return breaches[breach].class == BREACH_OF_VIEW ? CHURN_VIEW : CHURN_NONE;
}

bool breach_fits(const Program *program, const Step *step, Breach breach) {
    if (breach_churn(breach) && step_churn(program, step) != breach_churn(breach))
        return false;
    if (breaches[breach].class == BREACH_OF_VIEW)
        return view_can_be_wrong(program, step, breach);
    if (!(actions[step->action].breaches >> breach & 1U))
        return false;
    /* These get their storage by other calls. */
    if (action_has(step->action, TRAIT_RENEWS) &&
        object_is(&program->objects[step->target.object], SHARING_IMMUTABLE))
        return false;
    if (action_recreates(step->action) &&
        object_has_setup(program, &program->objects[step->target.object], SETUP_BY_NAME))
        return false;
    switch (breaches[breach].class) {
    case BREACH_OF_BOUNDS:
    case BREACH_OF_OFFSET:
        return can_leave(program, step, &breaches[breach]);
    case BREACH_OF_OVERLAP:
        return share_a_surface(step->source, step->target);
    case BREACH_OF_ALIGNMENT:
        return step->element > 1;
    case BREACH_OF_SHARING:
        return breach_churn(breach) || program->objects[step->target.object].kind == KIND_IMAGE;
    case BREACH_OF_STATE:
        return !action_recreates(step->action) ||
               !program->objects[step->target.object].layout.is_mutable;
    default:
        return true;
    }
}

Breach step_breach(const Program *program, const Step *step) {
    return breach_fits(program, step, step->breach) ? step->breach : BREACH_NONE;
}

const char *breached_call(const Program *program, const Step *step) {
    if (breaches[step->breach].class == BREACH_OF_VIEW)
        return view_main_call(breached_view(program, step));
    if (breaches[step->breach].class == BREACH_OF_SHARING)
        return breach_churn(step->breach) ? acquire_sharing_call(program, step)
                                          : "cuGraphicsSubResourceGetMappedArray";
    if (!action_recreates(step->action))
        return step_main_call(program, step);
    const Object *object = &program->objects[step->target.object];
    if (actions[step->action].api != API_GL)
        return object_main_call(object);
    return object->kind == KIND_BUFFER ? "glBufferData"
           : object->layout.is_mutable ? "glTexImage2D"
                                       : "glTexStorage2D";
}

/* What a buffer's offset must stay a multiple of. */
static uint32_t unit_of(const Program *program, const Step *step, bool target) {
    const ActionInfo *info = &actions[step->action];
    if ((target ? info->target : info->source) != KIND_BUFFER)
        return 1;
    if ((target ? info->source : info->target) == KIND_IMAGE)
        return formats[region_surface(program, target ? step->source : step->target).format]
            .channel_size;
    return step_has_element(step) ? step->element : 1;
}

static int64_t overlapping_start(Region source, uint32_t limit) {
    int64_t last = (int64_t)source.x + source.width - 1;
    return last + source.width <= limit ? last
           : source.x >= source.width   ? source.x - source.width + 1
                                        : source.x;
}

int64_t breach_start(const Program *program, const Step *step, Breach breach) {
    const Object *mapped = &program->objects[step->target.object];
    if (breach == BREACH_MAPPED_LAYER)
        return subresources_per_level(mapped, actions[step->action].api);
    /* A mutable texture could gain levels, and CUDA does not say that those are invalid. */
    if (breach == BREACH_MAPPED_LEVEL)
        return mapped->layout.is_mutable ? object_most_levels(mapped)
                                         : mapped->layout.last_level + 1U;
    const BreachInfo *info = &breaches[breach];
    Region region = info->of_target ? step->target : step->source;
    Surface surface = region_surface(program, region);
    int64_t unit = unit_of(program, step, info->of_target);
    if (info->class == BREACH_OF_OVERLAP)
        return overlapping_start(step->source, surface.width);
    if (info->class == BREACH_OF_OFFSET)
        return -unit;
    if (info->axis == AXIS_LAYER)
        return object_layers(&program->objects[region.object], region.level) - region.more_layers;
    if (info->axis == AXIS_Y)
        return surface.height - region.height + 1;
    int64_t room = surface.width - (int64_t)region_span(region);
    if (!region.view)
        room += overrun_padding_in(program, region.object, actions[step->action].api);
    return room - room % unit + unit;
}

bool program_has_breach(const Program *program) {
    for (size_t i = 0; i < program->step_count; i++)
        if (program->steps[i].breach)
            return true;
    return false;
}
