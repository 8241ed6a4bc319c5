/* Happens-before: a vector clock for each timeline, and the rule that a missing edge breaks. */
#include "oracle/legality/checker_internal.h"

#include "program/frames.h"

Scope scope_of(const Object *object) {
    if (object->bridges & (ONLY(CUDA_EGL) | ONLY(CL_EGL)))
        return SCOPE_EGL_IMAGE;
    if (object_has(object, BRIDGE_OPAQUE_FD) && !object->mapped)
        return SCOPE_IMPORTED;
    return object_has(object, BRIDGE_CL_GL) ? SCOPE_CL_GL : SCOPE_PLAIN;
}

void clock_join(const Checker *checker, Clock *clock, const Clock *other) {
    for (unsigned left = checker->scopes; left; left &= left - 1) {
        Scope scope = (Scope)__builtin_ctz(left);
        for (size_t i = 0; i < checker->program->timeline_count; i++) {
            if (other->seen[scope][i] > clock->seen[scope][i]) {
                clock->seen[scope][i] = other->seen[scope][i];
                clock->taught[scope][i] = other->taught[scope][i];
            }
        }
    }
}

void clock_learn(const Checker *checker, Clock *clock, uint32_t seen[SCOPE_COUNT][MAX_TIMELINES],
                 unsigned scopes) {
    for (unsigned left = checker->scopes & scopes; left; left &= left - 1) {
        Scope scope = (Scope)__builtin_ctz(left);
        for (size_t i = 0; i < checker->program->timeline_count; i++) {
            if (seen[scope][i] > clock->seen[scope][i]) {
                clock->seen[scope][i] = seen[scope][i];
                clock->taught[scope][i] = checker->position;
            }
        }
    }
}

/* A command follows all that the host had waited for when it issued it. */
void begin_command(Checker *checker, uint8_t timeline) {
    TimelineState *state = &checker->timelines[timeline];
    bool in_order = !queue_is_out_of_order(checker->program, timeline);
    /* Two joined launches are one command. */
    if (!in_order && action_has(state->last_command, TRAIT_WITH_NEXT))
        return;
    if (state->queue)
        queue_begin_command(checker, state->has_list);
    clock_join(checker, &state->clock, &checker->timelines[HOST_TIMELINE].clock);
    if (state->has_list) {
        clock_join(checker, &state->clock, &state->listed);
        state->listed = (Clock){0};
    }
    state->has_list = false;
    state->tick++;
    for (Scope scope = 0; in_order && scope < SCOPE_COUNT; scope++)
        state->clock.seen[scope][timeline] = state->tick;
    if (state->queue)
        queue_end_command(checker);
}

Stamp stamp_now(const Checker *checker, uint8_t timeline) {
    const ActionInfo *info = &actions[checker->step->action];
    return (Stamp){tick_of(checker, timeline),
                   checker->position,
                   checker->position,
                   timeline,
                   info->api,
                   info->verb,
                   checker->timelines[timeline].clock.seen[SCOPE_PLAIN][timeline] <
                       tick_of(checker, timeline)};
}

/* The rule for an edge into or out of OpenCL or CUDA. */
static Rule crossing_rule(const Object *object, Api guest, bool inwards) {
    static const Rule rule_for[BRIDGE_COUNT][2] = {
        [BRIDGE_CL_HOST] = {RULE_CL_4, RULE_GL_13},
        [BRIDGE_CUDA_GL] = {RULE_CUGL_4, RULE_CUGL_4},
        [BRIDGE_CL_GL] = {RULE_CLGL_7, RULE_CLGL_3},
        [BRIDGE_CUDA_EGL] = {RULE_CUEGL_4, RULE_CUEGL_2},
        [BRIDGE_CL_EGL] = {RULE_CLEGL_5, RULE_CLEGL_3},
    };
    Bridge bridge = object_bridge_to(object, guest);
    if (bridge == BRIDGE_OPAQUE_FD)
        return guest == API_CL ? RULE_EXT_7 : RULE_EXT_6;
    return rule_for[bridge][inwards];
}

static Rule rule_between_streams(const Object *object, Verb earlier, Verb later, bool produces) {
    if (object_is_frame(object) && (earlier == VERB_ACQUIRE || later == VERB_RELEASE))
        return produces ? RULE_STR_9 : RULE_STR_8;
    if (later == VERB_RELEASE || earlier == VERB_RELEASE)
        return RULE_CUGL_5;
    return earlier == VERB_ACQUIRE ? RULE_CUGL_3 : RULE_CU_3;
}

static bool has_implicit_order(const Program *program, uint8_t timeline) {
    return queue_is_default(program, timeline) ||
           program->timelines[timeline].kind == QUEUE_BLOCKING;
}

