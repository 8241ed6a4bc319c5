#include "oracle/checker.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

/* A moment on a timeline. Tick 0 is the set-up, which precedes everything. */
typedef struct {
    uint32_t tick, step, anchor;
    uint8_t timeline;
    Api api; /* of the step, which for a release is not the timeline's */
    Verb verb;
    bool handed_over; /* a map has taken over the duty to order it */
} Stamp;

typedef struct {
    uint32_t seen[MAX_TIMELINES];   /* the last tick of each timeline that happens before */
    uint32_t taught[MAX_TIMELINES]; /* the wait that brought each of those */
} Clock;

typedef struct {
    Clock clock;
    Clock listed; /* events in the wait list of the next command */
    bool has_list;
    uint32_t flushed;
    uint32_t barriers[USE_COUNT]; /* the tick of the last barrier for each use */
} TimelineState;

typedef struct {
    Api owner;
    uint32_t transfer; /* the step that made it so */
    Stamp write;
    Stamp shader_write; /* one that no full barrier has followed yet */
    Stamp bare_release; /* an implicit release with no GL command on the object since */
    Stamp *accesses;    /* the last one on each timeline */
    uint32_t bound;     /* the GL timelines that have bound it since another one wrote it */
} ObjectState;

typedef struct {
    Stamp signal;
    uint32_t seen[MAX_TIMELINES];
} SyncState;

struct Checker {
    const Program *program;
    TimelineState *timelines;
    ObjectState *objects;
    Stamp *accesses;
    SyncState *syncs;
    RuleSet relied;
    uint32_t edges[2];

    /* The step in hand. */
    const Step *step;
    uint32_t position, object;
    Violation *violation;
};

Checker *checker_new(const Program *program) {
    Checker *checker = memory_zeroed(1, sizeof *checker);
    checker->program = program;
    checker->timelines = memory_zeroed(program->timeline_count, sizeof(TimelineState));
    checker->objects = memory_zeroed(program->object_count, sizeof(ObjectState));
    checker->syncs = memory_zeroed(program->sync_count, sizeof(SyncState));
    checker->accesses =
        memory_zeroed(program->object_count * program->timeline_count, sizeof(Stamp));
    for (size_t i = 0; i < program->object_count; i++) {
        const Object *object = &program->objects[i];
        Api origin = object_origin(object);
        checker->objects[i] = (ObjectState){
            .owner = origin,
            .transfer = NO_STEP,
            .write = {.step = NO_STEP, .api = origin},
            .accesses = checker->accesses + i * program->timeline_count,
            .bound = 1U << object->home[origin],
        };
    }
    return checker;
}

void checker_free(Checker *checker) {
    free(checker->timelines);
    free(checker->objects);
    free(checker->accesses);
    free(checker->syncs);
    free(checker);
}

uint32_t checker_edge(const Checker *checker, bool target) {
    return checker->edges[target];
}

uint32_t checker_commands(const Checker *checker, uint8_t timeline) {
    return checker->timelines[timeline].clock.seen[timeline];
}

uint32_t checker_commands_before(const Checker *checker, uint8_t timeline, uint8_t later) {
    const TimelineState *state = &checker->timelines[later];
    uint32_t waited = MAX(state->clock.seen[timeline], state->listed.seen[timeline]);
    return MAX(waited, checker->timelines[HOST_TIMELINE].clock.seen[timeline]);
}

RuleSet checker_rules(const Checker *checker) {
    return checker->relied;
}

/* Notes that the program depends on a rule, and refuses the step unless the rule holds. */
static bool require(Checker *checker, bool holds, Rule rule, Need need, uint32_t other,
                    const char *why) {
    checker->relied |= (RuleSet)1 << rule;
    if (!holds)
        *checker->violation = (Violation){.need = need,
                                          .rule = rule,
                                          .why = why,
                                          .step = checker->position,
                                          .other = other,
                                          .anchor = other,
                                          .object = checker->object,
                                          .timeline = checker->step->timeline};
    return holds;
}

