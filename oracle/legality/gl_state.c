/* GL's own rules: the barriers and binds that make data visible, its maps, and its names. */
#include "oracle/legality/checker_internal.h"

#include "base/memory.h"
#include "program/surface.h"

static bool require_barrier(Checker *checker, Stamp earlier, Use use, const char *why) {
    const uint32_t *barriers = checker->timelines[checker->step->timeline].barriers;
    if (!earlier.tick || require_rule(checker, MAX(barriers[use], barriers[USE_ALL]) > earlier.tick,
                                      RULE_GL_4, NEED_BARRIER, earlier.step, why))
        return true;
    checker->violation->use = use;
    return false;
}

/* A step binds one name, and an object with views is seen only once all of them are bound. */
static bool binds(const Checker *checker, bool target) {
    return action_has(checker->step->action, target ? TRAIT_BINDS_TARGET : TRAIT_BINDS_SOURCE) &&
           !object_has_view(checker->program, checker->object, API_GL);
}

static Rule rule_for_binding(Stamp write) {
    return write.api == API_GL ? RULE_GL_9 : RULE_GL_10;
}

static bool require_binding(Checker *checker, Stamp write, uint32_t bound, bool target) {
    return bound >> checker->step->timeline & 1U ||
           require_rule(
               checker, binds(checker, target), rule_for_binding(write), NEED_REBIND, write.step,
               "names an object that this context has not bound since it was written elsewhere");
}

static bool require_gl_visibility(Checker *checker, Range range, bool target) {
    const Step *step = checker->step;
    const ObjectState *state = &checker->objects[checker->object];
    Use use = target ? actions[step->action].target_use : actions[step->action].source_use;
    if (!require_barrier(checker, state->shader_write, use,
                         "follows a shader's write with no barrier for this use"))
        return false;
    if (target && action_has(step->action, TRAIT_SHADER_WRITE) &&
        !require_barrier(checker, state->accesses[step->timeline], use,
                         "writes from a shader with no barrier since an earlier use"))
        return false;
    for (size_t i = 0; i < state->uses.count; i++) {
        const RangeUse *old = &state->uses.items[i];
        if (range_overlaps(old->range, range) &&
            !require_binding(checker, old->stamp, old->bound, target))
            return false;
    }
    return require_binding(checker, state->write, state->bound, target);
}

/* Requires an order that the bytes alone would not need, because a step changes GL state. */
static bool require_state_order(Checker *checker, Stamp earlier, bool target, Rule rule,
                                const char *why) {
    uint8_t timeline = checker->step->timeline;
    if (!earlier.tick || earlier.handed_over || earlier.api != API_GL ||
        earlier.timeline == timeline)
        return true;
    rely(checker, rule);
    if (require_order(checker, timeline, earlier, &checker->edges[target]))
        return true;
    checker->violation->rule = rule;
    checker->violation->why = why;
    return false;
}

/* OpenCL lets a mapping for reading overlap other reads (CL-5), so only GL's maps count. */
static bool maps_in_gl(const Step *step) {
    return actions[step->action].api == API_GL && action_has(step->action, TRAIT_MAPS);
}

/* GL-11: no context may use a buffer while another has it mapped, even for reading. */
static bool require_maps_ordered(Checker *checker, bool target) {
    const ObjectState *state = &checker->objects[checker->object];
    if (!maps_in_gl(checker->step))
        return require_state_order(checker, state->mapping, target, RULE_GL_11,
                                   "uses a buffer that another context may still have mapped");
    for (size_t i = 0; i < checker->program->timeline_count; i++)
        if (!require_state_order(checker, state->accesses[i], target, RULE_GL_11,
                                 "maps a buffer that another context may still be using"))
            return false;
    return true;
}

/* An object that is shared anew gets new siblings, and those have new names. */
static bool replaces_gl_name(const Program *program, const Step *step) {
    return actions[step->action].api == API_GL && action_has(step->action, TRAIT_RENEWS) &&
           (!action_has(step->action, TRAIT_RESPECIFIES) ||
            program->objects[step->target.object].egl_image);
}

/* LIFE-1: a bind of a deleted name fails, or makes a new object. */
static bool require_rebinds_ordered(Checker *checker) {
    if (!replaces_gl_name(checker->program, checker->step))
        return true;
    for (size_t i = 0; i < checker->program->timeline_count; i++)
        if (!require_state_order(checker, checker->objects[checker->object].rebinds[i], true,
                                 RULE_LIFE_1,
                                 "deletes a name that another context may have yet to bind"))
            return false;
    return true;
}

bool require_gl_state(Checker *checker, Range range, bool target) {
    return (!target || require_rebinds_ordered(checker)) && require_maps_ordered(checker, target) &&
           (actions[checker->step->action].api != API_GL ||
            require_gl_visibility(checker, range, target));
}

/* GL-10: a coherent mapping is the buffer's own memory, and an unmap is a command of the context
 * that registered the object. */
static uint32_t contexts_that_see_hand_offs(const Checker *checker) {
    const Object *object = &checker->program->objects[checker->object];
    if (object_has_view(checker->program, checker->object, API_GL))
        return 0;
    return object->bridges == ONLY(CL_HOST)   ? UINT32_MAX
           : object->bridges == ONLY(CUDA_GL) ? 1U << object_home(object)
                                              : 0;
}

