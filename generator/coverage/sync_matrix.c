#include "generator/coverage/sync_matrix.h"

#include "base/memory.h"
#include "base/random.h"
#include "program/frames.h"

#include <stdio.h>
#include <stdlib.h>

/* The routes that are no bridge, in the order of their enumerators. */
static const struct {
    const char *name;
    ApiSet ends;
} own_routes[] = {
    {"cl-cl", 1U << API_CL},
    {"cuda-cuda", 1U << API_CUDA},
    {"cl-cuda", 1U << API_CL | 1U << API_CUDA},
};
_Static_assert(BRIDGE_COUNT + COUNT_OF(own_routes) == ROUTE_COUNT, "each route needs a row");

const char *route_name(Route route) {
    return route < BRIDGE_COUNT ? bridges[route].name : own_routes[route - BRIDGE_COUNT].name;
}

PartName combination_part_name(Action action) {
    const ActionInfo *info = &actions[action];
    Kind kind = info->target ? info->target : info->source;
    PartName name = {"no call (implicit order)"};
    if (action != NO_SYNC_CALL)
        snprintf(name.text, sizeof name.text, "%s (%s %s%s%s%s)", info->call, apis[info->api].name,
                 verb_names[info->verb], info->via ? " " : "", info->via ? info->via : "",
                 info->sync == SYNC_NATIVE_FENCE ? " native-fence"
                 : !action_is_access(action)     ? ""
                 : kind == KIND_BUFFER           ? " buffer"
                                                 : " image");
    return name;
}

static bool route_joins(Route route, Api from, Api to) {
    ApiSet ends = 1U << from | 1U << to;
    if (route >= BRIDGE_COUNT)
        return ends == own_routes[route - BRIDGE_COUNT].ends;
    const BridgeInfo *bridge = &bridges[route];
    ApiSet needed = bridge_set_apis(1U << route);
    if (from == to)
        return from == bridge->importer &&
               (bridge->exporter == from || bridge->exporter == API_HOST);
    if (ends >> API_HOST & 1U)
        return bridge_is(route, SHARING_HOST | SHARING_IMPORTED) && ends & needed;
    return !(ends & ~(needed | bridge->optional_importers));
}

/* Whether the action can read, or write, an object of this kind that is on the route. */
static bool can_use(Action action, Route route, Kind kind, bool writes) {
    const ActionInfo *info = &actions[action];
    BridgeSet shared = route < BRIDGE_COUNT ? 1U << route : 0;
    if (!action_is_access(action) || (writes ? info->target : info->source) != kind ||
        shared & action_unmappable(action))
        return false;
    if (bridge_is(route, SHARING_FRAMES) && !apis[info->api].compute)
        return action_is_for(action, SHARING_FRAMES) && !writes;
    return action_is_for(action, SHARING_FRAMES) ? writes
                                                 : !info->bridges || info->bridges & shared;
}

static bool can_conflict(Combination c, Kind kind) {
    if (c.route < BRIDGE_COUNT &&
        !(kind == KIND_BUFFER ? bridges[c.route].buffers : bridges[c.route].images))
        return false;
    bool first_writes = can_use(c.producer, c.route, kind, true);
    bool then_writes = can_use(c.consumer, c.route, kind, true);
    bool passes_data = first_writes && can_use(c.consumer, c.route, kind, false);
    bool overwrites = then_writes && can_use(c.producer, c.route, kind, false);
    if (bridge_is(c.route, SHARING_FRAMES))
        return action_has(c.sync, TRAIT_PRODUCER) ? overwrites : passes_data;
    return passes_data || overwrites || (first_writes && then_writes);
}

static bool wait_orders(Combination c, Api from, Api to) {
    const ActionInfo *wait = &actions[c.sync];
    if (wait->sync == SYNC_SEMAPHORE)
        return wait->api == to &&
               (bridge_is(c.route, SHARING_SEMAPHORES) || (c.route >= BRIDGE_COUNT && from == to));
    if (sync_info[wait->sync].signaller != from)
        return false;
    if (wait->bridges)
        return wait->api == to && bridge_set_has(wait->bridges, c.route);
    return wait->api == to || action_has(c.sync, TRAIT_BLOCKS);
}

