#include "oracle/threads.h"

#include "base/memory.h"
#include "program/frames.h"
#include "program/queues.h"

#include <stdlib.h>

/* For each thread, one more than the index of an operation of its, or 0. */
typedef struct {
    uint32_t passed[MAX_THREADS];
} Progress;

typedef struct {
    Plan *plan;
    Operation *operation; /* the current one */
    uint32_t time;
    Progress timelines[MAX_TIMELINES], flushes[MAX_TIMELINES], streams[MAX_STREAMS];
    Progress *syncs, *writes, *uses;
    uint8_t *signallers; /* by sync */
    Progress *blocked;   /* by operation: the host's waits up to and including it */
} ThreadOrder;

static void follow(ThreadOrder *order, const Progress *progress) {
    for (size_t i = 0; i < MAX_THREADS; i++)
        if (i != order->operation->step.thread)
            order->operation->after[i] = MAX(order->operation->after[i], progress->passed[i]);
}

static void join(ThreadOrder *order, Progress *progress) {
    progress->passed[order->operation->step.thread] = order->time + 1;
}

/* For what one thread at a time may use, in the program's order. */
static void use_exclusively(ThreadOrder *order, Progress *progress) {
    follow(order, progress);
    join(order, progress);
}

/* The timelines that a step uses: its own, the GL context that an interop call needs current
 * (CUGL-1, CLGL-4), the streams that a finish of their context covers, all that have an object
 * which is shared anew, and the streams that the legacy stream's work waits for (CU-1). */
static uint32_t timelines_of(const Program *program, const Step *step) {
    const ActionInfo *info = &actions[step->action];
    uint32_t used = step_timelines(program, step);
    uint8_t context = NO_TIMELINE;
    if (step->churn == CHURN_DISCARD || (action_transfers_ownership(step->action) &&
                                         action_is_for(step->action, SHARING_REGISTERED)))
        context = object_home(&program->objects[step->target.object]);
    else if (info->api == API_CL && action_has(step->action, TRAIT_LINKED))
        context = program_gl_partner(program, step->timeline);
    if (context != NO_TIMELINE)
        used |= 1U << context;
    for (size_t i = 0; step_shares_anew(program, step) && i < program->timeline_count; i++)
        used |=
            (uint32_t)program_reaches(program, (uint8_t)i, &program->objects[step->target.object])
            << i;
    if (program->timelines[step->timeline].kind == QUEUE_LEGACY && action_is_access(step->action))
        used |= queue_implicit_peers(program, step->timeline);
    return used;
}

static void order_object(ThreadOrder *order, uint32_t index, bool exclusive) {
    const Object *object = &order->plan->program->objects[index];
    follow(order, exclusive ? &order->uses[index] : &order->writes[index]);
    join(order, &order->uses[index]);
    if (exclusive)
        join(order, &order->writes[index]);
    if (object_is_frame(object) && action_transfers_ownership(order->operation->step.action))
        use_exclusively(order, &order->streams[object->stream]);
}

static void order_objects(ThreadOrder *order) {
    const Program *program = order->plan->program;
    const Step *step = &order->operation->step;
    /* Two threads may read one object at once, unless both would make its CUDA surface, or one
     * replaces its view, or one maps it: no GL context may use a buffer that is mapped (GL-11). */
    if (step_has_source(step))
        order_object(order, step->source.object,
                     step->action == CUDA_LAUNCH_IMAGE || step->churn == CHURN_VIEW ||
                         action_has(step->action, TRAIT_MAPS));
    if (step_has_target(step))
        order_object(order, step->target.object, true);
    for (uint32_t i = 0; step_can_hand_over(step) && i < program->object_count; i++)
        if (step_hands_over(program, step, i))
            order_object(order, i, true);
}

/* A wait comes after its signal has been issued and flushed (MOD-5). */
static void order_sync(ThreadOrder *order) {
    const Step *step = &order->operation->step;
    const ActionInfo *info = &actions[step->action];
    if (info->verb == VERB_SIGNAL)
        order->signallers[step->sync] = step->timeline;
    if (info->sync != SYNC_NONE)
        use_exclusively(order, &order->syncs[step->sync]);
    uint8_t flushed = info->verb == VERB_WAIT ? order->signallers[step->sync] : step->timeline;
    if (info->verb == VERB_WAIT)
        follow(order, &order->flushes[flushed]);
    if (info->verb == VERB_FLUSH || info->verb == VERB_FINISH ||
        action_has(step->action, TRAIT_FLUSHES))
        join(order, &order->flushes[flushed]);
}

/* What one thread has waited for holds for another only once that has heard of it. The wait that
 * gives an operation its edge may itself rest on earlier ones, so it follows all of those. */
static void order_after_host_waits(ThreadOrder *order) {
    const Operation *operation = order->operation;
    Action action = operation->step.action;
    Progress *blocked = &order->blocked[order->time];
    if (order->time)
        *blocked = blocked[-1];
    /* The checker reports no edge for these, though they count only after a wait. */
    if (actions[action].verb == VERB_REBIND || actions[action].sync == SYNC_SEMAPHORE)
        follow(order, blocked);
    /* What an event of such a queue covers depends on all that its command followed. */
    if (queue_is_out_of_order(order->plan->program, operation->step.timeline))
        follow(order, blocked);
    if (operation->source_edge != NO_STEP)
        follow(order, &order->blocked[operation->source_edge]);
    if (operation->target_edge != NO_STEP)
        follow(order, &order->blocked[operation->target_edge]);
    if (action_has(action, TRAIT_BLOCKS))
        join(order, blocked);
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
    ThreadOrder order = {plan,
                         .syncs = memory_zeroed(program->sync_count, sizeof(Progress)),
                         .writes = memory_zeroed(program->object_count, sizeof(Progress)),
                         .uses = memory_zeroed(program->object_count, sizeof(Progress)),
                         .signallers = memory_zeroed(program->sync_count, 1),
                         .blocked = memory_zeroed(plan->count, sizeof(Progress))};
    for (; order.time < plan->count; order.time++) {
        order.operation = &plan->operations[order.time];
        for (uint32_t left = timelines_of(program, &order.operation->step); left; left &= left - 1)
            use_exclusively(&order, &order.timelines[__builtin_ctz(left)]);
        order_objects(&order);
        order_sync(&order);
        order_after_host_waits(&order);
    }
    mark_moves(plan);
    free(order.syncs);
    free(order.writes);
    free(order.uses);
    free(order.signallers);
    free(order.blocked);
}
