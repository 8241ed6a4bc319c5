/* Happens-before: a vector clock for each timeline. */
#include "oracle/legality/checker_internal.h"

#include "base/memory.h"

Scope scope_of(const Object *object) {
    Scope scope = SCOPE_PLAIN;
    for (BridgeSet left = object->mapped ? 0 : object->bridges; left; left &= left - 1)
        scope = MAX(scope, bridge_set_first(left)->scope);
    return scope;
}

void clock_join(const Checker *checker, Clock *clock, const Clock *other) {
    for (unsigned left = checker->scopes; left; left &= left - 1) {
        Scope scope = (Scope)__builtin_ctz(left);
        for (size_t i = 0; i < checker->program->timeline_count; i++) {
            if (other->seen[scope][i] > clock->seen[scope][i]) {
                clock->seen[scope][i] = other->seen[scope][i];
                clock->learnt_at[scope][i] = other->learnt_at[scope][i];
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
                clock->learnt_at[scope][i] = checker->position;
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

/* CLGL-4 and CLGL-8 order OpenCL against the home context's uses of the object, and against nothing
 * else there: neither its fences nor its waits. */
static bool is_implied(const Checker *checker, Stamp earlier) {
    const Object *object = &checker->program->objects[checker->object];
    Action action = checker->step->action;
    if (action_orders_uses(action) && actions[action].verb == VERB_ACQUIRE)
        return earlier.relay ||
               (earlier.api == object_origin(object) && earlier.timeline == object_home(object));
    return earlier.implicit && checker->step->timeline == object_home(object);
}

bool is_ordered(const Checker *checker, uint8_t timeline, Stamp earlier) {
    const Object *object = &checker->program->objects[checker->object];
    const uint32_t *seen = checker->timelines[timeline].clock.seen[scope_of(object)];
    return seen[earlier.timeline] >= earlier.tick || is_implied(checker, earlier) ||
           (earlier.relay && seen[object_home(object)] >= earlier.relay);
}

bool require_order(Checker *checker, uint8_t timeline, Stamp earlier, uint32_t *edge) {
    if (earlier.anchor != earlier.step && earlier.tick &&
        earlier.timeline != checker->step->timeline)
        rely(checker, RULE_GL_5);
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
    uint8_t followed = direct ? earlier.timeline : object_home(object);
    uint32_t wait = clock->learnt_at[scope][followed];
    if (followed != HOST_TIMELINE && !queue_keeps_order(checker->program, followed, timeline) &&
        (*edge == NO_STEP || wait > *edge))
        *edge = wait;
    return true;
}

bool require_conflicts_ordered(Checker *checker, uint8_t timeline, Range range, bool target) {
    const ObjectState *state = &checker->objects[checker->object];
    bool is_own = !action_skips_gl_order(checker->step->action);
    if (!(is_own && state->shader_write.timeline == checker->step->timeline) &&
        !require_published(checker))
        return false;
    if (!require_order(checker, timeline, state->write, &checker->edges[target]))
        return false;
    for (size_t i = 0; target && range_is_whole(range) && i < checker->program->timeline_count; i++)
        if (!require_order(checker, timeline, state->accesses[i], &checker->edges[target]))
            return false;
    return require_ranges_ordered(checker, timeline, range, target);
}

bool require_all_ordered(Checker *checker, uint8_t timeline) {
    return require_conflicts_ordered(checker, timeline, (Range){0, UINT32_MAX}, true);
}
