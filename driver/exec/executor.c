#include "driver/exec/executor.h"

#include "base/clock.h"
#include "base/memory.h"
#include "driver/backend/stall_gates.h"
#include "driver/exec/lane.h"
#include "driver/exec/threads.h"
#include "program/queues.h"
#include "program/validate.h"

#include <stdlib.h>

/* The slowest that a sound driver is taken to be, for the watchdog's allowance. One wait can cover
 * all the work of a batch. */
#define SLOW_BYTES_PER_SECOND 20e6
#define SLOW_STEPS_PER_SECOND 2e3
/* A marker or a barrier on an out-of-order queue depends on all of its backlog, and a driver may
 * search those dependencies as each one ends. PoCL 3.1 has taken 30 s for a backlog of 3,000. */
#define SLOW_PAIRS_PER_SECOND 2e7
enum { MOST_BACKLOG = 8192 };
/* Where the same work has been timed, the allowance is at most this many times its longest run. */
#define SLOW_TIMES_LONGEST 10.0

struct Executor {
    Device *device;
    Dispatch *dispatch;
    LaneState *lane_states[MAX_LANES];
    size_t count;
    double allowance; /* in seconds, for all that the batch has issued */
    bool has_kept;    /* the objects of its one lane */
    double longest;   /* of the runs whose objects it kept, or 0 */
};

Executor *executor_new(Device *device) {
    Executor *executor = memory_zeroed(1, sizeof *executor);
    executor->device = device;
    executor->dispatch = device->dispatch;
    return executor;
}

static void run_stage_for(Executor *executor, Stage *stage, Api api, Phase phase,
                          uint32_t operation) {
    for (size_t i = 0; i < executor->count; i++) {
        LaneState *lane_state = executor->lane_states[i];
        dispatch_move(executor->dispatch, phase, lane_state->index, operation);
        if (lane_state->apis >> api & 1U)
            stage(lane_state, api);
    }
}

static void run_stage(Executor *executor, Stage *stage, Phase phase, uint32_t operation) {
    for (Api api = 0; api < API_COUNT; api++)
        run_stage_for(executor, stage, api, phase, operation);
}

static void allow(Executor *executor, double seconds) {
    executor->allowance += seconds;
    if (executor->longest > 0)
        executor->allowance = MIN(executor->allowance, SLOW_TIMES_LONGEST * executor->longest);
    executor->dispatch->breadcrumb->allowance = (uint32_t)executor->allowance;
}

static double seconds_for_backlog(LaneState *lane_state, const Step *step) {
    uint32_t *backlog = &lane_state->backlogs[step->timeline];
    if (!queue_is_out_of_order(lane_state->lane.program, step->timeline))
        return 0;
    *backlog = action_has(step->action, TRAIT_BLOCKS) ? 0 : MIN(*backlog + 1, MOST_BACKLOG);
    return step->action == CL_SIGNAL_MARKER || step->action == CL_BARRIER
               ? (double)*backlog * *backlog / SLOW_PAIRS_PER_SECOND
               : 0;
}

static void allow_for(Executor *executor, LaneState *lane_state, const Step *step) {
    size_t bytes = action_is_access(step->action)
                       ? region_size(lane_state->lane.program, step_subject(step))
                       : 0;
    double stall = actions[step->action].verb == VERB_STALL ? step->amount * 1e-6 : 0;
    allow(executor, (double)bytes / SLOW_BYTES_PER_SECOND + 1 / SLOW_STEPS_PER_SECOND + stall +
                        seconds_for_backlog(lane_state, step));
}

static void issue(Executor *executor, LaneState *lane_state, uint32_t time) {
    const Operation *operation = &lane_state->lane.plan->operations[time];
    allow_for(executor, lane_state, &operation->step);
    dispatch_move(executor->dispatch, PHASE_STEPS, lane_state->index, time);
    lane_stop(&lane_state->lane, lane_state->run, operation);
    lane_issue(&lane_state->lane, operation, lane_state->run->times);
}

static void set_up(Executor *executor, Run *runs, size_t count) {
    executor->allowance = 0;
    executor->device->references = 0;
    executor->count = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (runs[i].withdrawn)
            continue;
        if (!executor->lane_states[executor->count])
            executor->lane_states[executor->count] = memory_zeroed(1, sizeof(LaneState));
        LaneState *lane_state = executor->lane_states[executor->count++];
        lane_state->run = &runs[i];
        lane_state->index = i;
        lane_state->lane.device = executor->device;
        lane_state->lane.dispatch = executor->dispatch;
        lane_state->lane.set = i ? SET_SHARED : SET_FOCUS;
        runs[i].verdict = (Verdict){OUTCOME_PASS};
        lane_init(lane_state);
        allow(executor,
              (double)validate_cost(runs[i].plan->program).memory / SLOW_BYTES_PER_SECOND);
    }
    Stage *const stages[] = {lane_attach,       lane_begin_bridges, lane_create, lane_share,
                             lane_create_views, lane_write,         lane_drain};
    for (size_t i = 0; i < COUNT_OF(stages); i++)
        run_stage(executor, stages[i], PHASE_SETUP, NO_STEP);
}

