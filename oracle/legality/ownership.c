/* Follows which API holds each object, through acquires, releases and semaphores' lists. */
#include "oracle/legality/checker_internal.h"

#include "program/frames.h"

#include <string.h>

static bool is_imported(const Object *object) {
    return scope_of(object) == SCOPE_IMPORTED;
}

static bool require_owner(Checker *checker, Api wanted, Rule rule, const char *why) {
    const ObjectState *state = &checker->objects[checker->object];
    if (require_rule(checker, state->owner == wanted, rule, NEED_OWNERSHIP, state->transfer, why))
        return true;
    checker->violation->owner = state->owner;
    checker->violation->wanted = wanted;
    return false;
}

static const char still_acquired[] = "uses an object that has been acquired and not released";
static const char not_acquired[] = "uses an object that has not been acquired";

static bool require_imported_owner(Checker *checker, Api wanted) {
    const ObjectState *state = &checker->objects[checker->object];
    if (state->carrier)
        return require_rule(
            checker, false, RULE_EXT_3, NEED_REMOVAL, state->transfer,
            "uses an object that was listed in a signal for which nothing has waited");
    if (state->owner == API_CL || wanted == API_CL)
        return require_owner(checker, wanted, RULE_EXT_7,
                             wanted == API_CL ? not_acquired : still_acquired);
    return wanted == API_GL
               ? require_owner(
                     checker, wanted, RULE_EXT_4,
                     "uses an object that GL has given up, and not listed in a wait since")
               : require_owner(checker, wanted, RULE_EXT_3,
                               "needs an object that GL has not given up in a semaphore's list=");
}

bool require_usable(Checker *checker, Api api) {
    static const Rule rule_for[BRIDGE_COUNT] = {[BRIDGE_CL_HOST] = RULE_CL_5,
                                                [BRIDGE_CUDA_GL] = RULE_CUGL_2,
                                                [BRIDGE_CL_GL] = RULE_CLGL_2,
                                                [BRIDGE_CL_EGL] = RULE_CLEGL_2};
    const Object *object = &checker->program->objects[checker->object];
    if (object_is_frame(object))
        return require_frame_held(checker);
    if (is_imported(object))
        return require_imported_owner(checker, api == API_CUDA ? NO_OWNER : api);
    bool changes_hands = false;
    for (unsigned left = object->bridges; left; left &= left - 1) {
        Bridge bridge = (Bridge)__builtin_ctz(left);
        if (bridges[bridge].acquired && bridges[bridge].guest == api)
            return require_owner(checker, api, rule_for[bridge], not_acquired);
        changes_hands |= bridges[bridge].acquired;
    }
    return !changes_hands || require_owner(checker, API_GL, RULE_MOD_3, still_acquired);
}

static void set_owner(Checker *checker, Api owner, uint8_t timeline) {
    ObjectState *state = &checker->objects[checker->object];
    state->write = stamp_now(checker, timeline);
    state->bare_release = state->mapping = (Stamp){0};
    state->owner = owner;
    state->transfer = checker->position;
    state->carrier = 0;
    state->bound = 0;
}

void pass_on(Checker *checker, Api owner) {
    memset(checker->objects[checker->object].accesses, 0,
           checker->program->timeline_count * sizeof(Stamp));
    set_owner(checker, owner, checker->step->timeline);
}

/* The object is taken as this context sees it, and nothing binds it. */
static bool require_bound(Checker *checker, uint8_t timeline, Rule rule) {
    const ObjectState *state = &checker->objects[checker->object];
    if (state->write.api != API_GL || state->write.timeline == timeline || !state->write.tick ||
        require_rule(
            checker, state->bound >> timeline & 1U, rule, NEED_REBIND, state->write.step,
            "hands over an object that its GL context has not bound since another wrote it"))
        return true;
    checker->violation->timeline = timeline;
    return false;
}

/* The driver's edge is taken to cover one object and its home context, and no more: so the object's
 * history is handed across, and no clock is joined. GL's earlier uses are known to be over only
 * once the guest has used the object; until then a shader write still needs its barrier. */
