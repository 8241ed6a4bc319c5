#include "generator/coverage/features.h"

#include "base/memory.h"
#include "base/random.h"
#include "program/queues.h"
#include "program/surface.h"

#include <stdlib.h>

typedef enum {
    FAMILY_FORMAT,
    FAMILY_GEOMETRY,
    FAMILY_ALIGNMENT,
    FAMILY_PAIR,
    FAMILY_ORDER,
    FAMILY_CHAIN,
    FAMILY_HANDOFF,
    FAMILY_PRODUCER_WAY,
    FAMILY_WAY_CONSUMER,
    FAMILY_WAY_PRESSURE,
    FAMILY_HANDOFF_FORMAT,
    FAMILY_OUTCOME,
    FAMILY_WAY_THREADS,
    FAMILY_WAY_QUEUES,
    FAMILY_DEPTH,
    FAMILY_PING_PONG,
    FAMILY_SURFACE,
    FAMILY_BREACH,
    FAMILY_EXCESS,
    FAMILY_CHURN,
    FAMILY_CONCURRENT,
    FAMILY_SETUP,
} Family;

/* What has happened to an object since it was last accessed, and how its contents came about. */
typedef struct {
    Action last, before_last;
    uint8_t last_timeline, last_thread;
    bool accessed, last_wrote, last_stalled;
    uint64_t waits;               /* a hash of the ways of ordering used since then */
    Action writer, writer_before; /* the last write, and the one whose data that carried on */
    uint32_t readers;             /* the timelines that have had those contents */
    uint32_t depth;               /* accesses in a row by its last timeline */
    uint32_t handoffs;
} History;

/* With `hits` it makes a forecast, and has no plan and no counters. */
typedef struct Forecast {
    const Program *program;
    const Plan *plan;
    uint8_t *counters;
    const uint8_t *hits;
    uint32_t worth;
    History *objects;
    uint32_t stalled; /* timelines whose next access is behind a stall */
    size_t handoffs;
} Collector;

/* The worth of a feature that has never run. Worth falls with the square of the runs, so that one
 * new feature outweighs several rare ones. */
enum { FULL_WORTH = 1 << 16 };

static void credit(Collector *collector, Family family, uint64_t a, uint64_t b, uint64_t c) {
    size_t feature = random_mix(random_mix(family | a << 8, b), c) % FEATURE_COUNT;
    if (collector->hits)
        collector->worth +=
            FULL_WORTH / ((collector->hits[feature] + 1U) * (collector->hits[feature] + 1U));
    else if (collector->counters)
        collector->counters[feature] = 1;
}

static unsigned size_class(size_t size) {
    return (63U - (unsigned)__builtin_clzll(size)) / 3;
}

static unsigned alignment_class(size_t offset) {
    return offset % 4 ? 0 : offset % 16 ? 1 : 2;
}

/* One number for all that decides which of the driver's paths shares the object. */
static uint64_t sharing_of(const Program *program, const Object *object) {
    const FrameStream *stream = &program->streams[object->stream];
    uint64_t variant =
        object->egl_image | object->mapped << 1 | object->access << 2 | program->profile << 4;
    /* From bit 5 on, a bit for each optional importer, or else the kind of stream. */
    variant |= (object_apis(object) & bridge_set_optional_importers(object->bridges)) << 3;
    if (object_is(object, SHARING_FRAMES))
        variant |= stream->pitched << 5 | (stream->fifo > 0) << 6 | object->plane << 7;
    return variant << BRIDGE_COUNT | object->bridges;
}

/* Each operand by itself: their pairs would outnumber the hand-offs, and crowd them out. */
static void credit_surface(Collector *collector, const Step *step, bool target) {
    const Program *program = collector->program;
    Region region = target ? step->target : step->source;
    const Object *object = &program->objects[region.object];
    const View *view = region_view(program, region);
    Region part = view ? view->of : region;
    const Layout *layout = &object->layout;
    uint64_t way = layout->shape | (view ? view->kind + 1U : 0) << 4U | (part.level > 0) << 7U |
                   (part.layer > 0) << 8U | (region.pitch > 0) << 9U | layout->is_mutable << 10U |
                   (layout->offset > 0) << 11U | layout->exact_fit << 12U | object->flag << 13U |
                   (object_is_shaped(object) && object_is_wrapped(object)) << 17U |
                   (region.more_layers > 0) << 18U;
    if (way)
        credit(collector, FAMILY_SURFACE, step->action, way,
               (unsigned)timeline_has_sibling(program, step->timeline, object) << 1U | target);
}