static void join(const Checker *checker, Clock *clock, const Clock *other) {
    for (size_t i = 0; i < checker->program->timeline_count; i++) {
        if (other->seen[i] > clock->seen[i]) {
            clock->seen[i] = other->seen[i];
            clock->taught[i] = other->taught[i];
        }
    }
}

/* The step in hand is a wait that puts `seen` before whatever follows `clock`. */
static void learn(const Checker *checker, Clock *clock, const uint32_t *seen) {
    for (size_t i = 0; i < checker->program->timeline_count; i++) {
        if (seen[i] > clock->seen[i]) {
            clock->seen[i] = seen[i];
            clock->taught[i] = checker->position;
        }
    }
}

/* A command follows all that the host had waited for when it issued it. */
static void begin_command(Checker *checker, uint8_t timeline) {
    TimelineState *state = &checker->timelines[timeline];
    join(checker, &state->clock, &checker->timelines[HOST_TIMELINE].clock);
    if (state->has_list)
        join(checker, &state->clock, &state->listed);
    state->has_list = false;
    state->clock.seen[timeline]++;
}

static Stamp stamp_now(const Checker *checker, uint8_t timeline) {
    const ActionInfo *info = &actions[checker->step->action];
    return (Stamp){checker->timelines[timeline].clock.seen[timeline],
                   checker->position,
                   checker->position,
                   timeline,
                   info->api,
                   info->verb};
}

/* The rule that says how the step in hand can be ordered after an earlier one. */
static Rule ordering_rule(const Checker *checker, Stamp earlier) {
    const ActionInfo *later = &actions[checker->step->action];
    if (earlier.api == API_CUDA && later->api == API_CUDA) {
        if (later->verb == VERB_RELEASE || earlier.verb == VERB_RELEASE)
            return RULE_CUGL_5;
        return earlier.verb == VERB_ACQUIRE ? RULE_CUGL_3 : RULE_CU_3;
    }
    if (earlier.api == API_CUDA || later->api == API_CUDA)
        return RULE_CUGL_4;
    if (earlier.api == API_CL)
        return later->api == API_CL ? RULE_CL_2 : RULE_CL_4;
    if (earlier.api == API_HOST || (later->api == API_HOST && later->verb == VERB_FILL))
        return RULE_GL_12;
    if (later->api != API_GL)
        return RULE_GL_13;
    return checker->program->objects[checker->object].egl_image ? RULE_IMG_4 : RULE_GL_8;
}

static bool require_order(Checker *checker, uint8_t timeline, Stamp earlier, uint32_t *edge) {
    if (!earlier.tick || earlier.handed_over || earlier.timeline == timeline)
        return true;
    const Clock *clock = &checker->timelines[timeline].clock;
    if (!require(checker, clock->seen[earlier.timeline] >= earlier.tick,
                 ordering_rule(checker, earlier), NEED_ORDER, earlier.step,
                 "races with an earlier one: nothing orders it after that step")) {
        checker->violation->timeline = timeline;
        checker->violation->other_timeline = earlier.timeline;
        checker->violation->anchor = earlier.anchor;
        return false;
    }
    uint32_t wait = clock->taught[earlier.timeline];
    if (earlier.timeline != HOST_TIMELINE && (*edge == NO_STEP || wait > *edge))
        *edge = wait;
    return true;
}

/* Requires everything that conflicts with this use of the object to precede it on `timeline`. */
static bool require_conflicts_ordered(Checker *checker, uint8_t timeline, bool target,
                                      bool writes) {
    const ObjectState *state = &checker->objects[checker->object];
    const Stamp *shader = &state->shader_write;
    if (shader->tick && shader->timeline != checker->step->timeline)
        return require(checker, false, RULE_GL_5, NEED_PUBLISH, shader->step,
                       "takes over a shader's write that no full barrier has followed");
    if (state->write.anchor != state->write.step && state->write.tick &&
        state->write.timeline != checker->step->timeline)
        checker->relied |= (RuleSet)1 << RULE_GL_5;
    if (!require_order(checker, timeline, state->write, &checker->edges[target]))
        return false;
    for (size_t i = 0; writes && i < checker->program->timeline_count; i++)
        if (!require_order(checker, timeline, state->accesses[i], &checker->edges[target]))
            return false;
    return true;
}

