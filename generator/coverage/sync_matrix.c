#include "generator/coverage/sync_matrix.h"

#include "base/memory.h"
#include "base/random.h"
#include "program/frames.h"

#include <stdio.h>
#include <stdlib.h>

const char *route_name(Route route) {
    static const char *const own[] = {"cl-cl", "cuda-cuda", "cl-cuda"};
    return route < BRIDGE_COUNT ? bridges[route].name : own[route - BRIDGE_COUNT];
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
    unsigned pair = 1U << from | 1U << to;
    switch (route) {
    case ROUTE_CL:
        return pair == 1U << API_CL;
    case ROUTE_CUDA:
        return pair == 1U << API_CUDA;
    case ROUTE_CL_CUDA:
        return pair == (1U << API_CL | 1U << API_CUDA);
    case BRIDGE_CL_HOST:
        return from != to && !(pair >> API_CUDA & 1U);
    case BRIDGE_EGL_STREAM:
        return (pair & ~(1U << API_GL)) == 1U << API_CUDA;
    case BRIDGE_DMA_BUF:
        return (pair & ~(1U << API_HOST)) == 1U << API_GL;
    case BRIDGE_OPAQUE_FD:
        return (pair & ~(1U << API_HOST)) == 1U << API_GL ||
               (from != to && !(pair >> API_HOST & 1U));
    default:
        return pair == (1U << API_GL | 1U << bridges[route].guest);
    }
}

/* Whether the action can read, or write, an object of this kind that is on the route. */
static bool can_use(Action action, Route route, Kind kind, bool writes) {
    const ActionInfo *info = &actions[action];
    BridgeSet shared = route < BRIDGE_COUNT ? 1U << route : 0;
    if (!action_is_access(action) || (writes ? info->target : info->source) != kind ||
        shared & action_unmappable(action))
        return false;
    if (route == BRIDGE_EGL_STREAM && info->api == API_GL)
        return action == GL_SAMPLE_FRAME && !writes;
    return action == GL_SAMPLE_FRAME ? writes : !info->bridges || info->bridges & shared;
}

static bool can_conflict(Combination c, Kind kind) {
    if (c.route < BRIDGE_COUNT &&
        !(kind == KIND_BUFFER ? bridges[c.route].buffers : bridges[c.route].images))
        return false;
    bool first_writes = can_use(c.producer, c.route, kind, true);
    bool then_writes = can_use(c.consumer, c.route, kind, true);
    bool passes_data = first_writes && can_use(c.consumer, c.route, kind, false);
    bool overwrites = then_writes && can_use(c.producer, c.route, kind, false);
    if (c.route == BRIDGE_EGL_STREAM)
        return c.sync == CUDA_RETURN_FRAME ? overwrites : passes_data;
    return passes_data || overwrites || (first_writes && then_writes);
}

static Api signaller_of(SyncKind kind) {
    return kind == SYNC_CL_EVENT ? API_CL : kind == SYNC_CUDA_EVENT ? API_CUDA : API_GL;
}

static bool wait_orders(Combination c, Api from, Api to) {
    const ActionInfo *wait = &actions[c.sync];
    if (wait->sync == SYNC_SEMAPHORE)
        return wait->api == to &&
               (c.route == BRIDGE_OPAQUE_FD || c.route == ROUTE_CL || c.route == ROUTE_CUDA);
    if (signaller_of(wait->sync) != from)
        return false;
    if (wait->bridges)
        return wait->api == to && bridge_set_has(wait->bridges, c.route);
    return wait->api == to || action_has(c.sync, TRAIT_BLOCKS);
}

/* Whether the sync is one that itself puts the consumer's API after the producer's. */
static bool sync_orders(Combination c, Api from, Api to) {
    const ActionInfo *sync = &actions[c.sync];
    if (c.route == BRIDGE_EGL_STREAM)
        return sync->verb == VERB_ACQUIRE && sync->bridges == ONLY(EGL_STREAM) && sync->api == to;
    if (c.sync == NO_SYNC_CALL || from == API_HOST)
        return c.sync == NO_SYNC_CALL && (from == API_HOST || c.route == ROUTE_CUDA);
    /* Only a semaphore's list takes imported memory away from GL. */
    if (c.route == BRIDGE_OPAQUE_FD && from != to && to != API_HOST &&
        (from == API_GL || to == API_GL))
        return sync->verb == VERB_WAIT && sync->sync == SYNC_SEMAPHORE && sync->api == to;
    if (action_has(c.sync, TRAIT_IMPLICIT))
        return sync->api == (sync->verb == VERB_ACQUIRE ? to : from) &&
               (bridge_set_has(sync->bridges, c.route) || c.route == ROUTE_CL_CUDA);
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
} RecentPrograms;

