/* The order that a kind of queue withholds (CL-1) or gives unasked (CU-1).
 *
 * What is known of any timeline is a prefix of its commands. So on an out-of-order queue, a
 * command's event counts for the command itself only if that follows all the earlier ones. This
 * refuses some legal programs, and keeps clocks as they are for every other timeline. */
#include "oracle/legality/checker_internal.h"

#include "base/memory.h"

typedef struct QueueState {
    Clock floor; /* the barriers so far, which every later command follows */
    Clock whole; /* all the commands so far */
    Clock work;  /* of a stream: its last access */
    uint32_t peers;
} QueueState;

void queues_init(Checker *checker) {
    for (size_t i = 0; i < checker->program->timeline_count; i++) {
        uint32_t peers = queue_implicit_peers(checker->program, i);
        if (!peers && !queue_is_out_of_order(checker->program, i))
            continue;
        checker->timelines[i].queue = memory_zeroed(1, sizeof(QueueState));
        checker->timelines[i].queue->peers = peers;
    }
}

void queue_begin_command(Checker *checker, bool has_list) {
    const Step *step = checker->step;
    TimelineState *state = &checker->timelines[step->timeline];
    QueueState *queue = state->queue;
    if (!queue->peers) {
        state->clock = queue->floor;
        if (!has_list && (step->action == CL_BARRIER || step->action == CL_SIGNAL_MARKER))
            clock_learn(checker, &state->clock, queue->whole.seen, ALL_SCOPES);
        return;
    }
    /* Policy: only kernels, copies and memsets count as work, at either end of the edge. */
    for (uint32_t left = action_is_access(step->action) ? queue->peers : 0; left; left &= left - 1)
        clock_learn(checker, &state->clock,
                    checker->timelines[__builtin_ctz(left)].queue->work.seen, ALL_SCOPES);
}

void queue_end_command(Checker *checker) {
    const Step *step = checker->step;
    TimelineState *state = &checker->timelines[step->timeline];
    QueueState *queue = state->queue;
    if (queue->peers) {
        if (action_is_access(step->action))
            queue->work = state->clock;
        return;
    }
    clock_join(checker, &queue->whole, &state->clock);
    for (Scope scope = 0; scope < SCOPE_COUNT; scope++) {
        uint32_t *own = &state->clock.seen[scope][step->timeline];
        *own += *own + 1 == state->tick;
        queue->whole.seen[scope][step->timeline] = state->tick;
    }
    if (step->action == CL_BARRIER || step->action == CL_WAIT_BARRIER)
        queue->floor = state->clock;
}

const Clock *queue_floor(const Checker *checker, size_t timeline) {
    const TimelineState *state = &checker->timelines[timeline];
    return queue_is_out_of_order(checker->program, timeline) ? &state->queue->floor : &state->clock;
}

Clock *queue_whole(const Checker *checker, size_t timeline) {
    TimelineState *state = &checker->timelines[timeline];
    return queue_is_out_of_order(checker->program, timeline) ? &state->queue->whole : &state->clock;
}