static bool require_owner(Checker *checker, Api api) {
    const ObjectState *state = &checker->objects[checker->object];
    BridgeSet shared = checker->program->objects[checker->object].bridges;
    if (__builtin_popcount(bridge_set_apis(shared)) < 2)
        return true;
    static const Rule rule_for[API_COUNT] = {
        [API_GL] = RULE_MOD_3, [API_CL] = RULE_CL_5, [API_CUDA] = RULE_CUGL_2};
    if (require(checker, state->owner == api, rule_for[api], NEED_OWNERSHIP, state->transfer,
                api == API_GL ? "uses an object that has been acquired and not released"
                              : "uses an object that has not been acquired"))
        return true;
    checker->violation->owner = state->owner;
    return false;
}

static bool require_barrier(Checker *checker, Stamp earlier, Use use, const char *why) {
    const uint32_t *barriers = checker->timelines[checker->step->timeline].barriers;
    if (!earlier.tick || require(checker, MAX(barriers[use], barriers[USE_ALL]) > earlier.tick,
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
    return state->bound >> step->timeline & 1U ||
           require(
               checker, action_has(step->action, target ? TRAIT_BINDS_TARGET : TRAIT_BINDS_SOURCE),
               state->write.api == API_GL ? RULE_GL_9 : RULE_GL_10, NEED_REBIND, state->write.step,
               "names an object that this context has not bound since it was written elsewhere");
}

static bool admit_operand(Checker *checker, bool target) {
    const Step *step = checker->step;
    Api api = actions[step->action].api;
    checker->object = target ? step->target.object : step->source.object;
    const Object *object = &checker->program->objects[checker->object];
    if (object->kind == KIND_IMAGE && formats[object->format].type == CHANNEL_UNORM &&
        action_has(step->action, TRAIT_CONVERTS))
        checker->relied |= (RuleSet)1 << RULE_FMT_6;
    return require_owner(checker, api == API_HOST ? API_GL : api) &&
           require_conflicts_ordered(checker, step->timeline, target, target) &&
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
    if (action_has(step->action, TRAIT_TWO_OBJECTS))
        return require(checker, false, info->api == API_GL ? RULE_GL_1 : RULE_CL_10, NEED_REMOVAL,
                       NO_STEP, "reads and writes one image");
    bool launch = info->verb == VERB_LAUNCH;
    static const Rule launch_rule[API_COUNT] = {
        [API_GL] = RULE_GL_6, [API_CL] = RULE_FMT_12, [API_CUDA] = RULE_CU_6};
    return require(checker,
                   !region_overlaps(step->source, step->target) ||
                       (launch && region_equal(step->source, step->target)),
                   launch ? launch_rule[info->api] : RULE_FMT_12, NEED_REMOVAL, NO_STEP,
                   "has a source that overlaps its target");
}

/* CUGL-3 and CUGL-5 order GL against work in the stream. So GL's earlier uses are known to be over
 * only once CUDA has used the mapping; until then a shader write still needs its barrier (GL-4). */
static void hand_over_uses(const Checker *checker, ObjectState *state) {
    for (size_t i = 0; i < checker->program->timeline_count; i++)
        state->accesses[i].handed_over = true;
}

static void forget_handed_over_uses(const Checker *checker, ObjectState *state) {
    for (size_t i = 0; i < checker->program->timeline_count; i++)
        if (state->accesses[i].handed_over)
            state->accesses[i] = (Stamp){0};
}

static void record_use(Checker *checker, uint32_t object, bool writes) {
    uint8_t timeline = checker->step->timeline;
    ObjectState *state = &checker->objects[object];
    if (actions[checker->step->action].api == API_CUDA)
        forget_handed_over_uses(checker, state);
    state->accesses[timeline] = stamp_now(checker, timeline);
    state->bare_release.tick = 0;
    state->bound = (writes ? 0 : state->bound) | 1U << timeline;
    if (writes)
        state->write = state->accesses[timeline];
    if (writes && action_has(checker->step->action, TRAIT_SHADER_WRITE))
        state->shader_write = state->write;
}

static bool check_access(Checker *checker) {
    const Step *step = checker->step;
    RuleSet relied = checker->relied;
    if (!admit_aliasing(checker) || (step_has_source(step) && !admit_operand(checker, false)) ||
        (step_has_target(step) && !admit_operand(checker, true))) {
        /* A refused witness does not run, so nothing depends on the rules that it needed. */
        checker->relied = relied;
        return false;
    }
    if (step_has_source(step))
        record_use(checker, step->source.object, false);
    if (step_has_target(step))
        record_use(checker, step->target.object, true);
    return true;
}

/* A map takes the object as its registering context sees it, and binds nothing. */
static bool require_bound_at_home(Checker *checker, uint8_t home) {
    const ObjectState *state = &checker->objects[checker->object];
    if (state->write.api != API_GL || state->write.timeline == home || !state->write.tick ||
        require(checker, state->bound >> home & 1U, RULE_CUGL_4, NEED_REBIND, state->write.step,
                "maps an object that its registering context has not bound since another wrote it"))
        return true;
    checker->violation->timeline = home;
    return false;
}

/* An acquire or release conflicts with every use of the object. Where the driver orders it against
 * GL implicitly, the edge is taken to cover that one object and its home context, and no more: so
 * the object's history is handed across, and no clock is joined. */
static bool check_transfer(Checker *checker) {
    const Step *step = checker->step;
    const ActionInfo *info = &actions[step->action];
    checker->object = step->target.object;
    ObjectState *state = &checker->objects[checker->object];
    bool acquires = info->verb == VERB_ACQUIRE;
    bool implicit = info->bridge == BRIDGE_CUDA_GL;
    uint8_t gl_home = checker->program->objects[checker->object].home[API_GL];
    if (!require_owner(checker, acquires ? API_GL : info->api))
        return false;
    if (implicit) {
        checker->relied |= (RuleSet)1 << (acquires ? RULE_CUGL_3 : RULE_CUGL_5);
        begin_command(checker, gl_home);
    }
    /* An unmap and a map are ordered through the GL work between them, so there must be some. */
    if (!require_order(checker, step->timeline, state->bare_release, &checker->edges[true]) ||
        !require_conflicts_ordered(checker, implicit && acquires ? gl_home : step->timeline, true,
                                   true))
        return false;
    if (implicit && acquires && !require_bound_at_home(checker, gl_home))
        return false;
    if (implicit)
        hand_over_uses(checker, state);
    else
        memset(state->accesses, 0, checker->program->timeline_count * sizeof(Stamp));
    state->write = stamp_now(checker, implicit && !acquires ? gl_home : step->timeline);
    state->bare_release = implicit && !acquires ? stamp_now(checker, step->timeline) : (Stamp){0};
    state->owner = acquires ? info->api : API_GL;
    state->transfer = checker->position;
    state->bound = 0;
    return true;
}

static bool check_signal(Checker *checker) {
    const Step *step = checker->step;
    SyncState *sync = &checker->syncs[step->sync];
    Stamp now = stamp_now(checker, step->timeline);
    if (!require(checker, now.tick != 0, RULE_MOD_5, NEED_REMOVAL, NO_STEP,
                 "takes the event of the last command, and its queue has had none"))
        return false;
    sync->signal = now;
    memcpy(sync->seen, checker->timelines[step->timeline].clock.seen, sizeof sync->seen);
    return true;
}

static bool require_flush(Checker *checker, Stamp signal) {
    const Step *step = checker->step;
    SyncKind kind = actions[step->action].sync;
    TimelineState *signaller = &checker->timelines[signal.timeline];
    bool own = signal.timeline == step->timeline;
    if (kind == SYNC_CUDA_EVENT || (own && !action_has(step->action, TRAIT_BLOCKS)))
        return true;
    /* clWaitForEvents flushes the event's queue; GL's flush bit only the waiting context. */
    if (action_has(step->action, TRAIT_FLUSHES) && (own || kind == SYNC_CL_EVENT))
        signaller->flushed = MAX(signaller->flushed, signal.tick);
    static const Rule rule_for[] = {
        [SYNC_GL_FENCE] = RULE_GL_3, [SYNC_EGL_FENCE] = RULE_SYNC_1, [SYNC_CL_EVENT] = RULE_CL_2};
    return require(checker, signaller->flushed >= signal.tick, rule_for[kind], NEED_FLUSH,
                   signal.step, "could hang: the signal that it waits for has not been flushed");
}

static bool check_wait(Checker *checker) {
    const Step *step = checker->step;
    const SyncState *sync = &checker->syncs[step->sync];
    const Timeline *timelines = checker->program->timelines;
    if (!require(checker, sync->signal.tick != 0, RULE_MOD_5, NEED_REMOVAL, NO_STEP,
                 "waits for something that has not been signalled") ||
        !require(checker,
                 actions[step->action].sync == SYNC_EGL_FENCE ||
                     timelines[sync->signal.timeline].context == timelines[step->timeline].context,
                 RULE_MOD_5, NEED_REMOVAL, sync->signal.step,
                 "waits for a fence or event of another context or share group") ||
        !require_flush(checker, sync->signal))
        return false;
    TimelineState *waiter = &checker->timelines[step->timeline];
    if (action_has(step->action, TRAIT_BLOCKS)) {
        learn(checker, &checker->timelines[HOST_TIMELINE].clock, sync->seen);
    } else if (action_has(step->action, TRAIT_NO_COMMAND)) {
        learn(checker, &waiter->listed, sync->seen);
        waiter->has_list = true;
    } else {
        learn(checker, &waiter->clock, sync->seen);
    }
    return true;
}

static void flush(Checker *checker, size_t timeline) {
    checker->timelines[timeline].flushed = checker->timelines[timeline].clock.seen[timeline];
}

static void finish(Checker *checker) {
    const Step *step = checker->step;
    const Timeline *timelines = checker->program->timelines;
    for (size_t i = 0; i < checker->program->timeline_count; i++) {
        bool sibling = timelines[i].api == timelines[step->timeline].api &&
                       timelines[i].context == timelines[step->timeline].context;
        if (i == step->timeline || (sibling && action_has(step->action, TRAIT_ALL_STREAMS))) {
            flush(checker, i);
            learn(checker, &checker->timelines[HOST_TIMELINE].clock,
                  checker->timelines[i].clock.seen);
        }
    }
}

static void barrier(Checker *checker) {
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

static bool check_rebind(Checker *checker) {
    uint8_t timeline = checker->step->timeline;
    checker->object = checker->step->target.object;
    ObjectState *state = &checker->objects[checker->object];
    if (!require_owner(checker, API_GL))
        return false;
    /* A bind that comes before the wait is harmless, and does not count. */
    bool unpublished = state->shader_write.tick && state->shader_write.timeline != timeline;
    if (!unpublished &&
        checker->timelines[timeline].clock.seen[state->write.timeline] >= state->write.tick) {
        state->bound |= 1U << timeline;
        checker->relied |= (RuleSet)1 << (state->write.api == API_GL ? RULE_GL_9 : RULE_GL_10);
    }
    return true;
}

bool checker_step(Checker *checker, const Step *step, uint32_t position, Violation *violation) {
    checker->step = step;
    checker->position = position;
    checker->violation = violation;
    checker->edges[0] = checker->edges[1] = NO_STEP;
    if (!action_has(step->action, TRAIT_NO_COMMAND))
        begin_command(checker, step->timeline);
    switch (actions[step->action].verb) {
    case VERB_FILL:
    case VERB_COPY:
    case VERB_LAUNCH:
    case VERB_CHECK:
        return check_access(checker);
    case VERB_ACQUIRE:
    case VERB_RELEASE:
        return check_transfer(checker);
    case VERB_SIGNAL:
        return check_signal(checker);
    case VERB_WAIT:
        return check_wait(checker);
    case VERB_REBIND:
        return check_rebind(checker);
    case VERB_FLUSH:
        flush(checker, step->timeline);
        return true;
    case VERB_FINISH:
        finish(checker);
        return true;
    case VERB_BARRIER:
        barrier(checker);
        return true;
    default:
        return true;
    }
}