static void note_sync(RecentPrograms *past, Action sync) {
    for (size_t i = 0; i < past->sync_count; i++)
        if (past->syncs[i] == sync)
            return;
    if (past->sync_count < MAX_SYNCS_BETWEEN)
        past->syncs[past->sync_count++] = sync;
}

static void note_edge(RecentPrograms *past, const Plan *plan, const Operation *operation,
                      uint32_t object) {
    uint32_t edge = operation_edge(operation, object);
    if (edge == NO_STEP)
        return;
    Action sync = plan->operations[edge].step.action;
    note_sync(past, action_is_access(sync) ? NO_SYNC_CALL : sync);
}

static Route route_between(const Program *program, const Object *object, const Step *producer,
                           const Step *consumer) {
    Api low = MIN(actions[producer->action].api, actions[consumer->action].api);
    Api high = MAX(actions[producer->action].api, actions[consumer->action].api);
    if (object_is_frame(object) && frame_side(program, producer->timeline, object) !=
                                       frame_side(program, consumer->timeline, object))
        return BRIDGE_EGL_STREAM;
    if (low == high && low != API_GL)
        return low == API_CL ? ROUTE_CL : ROUTE_CUDA;
    if (object->bridges & (ONLY(OPAQUE_FD) | ONLY(DMA_BUF)))
        return (Route)__builtin_ctz(object->bridges);
    if (low == API_CL)
        return ROUTE_CL_CUDA;
    return low == API_HOST  ? BRIDGE_CL_HOST
           : high == API_GL ? BRIDGE_GL_GL
                            : (Route)object_bridge_to(object, high);
}

static void count_use(Combinations *table, const Plan *plan, const Operation *operation,
                      uint32_t object, bool writes, RecentPrograms *past) {
    const Step *step = &operation->step;
    const Step *earlier = writes && past->read ? past->read : past->write;
    note_edge(past, plan, operation, object);
    if (earlier && earlier->timeline != step->timeline &&
        (writes || !(past->readers >> step->timeline & 1U))) {
        Combination combination = {
            route_between(plan->program, &plan->program->objects[object], earlier, step),
            earlier->action, .consumer = step->action};
        if (earlier->timeline == HOST_TIMELINE)
            note_sync(past, NO_SYNC_CALL);
        for (size_t i = 0; i < past->sync_count; i++) {
            combination.sync = past->syncs[i];
            if (combination_exists(combination))
                combinations_add(table, combination, 1);
        }
    }
    *past = writes ? (RecentPrograms){step}
                   : (RecentPrograms){past->write, step, past->readers | 1U << step->timeline};
}

/* Such a wait takes over what the signal listed, so no later step has it as its edge. */
static void note_semaphore(const Program *program, const Step *step, RecentPrograms *pasts) {
    bool waits = actions[step->action].verb == VERB_WAIT;
    for (RecentPrograms *past = pasts; past < pasts + program->object_count; past++) {
        if (!waits && step_lists(step, (uint32_t)(past - pasts))) {
            past->carrier = step;
        } else if (waits && past->carrier && past->carrier->sync == step->sync) {
            note_sync(past, step->action);
            past->carrier = NULL;
        }
    }
}

void combinations_add_plan(Combinations *table, const Plan *plan) {
    const Program *program = plan->program;
    RecentPrograms *pasts = memory_zeroed(program->object_count, sizeof *pasts);
    for (size_t i = 0; i < plan->count; i++) {
        const Operation *operation = &plan->operations[i];
        const Step *step = &operation->step;
        if (actions[step->action].sync == SYNC_SEMAPHORE)
            note_semaphore(program, step, pasts);
        /* Without a list, it takes one object or the planes of one frame. */
        size_t end = step->listed_count
                         ? program->object_count
                         : MIN(step->target.object + MAX_PLANES, program->object_count);
        for (uint32_t object = step->listed_count ? 0 : step->target.object;
             step_can_hand_over(step) && object < end; object++) {
            if (step_hands_over(program, step, object)) {
                note_edge(&pasts[object], plan, operation, object);
                note_sync(&pasts[object], step->action);
            }
        }
        if (!action_is_access(step->action) || operation->witness)
            continue;
        bool in_place = step_has_target(step) && step->source.object == step->target.object;
        if (step_has_source(step) && !in_place)
            count_use(table, plan, operation, step->source.object, false,
                      &pasts[step->source.object]);
        if (step_has_target(step))
            count_use(table, plan, operation, step->target.object, true,
                      &pasts[step->target.object]);
    }
    free(pasts);
}
