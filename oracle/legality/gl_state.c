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

static bool require_gl_visibility(Checker *checker, bool target) {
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
    /* A step binds one name, and an object with views is seen only once all of them are bound. */
    bool binds = action_has(step->action, target ? TRAIT_BINDS_TARGET : TRAIT_BINDS_SOURCE) &&
                 !object_has_view(checker->program, checker->object, API_GL);
    return state->bound >> step->timeline & 1U ||
           require_rule(
               checker, binds, state->write.api == API_GL ? RULE_GL_9 : RULE_GL_10, NEED_REBIND,
               state->write.step,
               "names an object that this context has not bound since it was written elsewhere");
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
static bool require_maps_ordered(Checker *checker) {
    const ObjectState *state = &checker->objects[checker->object];
    if (!maps_in_gl(checker->step))
        return require_state_order(checker, state->mapping, false, RULE_GL_11,
                                   "uses a buffer that another context may still have mapped");
    for (size_t i = 0; i < checker->program->timeline_count; i++)
        if (!require_state_order(checker, state->accesses[i], false, RULE_GL_11,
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

bool require_gl_state(Checker *checker, bool target) {
    return (target ? require_rebinds_ordered(checker) : require_maps_ordered(checker)) &&
           (actions[checker->step->action].api != API_GL || require_gl_visibility(checker, target));
}

void note_gl_state(Checker *checker, bool writes) {
    const Step *step = checker->step;
    ObjectState *state = &checker->objects[checker->object];
    state->rebinds[step->timeline].tick = 0;
    state->bound = (writes ? 0 : state->bound) | 1U << step->timeline;
    if (writes)
        state->mapping.tick = 0;
    else if (maps_in_gl(step))
        state->mapping = state->accesses[step->timeline];
    if (writes && replaces_gl_name(checker->program, step))
        state->naming = state->write;
    if (writes && action_has(step->action, TRAIT_SHADER_WRITE))
        state->shader_write = state->write;
}

void note_barrier(Checker *checker) {
    const Step *step = checker->step;
    Stamp now = stamp_now(checker, step->timeline);
    for (Use use = 0; use < USE_COUNT; use++)
        if (step->amount >> use & 1U)
            checker->timelines[step->timeline].barriers[use] = now.tick;
    if (!(step->amount >> USE_ALL & 1U))
        return;
    /* To other timelines a shader's write happens here, so their wait must cover the barrier. */
    for (size_t i = 0; i < checker->program->object_count; i++) {
        ObjectState *state = &checker->objects[i];
        if (state->shader_write.tick && state->shader_write.timeline == step->timeline) {
            state->shader_write.tick = 0;
            state->write.tick = now.tick;
            state->write.anchor = now.anchor;
        }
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
    /* Any other bind that comes before the wait is harmless, and does not count. */
    bool unpublished = state->shader_write.tick && state->shader_write.timeline != timeline;
    if (!unpublished && is_ordered(checker, timeline, state->write)) {
        state->bound |= 1U << timeline;
        rely(checker, state->write.api == API_GL ? RULE_GL_9 : RULE_GL_10);
    }
    return true;
}
