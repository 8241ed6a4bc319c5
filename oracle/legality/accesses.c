/* Checks the steps that read and write. */
#include "oracle/legality/checker_internal.h"

#include "program/surface.h"

static void rely_on_conversion(Checker *checker) {
    const Step *step = checker->step;
    ChannelType type = formats[step_format(checker->program, step)].type;
    if (step->excess)
        rely(checker, step->action == CL_FILL_IMAGE ? RULE_FMT_14 : RULE_FMT_5);
    if ((type == CHANNEL_UNORM || type == CHANNEL_PACKED) && actions[step->action].api == API_GL)
        rely(checker, RULE_FMT_6);
    else if (type >= CHANNEL_SNORM)
        rely(checker, type == CHANNEL_SNORM  ? RULE_FMT_7
                      : type == CHANNEL_SRGB ? RULE_FMT_8
                                             : RULE_FMT_9);
}

/* Where an API finds the object's bytes, if no specification says. */
static void rely_on_layout(Checker *checker, Api api) {
    const Object *object = &checker->program->objects[checker->object];
    if (api == API_CL && object->kind == KIND_IMAGE && object_is(object, SHARING_SEMAPHORES))
        rely(checker, RULE_EXT_10);
    if (api == API_HOST && object->kind == KIND_IMAGE && object->mapped)
        rely(checker, RULE_EXT_9);
    if (object->plane && checker->program->streams[object->stream].pitched)
        rely(checker, RULE_STR_12);
}

static bool admit_operand(Checker *checker, Range range, bool target) {
    const Step *step = checker->step;
    Api api = actions[step->action].api;
    checker->object = target ? step->target.object : step->source.object;
    Region region = target ? step->target : step->source;
    if (region.view)
        rely(checker, RULE_VIEW_1);
    rely_on_layout(checker, api);
    if (action_has(step->action, TRAIT_RENEWS))
        rely(checker, action_recreates(step->action) ? apis[api].rules.deletion : RULE_LIFE_4);
    if (step_shares_anew(checker->program, step))
        rely(checker, RULE_LIFE_5);
    uint8_t timeline = action_skips_gl_order(step->action) ? HOST_TIMELINE : step->timeline;
    return require_usable(checker, api) &&
           require_conflicts_ordered(checker, timeline, range, target) &&
           require_gl_state(checker, range, target);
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
    if (action_has(step->action, TRAIT_IN_PLACE))
        rely(checker, RULE_CL_9);
    if (action_has(step->action, TRAIT_TWO_OBJECTS))
        return require_rule(checker, false, apis[info->api].rules.two_objects, NEED_REMOVAL,
                            NO_STEP, "reads and writes one image");
    bool launch = info->verb == VERB_LAUNCH;
    return require_rule(checker,
                        !region_overlaps(step->source, step->target) ||
                            (launch && region_equal(step->source, step->target)),
                        launch ? apis[info->api].rules.launch : RULE_FMT_12, NEED_REMOVAL, NO_STEP,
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
    if (earlier->tick && !earlier->relay &&
        (earlier->timeline != home || earlier->api != actions[checker->step->action].api) &&
        is_ordered(checker, home, *earlier))
        earlier->relay = tick_of(checker, home);
}

static void record_use(Checker *checker, uint32_t object, Range range, bool writes) {
    uint8_t timeline = checker->step->timeline;
    ObjectState *state = &checker->objects[object];
    const Object *declared = &checker->program->objects[object];
    checker->object = object;
    if (object_is(declared, SHARING_ORDERS_USES) && timeline == object_home(declared)) {
        relay(checker, &state->write);
        for (size_t i = 0; i < checker->program->timeline_count; i++)
            relay(checker, &state->accesses[i]);
    }
    if (apis[actions[checker->step->action].api].compute)
        forget_handed_over_uses(checker, state);
    state->accesses[timeline] = stamp_now(checker, timeline);
    state->bare_release.tick = 0;
    RangeUse use = {state->accesses[timeline], range, .writes = writes};
    note_gl_state(checker, &use);
    if (writes && range_is_whole(range)) {
        state->write = use.stamp;
        state->bound = use.bound;
        state->uses.count = 0;
    } else if (!object_is(declared, SHARING_ORDERS_USES) || use.stamp.api == API_CUDA) {
        /* GL and OpenCL claim all of such an object, and only `accesses` has their relays. */
        note_range_use(checker, use);
    }
}

bool check_access(Checker *checker) {
    const Step *step = checker->step;
    RuleSet relied = checker->relied;
    Range from =
        step_has_source(step) ? range_of_operand(checker->program, step, false) : (Range){0};
    Range to = step_has_target(step) ? range_of_operand(checker->program, step, true) : (Range){0};
    if (!admit_aliasing(checker) ||
        (step_has_source(step) && !admit_operand(checker, from, false)) ||
        (step_has_target(step) && !admit_operand(checker, to, true))) {
        /* A refused witness does not run, so nothing depends on the rules that it needed. */
        checker->relied = relied;
        return false;
    }
    if (action_has(step->action, TRAIT_CONVERTS))
        rely_on_conversion(checker);
    if (step_has_source(step))
        record_use(checker, step->source.object, from, false);
    if (step_has_target(step))
        record_use(checker, step->target.object, to, true);
    return true;
}
