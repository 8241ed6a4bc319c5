/* Adds an edge between two timelines, in any of the ways that are legal for the object. */
#include "generator/repair/repair_internal.h"

#include "program/queues.h"

/* `blocking` is TRAIT_BLOCKS, 0 or EITHER. */
enum { EITHER = 1 };

static Action choose_among(Repairer *repairer, Api api, Verb verb, SyncKind sync, BridgeSet shared,
                           unsigned blocking) {
    Action ways[ACTION_COUNT] = {ACTION_COUNT};
    uint32_t count = 0;
    for (size_t row = 0; row < ACTION_COUNT; row++) {
        const ActionInfo *info = &actions[row];
        if (info->api == api && info->verb == verb && (!sync || info->sync == sync) &&
            (shared ? info->bridges & shared : !info->bridges) &&
            (blocking == EITHER || (info->traits & TRAIT_BLOCKS) == blocking) &&
            repairer_can(repairer, (Action)row))
            ways[count++] = (Action)row;
    }
    Action chosen = ways[random_below(&repairer->random, count)];
    for (uint32_t i = 0; i < count; i++)
        if (action_set_has(&repairer->capabilities->favoured, ways[i]) &&
            !action_set_has(&repairer->capabilities->favoured, chosen) &&
            !random_one_in(&repairer->random, 4))
            chosen = ways[i];
    return chosen;
}

Action repairer_choose(Repairer *repairer, Api api, Verb verb, SyncKind sync, BridgeSet shared) {
    return choose_among(repairer, api, verb, sync, shared, EITHER);
}

/* The first place from which every later place up to `step` comes after `anchor` in each round. */
static size_t earliest_place(const Program *program, uint32_t anchor, uint32_t step) {
    size_t place = step;
    while (anchor < step && place > anchor + 1 &&
           !action_is_block_mark(program->steps[place - 1].action))
        place--;
    return place;
}

/* Right behind the producer, where it covers least, or anywhere up to the consumer. */
static size_t choose_place(Repairer *repairer, size_t earliest) {
    return random_one_in(&repairer->random, 2)
               ? earliest
               : random_between(&repairer->random, (uint32_t)earliest, repairer->violation.step);
}

bool repairer_new_sync(Repairer *repairer, SyncKind kind, uint16_t *sync) {
    if (repairer->program->sync_count == MAX_SYNCS)
        return false;
    *sync = program_add_sync(repairer->program, "", kind);
    return true;
}

static bool can_wait_for(const Repairer *repairer, uint8_t timeline, const Step *signal) {
    const ActionInfo *info = &actions[signal->action];
    return sync_info[info->sync].any_context
               ? repairer_api(repairer, timeline) == info->api
               : program_same_context(repairer->program, timeline, signal->timeline);
}

/* Another in-order timeline that can wait for the signaller's syncs, or else the signaller. */
static uint8_t choose_relay(Repairer *repairer, const Step *signal) {
    const Program *program = repairer->program;
    uint8_t signaller = signal->timeline;
    uint8_t relay = signaller;
    uint32_t total = 0;
    for (size_t i = 0; i < program->timeline_count; i++)
        if (i != signaller && can_wait_for(repairer, (uint8_t)i, signal) &&
            !queue_is_out_of_order(program, i) && random_keeps(&repairer->random, &total, 1))
            relay = (uint8_t)i;
    return relay;
}

/* The host waits for a third timeline, which waits on the device. A driver that puts all its
 * timelines on one queue can lose a device wait in no other way. */
static bool try_relay(Repairer *repairer, size_t place, const Step *signal) {
    const ActionInfo *info = &actions[signal->action];
    uint8_t relay = choose_relay(repairer, signal);
    Step wait = {choose_among(repairer, info->api, VERB_WAIT, info->sync, 0, 0), relay,
                 .sync = signal->sync};
    if (relay == signal->timeline || wait.action == ACTION_COUNT ||
        action_has(wait.action, TRAIT_NO_COMMAND))
        return false;
    repairer_add(repairer, place, (Step){action_find(info->api, VERB_FINISH), relay});
    repairer_add(repairer, place, wait);
    return true;
}