/* Whether the sync is one that itself puts the consumer's API after the producer's. */
static bool sync_orders(Combination c, Api from, Api to) {
    const ActionInfo *sync = &actions[c.sync];
    if (bridge_is(c.route, SHARING_FRAMES))
        return sync->verb == VERB_ACQUIRE && action_is_for(c.sync, SHARING_FRAMES) &&
               sync->api == to;
    if (c.sync == NO_SYNC_CALL || from == API_HOST)
        return c.sync == NO_SYNC_CALL &&
               (from == API_HOST || (from == to && apis[from].has_stream_kinds));
    /* Only a semaphore's list takes imported memory away from GL. */
    if (bridge_is(c.route, SHARING_SEMAPHORES) && from != to && to != API_HOST &&
        (apis[from].import == IMPORT_LISTED || apis[to].import == IMPORT_LISTED))
        return sync->verb == VERB_WAIT && sync->sync == SYNC_SEMAPHORE && sync->api == to;
    if (action_has(c.sync, TRAIT_IMPLICIT))
        return sync->api == (sync->verb == VERB_ACQUIRE ? to : from) &&
               (bridge_set_has(sync->bridges, c.route) || (c.route >= BRIDGE_COUNT && from != to));
    return sync->verb == VERB_WAIT ? wait_orders(c, from, to)
                                   : sync->verb == VERB_FINISH && sync->api == from;
}

bool combination_exists(Combination combination) {
    Api from = actions[combination.producer].api;
    Api to = actions[combination.consumer].api;
    return route_joins(combination.route, from, to) && sync_orders(combination, from, to) &&
           (can_conflict(combination, KIND_BUFFER) || can_conflict(combination, KIND_IMAGE));
}

/* Never 0, since a producer is an access. */
static uint32_t key_of(Combination c) {
    return (uint32_t)c.route << 24 | c.producer << 16 | c.sync << 8 | c.consumer;
}

/* The key's slot, or the empty one where it belongs. The table is far from full unless a faulty
 * driver has written over it, and then any slot will do. */
static size_t find_slot(const Combinations *table, uint32_t key) {
    enum { MOST_PROBES = 256 };
    size_t slot = random_mix(0, key) % COMBINATION_SLOTS;
    for (int i = 0; i < MOST_PROBES && table->keys[slot] && table->keys[slot] != key; i++)
        slot = (slot + 1) % COMBINATION_SLOTS;
    return slot;
}

void combinations_add(Combinations *table, Combination combination, uint64_t count) {
    uint32_t key = key_of(combination);
    size_t slot = find_slot(table, key);
    atomic_store_explicit(&table->keys[slot], key, memory_order_relaxed);
    atomic_store_explicit(&table->counts[slot], table->counts[slot] + count, memory_order_relaxed);
}

uint64_t combinations_count(const Combinations *table, Combination combination) {
    return table->counts[find_slot(table, key_of(combination))];
}

uint64_t combinations_at(const Combinations *table, size_t slot, Combination *combination) {
    uint32_t key = table->keys[slot];
    *combination =
        (Combination){key >> 24, (uint8_t)(key >> 16), (uint8_t)(key >> 8), (uint8_t)key};
    bool sound = key && combination->route < ROUTE_COUNT && combination->producer < ACTION_COUNT &&
                 combination->sync < ACTION_COUNT && combination->consumer < ACTION_COUNT;
    return sound ? table->counts[slot] : 0;
}

enum { MAX_SYNCS_BETWEEN = 6 };

/* What has happened to one object. */
typedef struct {
    const Step *write, *read;        /* the last, and the last since that */
    uint32_t readers;                /* timelines, since the write */
    Action syncs[MAX_SYNCS_BETWEEN]; /* that it has relied on since it was last accessed */
    size_t sync_count;
    const Step *carrier; /* the signal that listed it, until something waits for that */
} ObjectHistory;

static void note_sync(ObjectHistory *history, Action sync) {
    for (size_t i = 0; i < history->sync_count; i++)
        if (history->syncs[i] == sync)
            return;
    if (history->sync_count < MAX_SYNCS_BETWEEN)
        history->syncs[history->sync_count++] = sync;
}

