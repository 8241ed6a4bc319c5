/* Follows which API holds each object, through acquires, releases and semaphores' lists. */
#include "oracle/legality/checker_internal.h"

#include "program/frames.h"

#include <string.h>

static ImportStyle import_of(Api owner) {
    return owner == NO_OWNER ? IMPORT_UNOWNED : apis[owner].import;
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
    if (import_of(wanted) == IMPORT_ACQUIRED)
        return require_owner(checker, wanted, apis[wanted].rules.import, not_acquired);
    if (import_of(state->owner) == IMPORT_ACQUIRED)
        return require_owner(checker, wanted, apis[state->owner].rules.import, still_acquired);
    if (wanted == NO_OWNER)
        return require_owner(checker, wanted, RULE_EXT_3,
                             "needs an object that GL has not given up in a semaphore's list=");
    return require_owner(checker, wanted, apis[wanted].rules.import,
                         "uses an object that GL has given up, and not listed in a wait since");
}

bool require_usable(Checker *checker, Api api) {
    const Object *object = &checker->program->objects[checker->object];
    if (object_is_frame(object))
        return require_frame_held(checker);
    if (object_passes_by_semaphore(object))
        return require_imported_owner(checker, import_of(api) == IMPORT_UNOWNED ? NO_OWNER : api);
    bool changes_hands = false;
    for (BridgeSet left = object->bridges; left; left &= left - 1) {
        const BridgeInfo *bridge = bridge_set_first(left);
        if (bridge->acquired && bridge->importer == api)
            return require_owner(checker, api, bridge->rules.held, not_acquired);
        changes_hands |= bridge->acquired;
    }
    return !changes_hands ||
           require_owner(checker, object_origin(object), RULE_MOD_3, still_acquired);
}

static void set_owner(Checker *checker, Api owner, uint8_t timeline) {
    ObjectState *state = &checker->objects[checker->object];
    state->write = stamp_now(checker, timeline);
    state->bound = bound_after_hand_off(checker);
    state->uses.count = 0;
    state->bare_release = state->mapping = (Stamp){0};
    state->owner = owner;
    state->transfer = checker->position;
    state->carrier = 0;
}

void pass_on(Checker *checker, Api owner) {
    memset(checker->objects[checker->object].accesses, 0,
           checker->program->timeline_count * sizeof(Stamp));
    set_owner(checker, owner, checker->step->timeline);
}

/* The object is taken as this context sees it, and nothing binds it. */
static bool require_bound(Checker *checker, uint8_t timeline, Rule rule) {
    const ObjectState *state = &checker->objects[checker->object];
    if (state->write.api != checker->program->timelines[timeline].api ||
        state->write.timeline == timeline || !state->write.tick ||
        require_rule(
            checker, state->bound >> timeline & 1U, rule, NEED_REBIND, state->write.step,
            "hands over an object that its GL context has not bound since another wrote it"))
        return true;
    checker->violation->timeline = timeline;
    return false;
}

/* The driver's edge is taken to cover one object and its home context, and no more: so the object's
 * history is handed across, and no clock is joined. GL's earlier uses are known to be over only
 * once the importer has used the object; until then a shader write still needs its barrier. */
static void hand_over_uses(Checker *checker) {
    for (size_t i = 0; i < checker->program->timeline_count; i++)
        checker->objects[checker->object].accesses[i].handed_over = true;
}

/* A map follows all that its registering context has issued, and an unmap is a command there. */
static bool check_mapping(Checker *checker, bool acquires, Api owner) {
    uint8_t stream = checker->step->timeline;
    uint8_t home = object_home(&checker->program->objects[checker->object]);
    rely(checker, acquires ? RULE_CUGL_3 : RULE_CUGL_5);
    begin_command(checker, home);
    if (!require_all_ordered(checker, acquires ? home : stream) ||
        (acquires && !require_bound(checker, home, RULE_CUGL_4)))
        return false;
    hand_over_uses(checker);
    set_owner(checker, owner, acquires ? stream : home);
    if (!acquires)
        checker->objects[checker->object].bare_release = stamp_now(checker, stream);
    return true;
}

/* What the driver orders by itself here is left out by require_order. */
static bool check_implicit_transfer(Checker *checker, bool acquires, Api owner) {
    uint8_t queue = checker->step->timeline;
    rely(checker, acquires ? RULE_CLGL_4 : RULE_CLGL_8);
    if (!require_all_ordered(checker, queue))
        return false;
    hand_over_uses(checker);
    set_owner(checker, owner, queue);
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
    const Object *object = &checker->program->objects[checker->object];
    bool imported = object_passes_by_semaphore(object);
    Api released_to = imported ? NO_OWNER : object_origin(object);
    Api owner = acquires ? info->api : released_to;
    if (!(acquires && imported ? require_imported_owner(checker, NO_OWNER)
                               : require_usable(checker, acquires ? released_to : info->api)))
        return false;
    /* An unmap and the next acquire are ordered by GL work between them, so there must be some. */
    if (!require_order(checker, step->timeline, checker->objects[checker->object].bare_release,
                       &checker->edges[true]))
        return false;
    if (action_has(step->action, TRAIT_IMPLICIT))
        return action_orders_uses(step->action) ? check_implicit_transfer(checker, acquires, owner)
                                                : check_mapping(checker, acquires, owner);
    if (!require_all_ordered(checker, step->timeline))
        return false;
    pass_on(checker, owner);
    return true;
}

bool check_listed_signal(Checker *checker) {
    const Step *step = checker->step;
    for (size_t i = 0; i < step->listed_count; i++) {
        checker->object = step->listed[i];
        rely(checker, RULE_EXT_3);
        if (!require_imported_owner(checker, actions[step->action].api) ||
            !require_published(checker) || !require_all_ordered(checker, step->timeline) ||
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
            !require_all_ordered(checker, step->timeline))
            return false;
        pass_on(checker, actions[step->action].api);
    }
    return true;
}