static void credit_shape(Collector *collector, const Step *step) {
    const Program *program = collector->program;
    Region region = step_subject(step);
    Region all = region_all(program, region);
    Region texels = actions[step->action].source == KIND_IMAGE ? step->source : region;
    Surface image = region_surface(program, texels);
    bool two = step_has_source(step) && step_has_target(step);
    unsigned edges = (region.x == 0) | (region.x + region.width == all.width) << 1 |
                     (region.height == all.height) << 2;
    credit(collector, FAMILY_FORMAT, step->action,
           image.kind == KIND_IMAGE
               ? image.format
               : FORMAT_COUNT + (step->element | step->number << 4U | step->vector_log2 << 6U),
           sharing_of(program, &program->objects[texels.object]));
    if (step_has_target(step) && program->objects[step->target.object].setup)
        credit(collector, FAMILY_SETUP, step->action, 0,
               __builtin_ctz(program->objects[step->target.object].setup));
    if (step->excess)
        credit(collector, FAMILY_EXCESS, step->action, image.format, step->excess);
    if (step_has_source(step))
        credit_surface(collector, step, false);
    if (step_has_target(step))
        credit_surface(collector, step, true);
    credit(collector, FAMILY_GEOMETRY, step->action, edges,
           size_class(region_size(program, region)));
    credit(collector, FAMILY_ALIGNMENT, step->action,
           alignment_class(step->source.x) * 9 + alignment_class(step->target.x) * 3 +
               alignment_class(region.width),
           (two && step->source.object == step->target.object) || step->literal_size);
}

/* The last two syncs are enough to tell ways apart, and keep their number bounded. */
static void note_way(Collector *collector, uint32_t object, Action way) {
    uint64_t *waits = &collector->objects[object].waits;
    *waits = (*waits << 8 | way) & 0xffff;
}

static void note_edge(Collector *collector, const Operation *operation, uint32_t object) {
    uint32_t wait = operation_edge(operation, object);
    if (wait == NO_STEP)
        return;
    /* An access stands for the order between the legacy and a blocking stream: all are one way. */
    Action way = collector->plan->operations[wait].step.action;
    note_way(collector, object, action_is_access(way) ? CUDA_LAUNCH_BUFFER : way);
}

static void note_transfer(Collector *collector, const Operation *operation) {
    const Step *step = &operation->step;
    for (uint32_t i = 0; i < collector->program->object_count; i++) {
        if (!step_hands_over(collector->program, step, i))
            continue;
        if (action_orders_uses(step->action))
            note_way(collector, i, step->action);
        note_edge(collector, operation, i);
    }
}

/* 0 below `least`, and one more for each fourfold from there, up to 3. */
static unsigned count_class(uint32_t count, uint32_t least) {
    return (count >= least) + (count >= 4 * least) + (count >= 16 * least);
}

/* Each of these features has few values, or the corpus would fill with slow programs. */
static void credit_queues(Collector *collector, const Step *step, uint32_t index, unsigned hazard) {
    const Program *program = collector->program;
    const History *history = &collector->objects[index];
    const Timeline *from = &program->timelines[history->last_timeline];
    QueueKind to = program->timelines[step->timeline].kind;
    uint64_t kinds = from->kind << 4 | to << 1 | (history->last_timeline == step->timeline);
    BridgeSet shared = program->objects[index].bridges;
    if (from->kind || to)
        credit(collector, FAMILY_WAY_QUEUES, (uint64_t)shared << 8 | kinds, history->waits & 0xff,
               hazard);
    if (history->last_timeline == step->timeline)
        return;
    credit(collector, FAMILY_DEPTH, shared, from->api << 3 | from->kind,
           count_class(history->depth, 16));
    credit(collector, FAMILY_PING_PONG, shared, from->api, count_class(history->handoffs, 4));
}

static void credit_handoff(Collector *collector, const Step *step, uint32_t index, bool writes) {
    const Program *program = collector->program;
    const Object *object = &program->objects[index];
    const History *history = &collector->objects[index];
    unsigned hazard = (unsigned)history->last_wrote << 1 | writes;
    uint64_t bridge = sharing_of(program, object);
    credit(collector, FAMILY_HANDOFF, bridge << 2 | hazard, history->last, step->action);
    if (object->kind == KIND_IMAGE)
        credit(collector, FAMILY_HANDOFF_FORMAT, bridge, object->format, hazard);
    if (!collector->plan)
        return;
    credit(collector, FAMILY_PRODUCER_WAY, bridge, history->last, history->waits & 0xff);
    credit(collector, FAMILY_WAY_CONSUMER, bridge, history->waits & 0xff, step->action);
    credit(collector, FAMILY_WAY_PRESSURE, bridge << 2 | hazard, history->waits,
           (unsigned)history->last_stalled << 2 | program->check);
    credit_queues(collector, step, index, hazard);
    if (history->last_thread != step->thread)
        credit(collector, FAMILY_WAY_THREADS, bridge, history->waits & 0xff, hazard);
}