/* The rule that says how the step in hand can be ordered after an earlier one. */
static Rule ordering_rule(const Checker *checker, Stamp earlier) {
    const Program *program = checker->program;
    const Object *object = &program->objects[checker->object];
    const ActionInfo *later = &actions[checker->step->action];
    if (earlier.api == API_CL && earlier.timeline == checker->step->timeline)
        return RULE_CL_1;
    if (earlier.api == API_CUDA && later->api == API_CUDA && earlier.verb <= VERB_CHECK &&
        later->verb <= VERB_CHECK &&
        (has_implicit_order(program, earlier.timeline) ||
         has_implicit_order(program, checker->step->timeline)))
        return RULE_CU_1;
    if (earlier.api == API_CUDA && later->api == API_CUDA)
        return rule_between_streams(object, earlier.verb, later->verb,
                                    object_is_frame(object) &&
                                        frame_side(program, checker->step->timeline, object) ==
                                            SIDE_PRODUCER);
    if (earlier.api == API_CL && later->api == API_CL)
        return later->verb == VERB_RELEASE && object_has(object, BRIDGE_CL_GL) ? RULE_CLGL_6
                                                                               : RULE_CL_2;
    if (earlier.implicit)
        return RULE_CLGL_8;
    if (earlier.api >= API_CL)
        return crossing_rule(object, earlier.api, false);
    if (earlier.api == API_GL && later->api >= API_CL)
        return action_has(checker->step->action, TRAIT_IMPLICIT) && later->api == API_CL
                   ? RULE_CLGL_4
                   : crossing_rule(object, later->api, true);
    if (object->mapped)
        return RULE_EXT_9;
    if (object_has(object, BRIDGE_DMA_BUF))
        return RULE_DMA_3;
    if (earlier.api == API_HOST || (later->api == API_HOST && later->verb == VERB_FILL))
        return RULE_GL_12;
    if (later->api == API_HOST)
        return RULE_GL_13;
    return object->egl_image ? RULE_IMG_4 : RULE_GL_8;
}

/* CLGL-4 and CLGL-8 order OpenCL against the home context's uses of the object, and against nothing
 * else there: neither its fences nor its waits. */
static bool is_implied(const Checker *checker, Stamp earlier) {
    uint8_t home = checker->program->objects[checker->object].home[API_GL];
    if (checker->step->action == CL_ACQUIRE_GL_IMPLICIT)
        return earlier.relay || (earlier.api == API_GL && earlier.timeline == home);
    return earlier.implicit && checker->step->timeline == home;
}

bool is_ordered(const Checker *checker, uint8_t timeline, Stamp earlier) {
    const Object *object = &checker->program->objects[checker->object];
    const uint32_t *seen = checker->timelines[timeline].clock.seen[scope_of(object)];
    return seen[earlier.timeline] >= earlier.tick || is_implied(checker, earlier) ||
           (earlier.relay && seen[object->home[API_GL]] >= earlier.relay);
}

bool require_order(Checker *checker, uint8_t timeline, Stamp earlier, uint32_t *edge) {
    if (!earlier.tick || earlier.handed_over ||
        queue_keeps_order(checker->program, earlier.timeline, timeline) ||
        is_implied(checker, earlier))
        return true;
    const Object *object = &checker->program->objects[checker->object];
    Scope scope = scope_of(object);
    const Clock *clock = &checker->timelines[timeline].clock;
    if (!require_rule(checker, is_ordered(checker, timeline, earlier),
                      ordering_rule(checker, earlier), NEED_ORDER, earlier.step,
                      "races with an earlier one: nothing orders it after that step")) {
        checker->violation->timeline = timeline;
        checker->violation->other_timeline = earlier.timeline;
        checker->violation->anchor = earlier.anchor;
        checker->violation->has_event = !earlier.overtakes;
        return false;
    }
    bool direct = clock->seen[scope][earlier.timeline] >= earlier.tick;
    uint8_t followed = direct ? earlier.timeline : object->home[API_GL];
    uint32_t wait = clock->taught[scope][followed];
    if (followed != HOST_TIMELINE && !queue_keeps_order(checker->program, followed, timeline) &&
        (*edge == NO_STEP || wait > *edge))
        *edge = wait;
    return true;
}

bool require_published(Checker *checker) {
    const Stamp *shader = &checker->objects[checker->object].shader_write;
    return !shader->tick ||
           require_rule(checker, false, RULE_GL_5, NEED_PUBLISH, shader->step,
                        "takes over a shader's write that no full barrier has followed");
}

bool require_conflicts_ordered(Checker *checker, uint8_t timeline, bool target, bool writes) {
    const ObjectState *state = &checker->objects[checker->object];
    if (state->shader_write.timeline != checker->step->timeline && !require_published(checker))
        return false;
    if (state->write.anchor != state->write.step && state->write.tick &&
        state->write.timeline != checker->step->timeline)
        rely(checker, RULE_GL_5);
    if (!require_order(checker, timeline, state->write, &checker->edges[target]))
        return false;
    for (size_t i = 0; writes && i < checker->program->timeline_count; i++)
        if (!require_order(checker, timeline, state->accesses[i], &checker->edges[target]))
            return false;
    return true;
}