static void add_wait(Repairer *repairer, size_t place, const Step *signal) {
    uint8_t consumer = repairer->violation.timeline;
    const ActionInfo *info = &actions[signal->action];
    bool can_wait_itself = can_wait_for(repairer, consumer, signal);
    if (!can_wait_itself && !repairer->must_end && random_one_in(&repairer->random, 4) &&
        try_relay(repairer, place, signal))
        return;
    /* A device wait is the weaker, and leaves more to the driver. */
    bool on_device = can_wait_itself && !random_one_in(&repairer->random, 4);
    uint8_t waiter = signal->timeline;
    if (on_device || (can_wait_itself && random_one_in(&repairer->random, 2)))
        waiter = consumer;
    repairer_add(repairer, place,
                 (Step){.action = choose_among(repairer, info->api, VERB_WAIT, info->sync, 0,
                                               on_device ? 0 : TRAIT_BLOCKS),
                        .timeline = waiter,
                        .sync = signal->sync});
}

/* A signal of the producer's that is there already, and has not been replaced by `step`. */
static const Step *find_signal(const Repairer *repairer, size_t earliest) {
    const Step *steps = repairer->program->steps;
    for (size_t i = repairer->violation.step; i-- > earliest;)
        if (actions[steps[i].action].verb == VERB_SIGNAL)
            return steps[i].timeline == repairer->violation.other_timeline &&
                           actions[steps[i].action].sync != SYNC_SEMAPHORE
                       ? &steps[i]
                       : NULL;
    return NULL;
}

static bool try_semaphore(Repairer *repairer, size_t earliest) {
    const Violation *violation = &repairer->violation;
    Step signal = {repairer_choose(repairer, repairer_api(repairer, violation->other_timeline),
                                   VERB_SIGNAL, SYNC_SEMAPHORE, bridges_with(SHARING_SEMAPHORES)),
                   violation->other_timeline};
    Step wait = {repairer_choose(repairer, repairer_api(repairer, violation->timeline), VERB_WAIT,
                                 SYNC_SEMAPHORE, bridges_with(SHARING_SEMAPHORES)),
                 violation->timeline};
    /* In a block it would need a second edge, back from its wait to its next signal. */
    if (repairer->round || signal.action == ACTION_COUNT || wait.action == ACTION_COUNT ||
        !repairer_new_sync(repairer, SYNC_SEMAPHORE, &signal.sync))
        return false;
    wait.sync = signal.sync;
    repairer_add(repairer, violation->step, wait);
    repair_queue_before(repairer, violation->step + 1, wait.timeline);
    size_t place = choose_place(repairer, earliest);
    repairer_add(repairer, place, signal);
    repair_queue_before(repairer, place, signal.timeline);
    return true;
}

/* Whether the producer's last command before `place` is the release that the violation is about. */
static bool follows_release(const Repairer *repairer, size_t place) {
    const Violation *violation = &repairer->violation;
    const Step *release = &repairer->program->steps[violation->anchor];
    return violation->anchor + 1 == place && actions[release->action].verb == VERB_RELEASE &&
           release->timeline == violation->other_timeline;
}

/* The kind of an API's sync that another API can wait for on these bridges. If there is none, its
 * first kind, for which no linked wait is then found. */
static SyncKind linked_sync(Api signaller, BridgeSet shared) {
    for (const ActionInfo *wait = actions; wait < actions + ACTION_COUNT; wait++)
        if (wait->traits & TRAIT_LINKED && wait->bridges & shared &&
            sync_info[wait->sync].signaller == signaller)
            return wait->sync;
    return actions[action_find(signaller, VERB_SIGNAL)].sync;
}