static void credit_use(Collector *collector, const Operation *operation, uint32_t object,
                       bool writes) {
    const Step *step = &operation->step;
    History *history = &collector->objects[object];
    note_edge(collector, operation, object);
    bool conflicts = history->accessed && (writes || history->last_wrote);
    bool passes = history->last_timeline != step->timeline;
    /* Another timeline's use of another part hands nothing over. */
    bool is_beside = operation->is_concurrent && operation_edge(operation, object) == NO_STEP;
    if (operation->is_concurrent)
        credit(collector, FAMILY_CONCURRENT,
               sharing_of(collector->program, &collector->program->objects[object]) << 1 | writes,
               history->last, step->action);
    conflicts &= !is_beside;
    if (conflicts && !passes && collector->plan &&
        queue_is_out_of_order(collector->program, step->timeline))
        credit_queues(collector, step, object, (unsigned)history->last_wrote << 1 | writes);
    if (conflicts && passes)
        credit_handoff(collector, step, object, writes);
    else if (history->accessed)
        credit(collector, FAMILY_PAIR, history->last, step->action,
               (unsigned)history->last_wrote << 1 | writes);
    /* A step that reads and writes one object has one place in its order of calls. */
    bool again = writes && step_has_source(step) && step->source.object == object;
    if (history->before_last && !again)
        credit(collector, FAMILY_ORDER, history->before_last, history->last, step->action);
    if (!again)
        history->before_last = history->last;
    if (!writes && history->readers && !is_beside) {
        credit(collector, FAMILY_CHAIN, history->writer_before, history->writer, step->action);
        collector->handoffs += !(history->readers >> step->timeline & 1U);
        history->readers |= 1U << step->timeline;
    }
    history->depth = (passes ? 0 : history->depth) + !again;
    history->handoffs += conflicts && passes;
    history->accessed = true;
    history->last = step->action;
    history->last_timeline = step->timeline;
    history->last_thread = step->thread;
    history->last_wrote = writes;
    history->last_stalled = collector->stalled >> step->timeline & 1U;
    history->waits = 0;
}

static void credit_access(Collector *collector, const Operation *operation) {
    const Step *step = &operation->step;
    bool reads = step_has_source(step);
    Action before = reads ? collector->objects[step->source.object].writer : ACTION_REPEAT;
    credit_shape(collector, step);
    if (reads)
        credit_use(collector, operation, step->source.object, false);
    if (step_has_target(step)) {
        History *history = &collector->objects[step->target.object];
        credit_use(collector, operation, step->target.object, true);
        history->writer_before = before;
        history->writer = step->action;
        history->readers = 1U << step->timeline;
    }
    collector->stalled &= ~(1U << step->timeline);
}

size_t features_collect(const Plan *plan, uint8_t *counters) {
    Collector collector = {.program = plan->program,
                           .plan = plan,
                           .objects = memory_zeroed(plan->program->object_count, sizeof(History))};
    collector.counters = counters;
    for (size_t i = 0; i < plan->count; i++) {
        const Operation *operation = &plan->operations[i];
        const Step *step = &operation->step;
        if (step->breach)
            credit(&collector, FAMILY_BREACH, step->action, step->breach, 0);
        if (step->churn || operation->joined)
            credit(&collector, FAMILY_CHURN, step->action, step->churn, MIN(operation->joined, 2));
        if (action_is_access(step->action) && !operation->witness)
            credit_access(&collector, operation);
        else if (step_can_hand_over(step))
            note_transfer(&collector, operation);
        else if (actions[step->action].verb == VERB_STALL)
            collector.stalled |= 1U << step->timeline;
    }
    free(collector.objects);
    return collector.handoffs;
}

uint32_t features_outcome(const char *signature) {
    uint64_t hash = FAMILY_OUTCOME;
    for (; *signature; signature++)
        hash = random_mix(hash, (uint8_t)*signature);
    return hash % FEATURE_COUNT;
}

Forecast *forecast_new(const Program *program, const uint8_t *hits) {
    Forecast forecast = {.program = program,
                         .hits = hits,
                         .objects = memory_zeroed(program->object_count, sizeof(History))};
    return memory_copy(&forecast, sizeof forecast);
}

void forecast_free(Forecast *forecast) {
    free(forecast->objects);
    free(forecast);
}

void forecast_take(Forecast *forecast, const Step *access) {
    credit_access(forecast, &(Operation){*access, .source_edge = NO_STEP, .target_edge = NO_STEP});
}

uint32_t forecast_worth(Forecast *forecast, const Step *access) {
    History source = forecast->objects[access->source.object];
    History target = forecast->objects[access->target.object];
    forecast->worth = 0;
    forecast_take(forecast, access);
    forecast->objects[access->source.object] = source;
    forecast->objects[access->target.object] = target;
    return forecast->worth;
}
