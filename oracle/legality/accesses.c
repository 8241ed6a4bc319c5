/* Checks the steps that read and write, and what makes their data visible in GL. */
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

static void rely_on_conversion(Checker *checker) {
    const Step *step = checker->step;
    ChannelType type = formats[step_format(checker->program, step)].type;
    if (step->excess)
        rely(checker, step->action == CL_FILL_IMAGE ? RULE_FMT_14 : RULE_FMT_5);
    if (type == CHANNEL_UNORM && actions[step->action].api == API_GL)
        rely(checker, RULE_FMT_6);
    else if (type >= CHANNEL_SNORM)
        rely(checker, type == CHANNEL_SNORM  ? RULE_FMT_7
                      : type == CHANNEL_SRGB ? RULE_FMT_8
                                             : RULE_FMT_9);
}

/* Where an API finds the object's bytes, if no specification says. */
static void rely_on_layout(Checker *checker, Api api) {
    const Object *object = &checker->program->objects[checker->object];
    if (api == API_CL && object->kind == KIND_IMAGE && object_has(object, BRIDGE_OPAQUE_FD))
        rely(checker, RULE_EXT_10);
    if (api == API_HOST && object->kind == KIND_IMAGE && object->mapped)
        rely(checker, RULE_EXT_9);
    if (object->plane && checker->program->streams[object->stream].pitched)
        rely(checker, RULE_STR_12);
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

static bool admit_operand(Checker *checker, bool target) {
    const Step *step = checker->step;
    Api api = actions[step->action].api;
    checker->object = target ? step->target.object : step->source.object;
    Region region = target ? step->target : step->source;
    if (region.view)
        rely(checker, RULE_VIEW_1);
    rely_on_layout(checker, api);
    if (action_has(step->action, TRAIT_RENEWS))
        rely(checker, api == API_CL                                 ? RULE_LIFE_8
                      : action_has(step->action, TRAIT_RESPECIFIES) ? RULE_LIFE_4
                                                                    : RULE_LIFE_1);
    if (step_shares_anew(checker->program, step))
        rely(checker, RULE_LIFE_5);
    return require_usable(checker, api) &&
           require_conflicts_ordered(checker, step->timeline, target, target) &&
           (target ? require_rebinds_ordered(checker) : require_maps_ordered(checker)) &&
           (api != API_GL || require_gl_visibility(checker, target));
}

/* The rules for a step whose source and target are one object. */
static bool admit_aliasing(Checker *checker) {
    const Step *step = checker->step;
    const ActionInfo *info = &actions[step->action];
    if (!step_has_source(step) || !step_has_target(step) ||
        step->source.object != step->target.object)
        return true;
    checker->object = step->target.object;
    if (action_has(step->action, TRAIT_MAPS))
        return require_rule(checker, false, RULE_GL_11, NEED_REMOVAL, NO_STEP,
                            "maps one buffer twice");
    if (step->action == CL_LAUNCH_READ_WRITE)
        rely(checker, RULE_CL_9);
    if (action_has(step->action, TRAIT_TWO_OBJECTS))
        return require_rule(checker, false, info->api == API_GL ? RULE_GL_1 : RULE_CL_10,
                            NEED_REMOVAL, NO_STEP, "reads and writes one image");
    bool launch = info->verb == VERB_LAUNCH;
    static const Rule launch_rule[API_COUNT] = {
        [API_GL] = RULE_GL_6, [API_CL] = RULE_FMT_12, [API_CUDA] = RULE_CU_6};
    return require_rule(checker,
                        !region_overlaps(step->source, step->target) ||
                            (launch && region_equal(step->source, step->target)),
                        launch ? launch_rule[info->api] : RULE_FMT_12, NEED_REMOVAL, NO_STEP,
                        "has a source that overlaps its target");
}

static void forget_handed_over_uses(const Checker *checker, ObjectState *state) {
    for (size_t i = 0; i < checker->program->timeline_count; i++)
        if (state->accesses[i].handed_over)
            state->accesses[i] = (Stamp){0};
}

/* A use in the home context passes on all that it follows, to an implicit acquire and to others. */
static void relay(const Checker *checker, Stamp *earlier) {
    uint8_t home = checker->step->timeline;
    if (earlier->tick && !earlier->relay && (earlier->timeline != home || earlier->api != API_GL) &&
        is_ordered(checker, home, *earlier))
        earlier->relay = tick_of(checker, home);
}

static void record_use(Checker *checker, uint32_t object, bool writes) {
    uint8_t timeline = checker->step->timeline;
    ObjectState *state = &checker->objects[object];
    const Object *declared = &checker->program->objects[object];
    checker->object = object;
    if (object_has(declared, BRIDGE_CL_GL) && timeline == declared->home[API_GL]) {
        relay(checker, &state->write);
        for (size_t i = 0; i < checker->program->timeline_count; i++)
            relay(checker, &state->accesses[i]);
    }
    if (actions[checker->step->action].api >= API_CL)
        forget_handed_over_uses(checker, state);
    state->accesses[timeline] = stamp_now(checker, timeline);
    state->bare_release.tick = state->rebinds[timeline].tick = 0;
    state->bound = (writes ? 0 : state->bound) | 1U << timeline;
    if (writes) {
        state->write = state->accesses[timeline];
        state->mapping.tick = 0;
    } else if (maps_in_gl(checker->step)) {
        state->mapping = state->accesses[timeline];
    }
    if (writes && replaces_gl_name(checker->program, checker->step))
        state->naming = state->write;
    if (writes && action_has(checker->step->action, TRAIT_SHADER_WRITE))
        state->shader_write = state->write;
}

bool check_access(Checker *checker) {
    const Step *step = checker->step;
    RuleSet relied = checker->relied;
    if (!admit_aliasing(checker) || (step_has_source(step) && !admit_operand(checker, false)) ||
        (step_has_target(step) && !admit_operand(checker, true))) {
        /* A refused witness does not run, so nothing depends on the rules that it needed. */
        checker->relied = relied;
        return false;
    }
    if (action_has(step->action, TRAIT_CONVERTS))
        rely_on_conversion(checker);
    if (step_has_source(step))
        record_use(checker, step->source.object, false);
    if (step_has_target(step))
        record_use(checker, step->target.object, true);
    return true;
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