static const Operation *next_operation(const LaneState *lane_state) {
    const Plan *plan = lane_state->lane.plan;
    return lane_state->next < plan->count && !lane_state->lane.dispatch->failed
               ? &plan->operations[lane_state->next]
               : NULL;
}

/* Issues a lane's operations for as long as they belong to this API. From a stall to its consumer
 * the focus runs on regardless, since another lane's wait would sit the stall out. */
static bool advance(Executor *executor, LaneState *lane_state, Api api) {
    bool stalls = lane_state->lane.set == SET_FOCUS && lane_state->lane.plan->has_stalls;
    uint32_t unbroken_until = 0;
    for (const Operation *operation; (operation = next_operation(lane_state)); lane_state->next++) {
        const ActionInfo *info = &actions[operation->step.action];
        if (info->api != api && lane_state->next >= unbroken_until)
            return true;
        if (info->verb == VERB_STALL && !stalls)
            continue;
        if (info->verb == VERB_STALL && operation->consumer != NO_STEP)
            unbroken_until = MAX(unbroken_until, operation->consumer + 1);
        issue(executor, lane_state, lane_state->next);
        if (stalls)
            stall_gates_extend(lane_state->next);
    }
    return false;
}

static void issue_from_threads(Executor *executor, LaneState *lane_state) {
    const Plan *plan = lane_state->lane.plan;
    for (; lane_state->next < plan->count; lane_state->next++)
        allow_for(executor, lane_state, &plan->operations[lane_state->next].step);
    threads_issue(&lane_state->lane, lane_state->index, lane_state->run);
}

static void run_together(Executor *executor) {
    if (executor->count == 1 && plan_is_threaded(executor->lane_states[0]->lane.plan) &&
        !executor->dispatch->failed)
        issue_from_threads(executor, executor->lane_states[0]);
    for (bool unfinished = true; unfinished;) {
        for (Api api = 0; api < API_COUNT; api++) {
            unfinished = false;
            for (size_t i = 0; i < executor->count; i++)
                unfinished |= advance(executor, executor->lane_states[i], api);
        }
    }
    run_stage(executor, lane_drain, PHASE_DRAIN, NO_STEP);
    run_stage(executor, lane_fetch_logs, PHASE_COMPARE, NO_STEP);
    for (size_t i = 0; i < executor->count; i++)
        verify_logs(executor->lane_states[i]);
    run_stage(executor, lane_reclaim, PHASE_COMPARE, NO_STEP);
    run_stage(executor, verify_objects, PHASE_COMPARE, NO_STEP);
}

static void run_serially(Executor *executor) {
    LaneState *lane_state = executor->lane_states[0];
    Run *run = lane_state->run;
    run_stage(executor, verify_objects, PHASE_COMPARE, NO_STEP);
    for (const Operation *operation;
         run->verdict.outcome == OUTCOME_PASS && (operation = next_operation(lane_state));) {
        Action action = operation->step.action;
        uint32_t time = lane_state->next++;
        if (actions[action].verb == VERB_STALL)
            continue;
        issue(executor, lane_state, time);
        run_stage(executor, lane_drain, PHASE_DRAIN, time);
        dispatch_move(executor->dispatch, PHASE_COMPARE, 0, time);
        verify_operation(lane_state);
        if (action_has(action, TRAIT_WITH_NEXT))
            continue;
        if (action_is_access(action) || action_transfers_ownership(action) ||
            actions[action].sync == SYNC_SEMAPHORE)
            run_stage(executor, verify_objects, PHASE_COMPARE, time);
        if (run->verdict.outcome == OUTCOME_PASS && run->deadline > 0 &&
            clock_now() > run->deadline)
            run->verdict.outcome = OUTCOME_UNJUDGED;
    }
    if (run->verdict.outcome == OUTCOME_PASS && lane_state->bridges & ONLY(OPAQUE_FD)) {
        run_stage(executor, lane_reclaim, PHASE_COMPARE, NO_STEP);
        run_stage(executor, verify_objects, PHASE_COMPARE, NO_STEP);
    }
}