static void hand_over_uses(Checker *checker) {
    for (size_t i = 0; i < checker->program->timeline_count; i++)
        checker->objects[checker->object].accesses[i].handed_over = true;
}

/* A map follows all that its registering context has issued, and an unmap is a command there. */
static bool check_cuda_mapping(Checker *checker, bool acquires) {
    uint8_t stream = checker->step->timeline;
    uint8_t home = checker->program->objects[checker->object].home[API_GL];
    rely(checker, acquires ? RULE_CUGL_3 : RULE_CUGL_5);
    begin_command(checker, home);
    if (!require_conflicts_ordered(checker, acquires ? home : stream, true, true) ||
        (acquires && !require_bound(checker, home, RULE_CUGL_4)))
        return false;
    hand_over_uses(checker);
    set_owner(checker, acquires ? API_CUDA : API_GL, acquires ? stream : home);
    if (!acquires)
        checker->objects[checker->object].bare_release = stamp_now(checker, stream);
    return true;
}

/* What the driver orders by itself here is left out by require_order. */
static bool check_implicit_cl_transfer(Checker *checker, bool acquires) {
    uint8_t queue = checker->step->timeline;
    rely(checker, acquires ? RULE_CLGL_4 : RULE_CLGL_8);
    if (!require_conflicts_ordered(checker, queue, true, true))
        return false;
    hand_over_uses(checker);
    set_owner(checker, acquires ? API_CL : API_GL, queue);
    checker->objects[checker->object].write.implicit = !acquires;
    if (action_has(checker->step->action, TRAIT_FLUSHES))
        note_flush(checker, queue);
    return true;
}

/* An acquire or release conflicts with every use of the object. */
bool check_transfer(Checker *checker) {
    const Step *step = checker->step;
    const ActionInfo *info = &actions[step->action];
    checker->object = step->target.object;
    bool acquires = info->verb == VERB_ACQUIRE;
    bool imported = is_imported(&checker->program->objects[checker->object]);
    if (!(acquires && imported ? require_imported_owner(checker, NO_OWNER)
                               : require_usable(checker, acquires ? API_GL : info->api)))
        return false;
    /* An unmap and the next acquire are ordered by GL work between them, so there must be some. */
    if (!require_order(checker, step->timeline, checker->objects[checker->object].bare_release,
                       &checker->edges[true]))
        return false;
    if (action_has(step->action, TRAIT_IMPLICIT))
        return info->api == API_CUDA ? check_cuda_mapping(checker, acquires)
                                     : check_implicit_cl_transfer(checker, acquires);
    if (!require_conflicts_ordered(checker, step->timeline, true, true))
        return false;
    pass_on(checker, acquires ? info->api : imported ? NO_OWNER : API_GL);
    return true;
}

bool check_listed_signal(Checker *checker) {
    const Step *step = checker->step;
    for (size_t i = 0; i < step->listed_count; i++) {
        checker->object = step->listed[i];
        rely(checker, RULE_EXT_3);
        if (!require_imported_owner(checker, API_GL) || !require_published(checker) ||
            !require_conflicts_ordered(checker, step->timeline, true, true) ||
            !require_bound(checker, step->timeline, RULE_GL_9))
            return false;
        const Stamp *write = &checker->objects[checker->object].write;
        if (write->tick && write->anchor != write->step)
            rely(checker, RULE_GL_5);
        pass_on(checker, NO_OWNER);
        checker->objects[checker->object].carrier = step->sync + 1U;
    }
    return true;
}

bool check_listed_wait(Checker *checker) {
    const Step *step = checker->step;
    for (checker->object = 0; checker->object < checker->program->object_count; checker->object++)
        if (checker->objects[checker->object].carrier == step->sync + 1U)
            pass_on(checker, NO_OWNER);
    for (size_t i = 0; i < step->listed_count; i++) {
        checker->object = step->listed[i];
        rely(checker, RULE_EXT_4);
        if (!require_imported_owner(checker, NO_OWNER) ||
            !require_conflicts_ordered(checker, step->timeline, true, true))
            return false;
        pass_on(checker, API_GL);
    }
    return true;
}