/* A wait by the consumer's API for a fence or event of the producer's. */
static bool try_link(Repairer *repairer, size_t earliest) {
    const Violation *violation = &repairer->violation;
    BridgeSet shared = repairer->program->objects[violation->object].bridges;
    const ActionInfo *needy = &actions[repairer->program->steps[violation->step].action];
    Api from = repairer_api(repairer, violation->other_timeline);
    Api to = repairer_api(repairer, violation->timeline);
    SyncKind kind = linked_sync(from, shared);
    Step wait = {choose_among(repairer, to, VERB_WAIT, kind, shared,
                              random_one_in(&repairer->random, 4) ? TRAIT_BLOCKS : 0),
                 violation->timeline};
    Step signal = {from == API_CL ? CL_SIGNAL_EVENT
                                  : repairer_choose(repairer, from, VERB_SIGNAL, kind, 0),
                   violation->other_timeline};
    if (wait.action == ACTION_COUNT || signal.action == ACTION_COUNT ||
        (to == API_CL && needy->verb != VERB_ACQUIRE) ||
        (from == API_CL && !follows_release(repairer, earliest)) ||
        !repairer_new_sync(repairer, kind, &signal.sync))
        return false;
    wait.sync = signal.sync;
    repairer_add(repairer, violation->step, wait);
    repairer_add(repairer, from == API_CL ? earliest : choose_place(repairer, earliest), signal);
    if (from == API_CL && !violation->has_event)
        repair_queue_before(repairer, violation->anchor, signal.timeline);
    return true;
}

/* Most edges between two APIs go the bridge's own way, where it has one. */
static bool try_bridge(Repairer *repairer, size_t earliest) {
    const Violation *violation = &repairer->violation;
    bool crosses = repairer_api(repairer, violation->timeline) !=
                   repairer_api(repairer, violation->other_timeline);
    if (violation->rule == RULE_EXT_5 || repairer->must_end || random_one_in(&repairer->random, 3))
        return false;
    const Object *object = &repairer->program->objects[violation->object];
    if (object_is(object, SHARING_SEMAPHORES))
        return !object->mapped && (crosses || random_one_in(&repairer->random, 4)) &&
               try_semaphore(repairer, earliest);
    return crosses && try_link(repairer, earliest);
}

void repair_order(Repairer *repairer) {
    const Violation *violation = &repairer->violation;
    uint8_t producer = violation->other_timeline;
    Api api = repairer_api(repairer, producer);
    size_t earliest = earliest_place(repairer->program, violation->anchor, violation->step);
    if (producer == violation->timeline) {
        repair_queue(repairer, earliest);
        return;
    }
    if (try_bridge(repairer, earliest))
        return;
    /* On such a queue a later signal need not cover the producer, and could take another's list. */
    bool out_of_order = queue_is_out_of_order(repairer->program, producer);
    const Step *existing = out_of_order ? NULL : find_signal(repairer, earliest);
    Step signal = {.action = repairer_choose(repairer, api, VERB_SIGNAL, SYNC_NONE, 0),
                   .timeline = producer};
    /* If the producer ran in an earlier round, the first round may have no command to name. */
    if (action_has(signal.action, TRAIT_NO_COMMAND) &&
        (violation->anchor >= violation->step ||
         (out_of_order && (!violation->has_event || earliest != violation->anchor + 1))))
        signal.action = action_find(api, VERB_SIGNAL);
    if (existing && random_one_in(&repairer->random, 2)) {
        signal = *existing;
        add_wait(repairer, violation->step, &signal);
    } else if (random_one_in(&repairer->random, 4) ||
               !repairer_new_sync(repairer, actions[signal.action].sync, &signal.sync)) {
        repairer_add(repairer, violation->step,
                     (Step){.action = repairer_choose(repairer, api, VERB_FINISH, SYNC_NONE, 0),
                            .timeline = producer});
    } else {
        add_wait(repairer, violation->step, &signal);
        repairer_add(repairer, out_of_order ? earliest : choose_place(repairer, earliest), signal);
    }
}

void repair_flush(Repairer *repairer) {
    const Violation *violation = &repairer->violation;
    uint8_t signaller = repairer->program->steps[violation->other].timeline;
    repairer_add(repairer,
                 choose_place(repairer,
                              earliest_place(repairer->program, violation->other, violation->step)),
                 (Step){.action = action_find(repairer_api(repairer, signaller), VERB_FLUSH),
                        .timeline = signaller});
}