static void stop_at_failures(const Executor *executor) {
    const Dispatch *dispatch = executor->dispatch;
    for (size_t i = 0; i < executor->count; i++) {
        const LaneState *lane_state = executor->lane_states[i];
        if (!lane_state->run->stops || !lane_state->run->stops->at_failure)
            continue;
        if (dispatch->failed && dispatch->failure.place.lane == lane_state->index)
            lane_state->run->verdict = (Verdict){OUTCOME_ERROR, .failure = dispatch->failure};
        if (lane_state->run->verdict.outcome == OUTCOME_MISMATCH ||
            lane_state->run->verdict.outcome == OUTCOME_ERROR)
            lane_stop(&lane_state->lane, lane_state->run, NULL);
    }
}

static void tear_down(Executor *executor) {
    Dispatch *dispatch = executor->dispatch;
    stall_gates_settle(dispatch);
    dispatch_begin_clean_up(dispatch);
    if (dispatch->failed)
        run_stage(executor, lane_drain, PHASE_TEARDOWN, NO_STEP);
    /* Importers first: their objects stand on GL's. */
    Stage *const stages[] = {lane_unshare, lane_end, lane_dispose};
    for (size_t i = 0; i < COUNT_OF(stages); i++)
        for (Api api = API_COUNT; api-- > 0;)
            run_stage_for(executor, stages[i], api, PHASE_TEARDOWN, NO_STEP);
    dispatch_end_clean_up(dispatch);
    for (size_t i = 0; i < executor->count; i++)
        lane_free(executor->lane_states[i]);
    dispatch_move(dispatch, PHASE_IDLE, 0, NO_STEP);
}

/* Leaves every object as it is, with the memory that the driver may be using. */
static void abandon(Executor *executor) {
    stall_gates_settle(executor->dispatch);
    dispatch_move(executor->dispatch, PHASE_IDLE, 0, NO_STEP);
}

static void conclude(Executor *executor, Run *runs, size_t count) {
    Dispatch *dispatch = executor->dispatch;
    stop_at_failures(executor);
    /* A tear-down would run the invalid command, and a crash in that would take the place of the
     * finding. */
    if (dispatch->failed && dispatch->failure.accepted_invalid)
        abandon(executor);
    else
        tear_down(executor);
    if (!dispatch_recover(dispatch))
        return;
    for (size_t i = 0; i < count; i++)
        if (runs[i].verdict.outcome == OUTCOME_PASS && !runs[i].withdrawn)
            runs[i].verdict.outcome = OUTCOME_UNJUDGED;
    runs[dispatch->failure.place.lane].verdict =
        (Verdict){OUTCOME_ERROR, .failure = dispatch->failure};
}

void executor_run(Executor *executor, Run *runs, size_t count) {
    set_up(executor, runs, count);
    if (runs[0].serial)
        run_serially(executor);
    else
        run_together(executor);
    conclude(executor, runs, count);
}

static void start_over(Executor *executor, Run *run) {
    LaneState *lane_state = executor->lane_states[0];
    executor->allowance = 0;
    allow(executor, (double)validate_cost(run->plan->program).memory / SLOW_BYTES_PER_SECOND);
    run->verdict = (Verdict){OUTCOME_PASS};
    lane_state->run = run;
    lane_start_over(lane_state);
    run_stage(executor, lane_write, PHASE_SETUP, NO_STEP);
    run_stage(executor, lane_drain, PHASE_SETUP, NO_STEP);
}

void executor_run_and_keep(Executor *executor, Run *run) {
    double start = clock_now();
    if (executor->has_kept)
        start_over(executor, run);
    else
        set_up(executor, run, 1);
    run_together(executor);
    run_stage(executor, lane_tidy, PHASE_TEARDOWN, NO_STEP);
    executor->has_kept = run->verdict.outcome == OUTCOME_PASS && !executor->dispatch->failed;
    if (!executor->has_kept) {
        conclude(executor, run, 1);
        return;
    }
    executor->longest = MAX(executor->longest, clock_now() - start);
    contents_free(&executor->lane_states[0]->contents);
    dispatch_move(executor->dispatch, PHASE_IDLE, 0, NO_STEP);
}

bool executor_has_kept(const Executor *executor) {
    return executor->has_kept;
}

void executor_free(Executor *executor) {
    if (executor->has_kept)
        tear_down(executor);
    for (size_t i = 0; i < MAX_LANES && executor->lane_states[i]; i++) {
        for (Api api = 0; api < API_COUNT; api++)
            if (backends[api]->retire)
                backends[api]->retire(&executor->lane_states[i]->lane);
        free(executor->lane_states[i]);
    }
    dispatch_recover(executor->dispatch);
    free(executor);
}
