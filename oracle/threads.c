#include "oracle/threads.h"

#include "base/memory.h"
#include "program/frames.h"
#include "program/queues.h"

#include <stdlib.h>

/* For each thread, one more than the index of an operation of its, or 0. */
typedef struct {
    uint32_t passed[MAX_THREADS];
} Front;

typedef struct {
    Plan *plan;
    Operation *operation; /* in hand */
    uint32_t time;
    Front timelines[MAX_TIMELINES], flushes[MAX_TIMELINES], streams[MAX_STREAMS];
    Front *syncs, *writes, *uses;
    uint8_t *signallers; /* by sync */
    Front *blocked;      /* by operation: the host's waits up to and including it */
} Weaver;

static void follow(Weaver *weaver, const Front *front) {
    for (size_t i = 0; i < MAX_THREADS; i++)
        if (i != weaver->operation->step.thread)
            weaver->operation->after[i] = MAX(weaver->operation->after[i], front->passed[i]);
}

static void join(Weaver *weaver, Front *front) {
    front->passed[weaver->operation->step.thread] = weaver->time + 1;
}

/* For what one thread at a time may use, in the program's order. */
static void take_turn(Weaver *weaver, Front *front) {
    follow(weaver, front);
    join(weaver, front);
}

/* Its own, the GL context that an interop call needs current (CUGL-1, CLGL-4), the streams that
 * a finish of their context covers, all that have an object which is shared anew, and the streams
 * that the legacy stream's work waits for (CU-1). */
static uint32_t timelines_of(const Program *program, const Step *step) {
    const ActionInfo *info = &actions[step->action];
    uint32_t used = 1U << step->timeline;
    uint8_t context = NO_TIMELINE;
    if (step->churn == CHURN_DISCARD || (action_transfers_ownership(step->action) &&
                                         action_is_for(step->action, SHARING_REGISTERED)))
        context = object_home(&program->objects[step->target.object]);
    else if (info->api == API_CL && action_has(step->action, TRAIT_LINKED))
        context = program_gl_partner(program, step->timeline);
    if (context != NO_TIMELINE)
        used |= 1U << context;
    for (size_t i = 0; action_has(step->action, TRAIT_ALL_STREAMS) && i < program->timeline_count;
         i++)
        used |= (uint32_t)program_same_context(program, i, step->timeline) << i;
    for (size_t i = 0; step_shares_anew(program, step) && i < program->timeline_count; i++)
        used |=
            (uint32_t)program_reaches(program, (uint8_t)i, &program->objects[step->target.object])
            << i;
    if (program->timelines[step->timeline].kind == QUEUE_LEGACY && action_is_access(step->action))
        used |= queue_implicit_peers(program, step->timeline);
    return used;
}

static void order_object(Weaver *weaver, uint32_t index, bool exclusive) {
    const Object *object = &weaver->plan->program->objects[index];
    follow(weaver, exclusive ? &weaver->uses[index] : &weaver->writes[index]);
    join(weaver, &weaver->uses[index]);
    if (exclusive)
        join(weaver, &weaver->writes[index]);
    if (object_is_frame(object) && action_transfers_ownership(weaver->operation->step.action))
        take_turn(weaver, &weaver->streams[object->stream]);
}

static void order_objects(Weaver *weaver) {
    const Program *program = weaver->plan->program;
    const Step *step = &weaver->operation->step;
    /* Two threads may read one object at once, unless both would make its CUDA surface, or one
     * replaces its view, or one maps it: no GL context may use a buffer that is mapped (GL-11). */
    if (step_has_source(step))
        order_object(weaver, step->source.object,
                     step->action == CUDA_LAUNCH_IMAGE || step->churn == CHURN_VIEW ||
                         action_has(step->action, TRAIT_MAPS));
    if (step_has_target(step))
        order_object(weaver, step->target.object, true);
    for (uint32_t i = 0; step_can_hand_over(step) && i < program->object_count; i++)
        if (step_hands_over(program, step, i))
            order_object(weaver, i, true);
}

/* A wait comes after its signal has been issued and flushed (MOD-5). */
static void order_sync(Weaver *weaver) {
    const Step *step = &weaver->operation->step;
    const ActionInfo *info = &actions[step->action];
    if (info->verb == VERB_SIGNAL)
        weaver->signallers[step->sync] = step->timeline;
    if (info->sync != SYNC_NONE)
        take_turn(weaver, &weaver->syncs[step->sync]);
    uint8_t flushed = info->verb == VERB_WAIT ? weaver->signallers[step->sync] : step->timeline;
    if (info->verb == VERB_WAIT)
        follow(weaver, &weaver->flushes[flushed]);
    if (info->verb == VERB_FLUSH || info->verb == VERB_FINISH ||
        action_has(step->action, TRAIT_FLUSHES))
        join(weaver, &weaver->flushes[flushed]);
}

/* What one thread has waited for holds for another only once that has heard of it. The wait that
 * gives an operation its edge may itself rest on earlier ones, so it follows all of those. */
static void order_after_host_waits(Weaver *weaver) {
    const Operation *operation = weaver->operation;
    Action action = operation->step.action;
    Front *blocked = &weaver->blocked[weaver->time];
    if (weaver->time)
        *blocked = blocked[-1];
    /* The checker reports no edge for these, though they count only after a wait. */
    if (actions[action].verb == VERB_REBIND || actions[action].sync == SYNC_SEMAPHORE)
        follow(weaver, blocked);
    /* What an event of such a queue covers depends on all that its command followed. */
    if (queue_is_out_of_order(weaver->plan->program, operation->step.timeline))
        follow(weaver, blocked);
    if (operation->source_edge != NO_STEP)
        follow(weaver, &weaver->blocked[operation->source_edge]);
    if (operation->target_edge != NO_STEP)
        follow(weaver, &weaver->blocked[operation->target_edge]);
    if (action_has(action, TRAIT_BLOCKS))
        join(weaver, blocked);
}

/* After the last operation every context goes back to thread 0. */
static void mark_moves(Plan *plan) {
    uint8_t next_thread[MAX_TIMELINES] = {0};
    for (size_t time = plan->count; time-- > 0;) {
        Operation *operation = &plan->operations[time];
        for (uint32_t left = timelines_of(plan->program, &operation->step); left;
             left &= left - 1) {
            int timeline = __builtin_ctz(left);
            if (plan->program->timelines[timeline].api == API_GL &&
                next_thread[timeline] != operation->step.thread)
                operation->leaves |= 1U << timeline;
            next_thread[timeline] = operation->step.thread;
        }
    }
}

void threads_order(Plan *plan) {
    const Program *program = plan->program;
    Weaver weaver = {plan,
                     .syncs = memory_zeroed(program->sync_count, sizeof(Front)),
                     .writes = memory_zeroed(program->object_count, sizeof(Front)),
                     .uses = memory_zeroed(program->object_count, sizeof(Front)),
                     .signallers = memory_zeroed(program->sync_count, 1),
                     .blocked = memory_zeroed(plan->count, sizeof(Front))};
    for (; weaver.time < plan->count; weaver.time++) {
        weaver.operation = &plan->operations[weaver.time];
        for (uint32_t left = timelines_of(program, &weaver.operation->step); left; left &= left - 1)
            take_turn(&weaver, &weaver.timelines[__builtin_ctz(left)]);
        order_objects(&weaver);
        order_sync(&weaver);
        order_after_host_waits(&weaver);
    }
    mark_moves(plan);
    free(weaver.syncs);
    free(weaver.writes);
    free(weaver.uses);
    free(weaver.signallers);
    free(weaver.blocked);
}