static void note_edge(ObjectHistory *history, const Plan *plan, const Operation *operation,
                      uint32_t object) {
    uint32_t edge = operation_edge(operation, object);
    if (edge == NO_STEP)
        return;
    Action sync = plan->operations[edge].step.action;
    note_sync(history, action_is_access(sync) ? NO_SYNC_CALL : sync);
}

static Route route_between(const Program *program, const Object *object, const Step *producer,
                           const Step *consumer) {
    Api from = actions[producer->action].api;
    Api to = actions[consumer->action].api;
    if (object_is_frame(object) && frame_side(program, producer->timeline, object) !=
                                       frame_side(program, consumer->timeline, object))
        return (Route)__builtin_ctz(object->bridges);
    /* One of the object's own bridges, or else any route that joins the two APIs. */
    for (Route route = 0; route < BRIDGE_COUNT && !(from == to && apis[from].compute); route++)
        if (object_has(object, route) && route_joins(route, from, to))
            return route;
    Route route = apis[from].compute ? BRIDGE_COUNT : 0;
    while (route < ROUTE_COUNT - 1 && !route_joins(route, from, to))
        route++;
    return route;
}

static void count_use(Combinations *table, const Plan *plan, const Operation *operation,
                      uint32_t object, bool writes, ObjectHistory *history) {
    const Step *step = &operation->step;
    const Step *earlier = writes && history->read ? history->read : history->write;
    note_edge(history, plan, operation, object);
    if (earlier && earlier->timeline != step->timeline &&
        (writes || !(history->readers >> step->timeline & 1U))) {
        Combination combination = {
            route_between(plan->program, &plan->program->objects[object], earlier, step),
            earlier->action, .consumer = step->action};
        if (earlier->timeline == HOST_TIMELINE)
            note_sync(history, NO_SYNC_CALL);
        for (size_t i = 0; i < history->sync_count; i++) {
            combination.sync = history->syncs[i];
            if (combination_exists(combination))
                combinations_add(table, combination, 1);
        }
    }
    *history = writes
                   ? (ObjectHistory){step}
                   : (ObjectHistory){history->write, step, history->readers | 1U << step->timeline};
}

/* Such a wait takes over what the signal listed, so no later step has it as its edge. */
static void note_semaphore(const Program *program, const Step *step, ObjectHistory *histories) {
    bool waits = actions[step->action].verb == VERB_WAIT;
    for (ObjectHistory *history = histories; history < histories + program->object_count;
         history++) {
        if (!waits && step_lists(step, (uint32_t)(history - histories))) {
            history->carrier = step;
        } else if (waits && history->carrier && history->carrier->sync == step->sync) {
            note_sync(history, step->action);
            history->carrier = NULL;
        }
    }
}

void combinations_add_plan(Combinations *table, const Plan *plan) {
    const Program *program = plan->program;
    ObjectHistory *histories = memory_zeroed(program->object_count, sizeof *histories);
    for (size_t i = 0; i < plan->count; i++) {
        const Operation *operation = &plan->operations[i];
        const Step *step = &operation->step;
        if (actions[step->action].sync == SYNC_SEMAPHORE)
            note_semaphore(program, step, histories);
        /* Without a list, it takes one object or the planes of one frame. */
        size_t end = step->listed_count
                         ? program->object_count
                         : MIN(step->target.object + MAX_PLANES, program->object_count);
        for (uint32_t object = step->listed_count ? 0 : step->target.object;
             step_can_hand_over(step) && object < end; object++) {
            if (step_hands_over(program, step, object)) {
                note_edge(&histories[object], plan, operation, object);
                note_sync(&histories[object], step->action);
            }
        }
        if (!action_is_access(step->action) || operation->witness)
            continue;
        bool in_place = step_has_target(step) && step->source.object == step->target.object;
        if (step_has_source(step) && !in_place)
            count_use(table, plan, operation, step->source.object, false,
                      &histories[step->source.object]);
        if (step_has_target(step))
            count_use(table, plan, operation, step->target.object, true,
                      &histories[step->target.object]);
    }
    free(histories);
}