uint32_t bound_after_hand_off(const Checker *checker) {
    const ObjectState *state = &checker->objects[checker->object];
    uint32_t bound = state->bound & contexts_that_see_hand_offs(checker);
    for (size_t i = 0; i < state->uses.count; i++)
        bound &= state->uses.items[i].bound;
    return bound;
}

static void bind_if_ordered(Checker *checker, Stamp write, uint32_t *bound) {
    uint8_t timeline = checker->step->timeline;
    if (*bound >> timeline & 1U || !is_ordered(checker, timeline, write) ||
        (write.awaits_barrier && write.timeline != timeline))
        return;
    *bound |= 1U << timeline;
    rely(checker, rule_for_binding(write));
}

/* A bind that comes before the wait is harmless, and does not count. */
static void note_bind(Checker *checker) {
    ObjectState *state = &checker->objects[checker->object];
    bind_if_ordered(checker, state->write, &state->bound);
    for (size_t i = 0; i < state->uses.count; i++)
        bind_if_ordered(checker, state->uses.items[i].stamp, &state->uses.items[i].bound);
}

void note_gl_state(Checker *checker, RangeUse *use) {
    const Step *step = checker->step;
    ObjectState *state = &checker->objects[checker->object];
    bool is_whole = range_is_whole(use->range);
    state->rebinds[step->timeline].tick = 0;
    if (use->writes && is_whole)
        state->mapping.tick = 0;
    if (use->stamp.api != API_GL) {
        use->bound = !use->writes ? UINT32_MAX
                     : is_whole   ? bound_after_hand_off(checker)
                                  : contexts_that_see_hand_offs(checker);
        return;
    }
    state->bound |= 1U << step->timeline;
    if (binds(checker, use->writes))
        note_bind(checker);
    if (maps_in_gl(step))
        state->mapping = use->stamp;
    use->bound = use->writes ? 1U << step->timeline : UINT32_MAX;
    if (use->writes && replaces_gl_name(checker->program, step))
        state->naming = use->stamp;
    if (use->writes && action_has(step->action, TRAIT_SHADER_WRITE)) {
        state->shader_write = use->stamp;
        state->is_published = false;
    }
    use->stamp.awaits_barrier = use->writes && state->shader_write.tick && !state->is_published;
}

/* GL-5: the one use whose barrier publishes a shader's write. Another GL context could use the
 * object in any way, so where there is one it takes them all. */
static Use publishing_use(const Program *program, const Object *object) {
    if (!object->bridges || object->bridges & ~(ONLY(CL_HOST) | ONLY(CUDA_GL) | ONLY(CL_GL)) ||
        program_context_timelines(program, object_home(object)) != 1U << object_home(object))
        return USE_ALL;
    return object_has(object, BRIDGE_CL_HOST) ? USE_CLIENT_MAPPED
           : object->kind == KIND_BUFFER      ? USE_STORAGE
                                              : USE_IMAGE;
}

bool require_published(Checker *checker) {
    const ObjectState *state = &checker->objects[checker->object];
    if (!state->shader_write.tick || state->is_published)
        return true;
    require_rule(checker, false, RULE_GL_5, NEED_PUBLISH, state->shader_write.step,
                 "takes over a shader's write that no barrier has published");
    checker->violation->use =
        publishing_use(checker->program, &checker->program->objects[checker->object]);
    return false;
}

/* To other timelines a shader's write happens here, so their wait must cover the barrier. */
static void publish(Stamp *write, Stamp barrier) {
    if (!write->awaits_barrier)
        return;
    write->awaits_barrier = false;
    write->tick = barrier.tick;
    write->anchor = barrier.anchor;
}

void note_barrier(Checker *checker) {
    const Step *step = checker->step;
    const Program *program = checker->program;
    Stamp now = stamp_now(checker, step->timeline);
    bool is_full = step->amount >> USE_ALL & 1U;
    for (Use use = 0; use < USE_COUNT; use++)
        if (step->amount >> use & 1U)
            checker->timelines[step->timeline].barriers[use] = now.tick;
    for (size_t i = 0; i < program->object_count; i++) {
        ObjectState *state = &checker->objects[i];
        if (!state->shader_write.tick || state->shader_write.timeline != step->timeline ||
            !(is_full || step->amount >> publishing_use(program, &program->objects[i]) & 1U))
            continue;
        state->is_published = true;
        state->shader_write.tick = is_full ? 0 : state->shader_write.tick;
        publish(&state->write, now);
        for (size_t j = 0; j < state->uses.count; j++)
            publish(&state->uses.items[j].stamp, now);
    }
}

bool check_rebind(Checker *checker) {
    uint8_t timeline = checker->step->timeline;
    checker->object = checker->step->target.object;
    ObjectState *state = &checker->objects[checker->object];
    if (!require_usable(checker, API_GL))
        return false;
    /* The last write follows the naming, though perhaps by an edge that no clock has. */
    if (!is_ordered(checker, timeline, state->write) &&
        !require_state_order(checker, state->naming, true, RULE_LIFE_1,
                             "binds a name that another context may have yet to make"))
        return false;
    state->rebinds[timeline] = stamp_now(checker, timeline);
    note_bind(checker);
    return true;
}
