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
 * all the work of a program. */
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
    LaneState lane_state;
    double allowance; /* in seconds, for all that the program has issued */
    bool has_kept;    /* the objects of its last run */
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
    dispatch_move(executor->dispatch, phase, operation);
    if (executor->lane_state.apis >> api & 1U)
        stage(&executor->lane_state, api);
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
    dispatch_move(executor->dispatch, PHASE_STEPS, time);
    lane_stop(&lane_state->lane, lane_state->run, operation);
    lane_issue(&lane_state->lane, operation, lane_state->run->times);
}

static void set_up(Executor *executor, Run *run) {
    LaneState *lane_state = &executor->lane_state;
    executor->allowance = 0;
    executor->device->references = 0;
    lane_state->run = run;
    lane_state->lane.device = executor->device;
    lane_state->lane.dispatch = executor->dispatch;
    run->verdict = (Verdict){OUTCOME_PASS};
    lane_init(lane_state);
    allow(executor, (double)validate_cost(run->plan->program).memory / SLOW_BYTES_PER_SECOND);
    Stage *const stages[] = {lane_attach, lane_begin_bridges, lane_create, lane_write_first,
                             lane_share,  lane_create_views,  lane_write,  lane_drain};
    for (size_t i = 0; i < COUNT_OF(stages); i++)
        run_stage(executor, stages[i], PHASE_SETUP, NO_STEP);
}

static const Operation *next_operation(const LaneState *lane_state) {
    const Plan *plan = lane_state->lane.plan;
    return lane_state->next < plan->count && !lane_state->lane.dispatch->failed
               ? &plan->operations[lane_state->next]
               : NULL;
}

static void issue_from_threads(Executor *executor, LaneState *lane_state) {
    const Plan *plan = lane_state->lane.plan;
    for (; lane_state->next < plan->count; lane_state->next++)
        allow_for(executor, lane_state, &plan->operations[lane_state->next].step);
    threads_issue(&lane_state->lane, lane_state->run);
}

static void run_as_written(Executor *executor) {
    LaneState *lane_state = &executor->lane_state;
    const Plan *plan = lane_state->lane.plan;
    if (plan_is_threaded(plan) && !executor->dispatch->failed)
        issue_from_threads(executor, lane_state);
    for (; next_operation(lane_state); lane_state->next++) {
        issue(executor, lane_state, lane_state->next);
        if (plan->has_stalls)
            stall_gates_extend(lane_state->next);
    }
    run_stage(executor, lane_drain, PHASE_DRAIN, NO_STEP);
    run_stage(executor, lane_fetch_logs, PHASE_COMPARE, NO_STEP);
    verify_logs(lane_state);
    run_stage(executor, lane_reclaim, PHASE_COMPARE, NO_STEP);
    run_stage(executor, verify_objects, PHASE_COMPARE, NO_STEP);
}

static void run_serially(Executor *executor) {
    LaneState *lane_state = &executor->lane_state;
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
        dispatch_move(executor->dispatch, PHASE_COMPARE, time);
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

static void stop_at_failure(const Executor *executor) {
    const Dispatch *dispatch = executor->dispatch;
    Run *run = executor->lane_state.run;
    if (!run->stops || !run->stops->at_failure)
        return;
    if (dispatch->failed)
        run->verdict = (Verdict){OUTCOME_ERROR, .failure = dispatch->failure};
    if (run->verdict.outcome == OUTCOME_MISMATCH || run->verdict.outcome == OUTCOME_ERROR)
        lane_stop(&executor->lane_state.lane, run, NULL);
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
    lane_free(&executor->lane_state);
    dispatch_move(dispatch, PHASE_IDLE, NO_STEP);
}

/* Leaves every object as it is, with the memory that the driver may be using. */
static void abandon(Executor *executor) {
    stall_gates_settle(executor->dispatch);
    dispatch_move(executor->dispatch, PHASE_IDLE, NO_STEP);
}

static void conclude(Executor *executor, Run *run) {
    Dispatch *dispatch = executor->dispatch;
    stop_at_failure(executor);
    /* A tear-down would run the invalid command, and a crash in that would take the place of the
     * finding. */
    if (dispatch->failed && dispatch->failure.accepted_invalid)
        abandon(executor);
    else
        tear_down(executor);
    if (dispatch_recover(dispatch))
        run->verdict = (Verdict){OUTCOME_ERROR, .failure = dispatch->failure};
}

void executor_run(Executor *executor, Run *run) {
    set_up(executor, run);
    if (run->serial)
        run_serially(executor);
    else
        run_as_written(executor);
    conclude(executor, run);
}

static void start_over(Executor *executor, Run *run) {
    LaneState *lane_state = &executor->lane_state;
    executor->allowance = 0;
    allow(executor, (double)validate_cost(run->plan->program).memory / SLOW_BYTES_PER_SECOND);
    run->verdict = (Verdict){OUTCOME_PASS};
    lane_state->run = run;
    lane_start_over(lane_state);
    run_stage(executor, lane_write_first, PHASE_SETUP, NO_STEP);
    run_stage(executor, lane_write, PHASE_SETUP, NO_STEP);
    run_stage(executor, lane_drain, PHASE_SETUP, NO_STEP);
}

void executor_run_and_keep(Executor *executor, Run *run) {
    double start = clock_now();
    if (executor->has_kept)
        start_over(executor, run);
    else
        set_up(executor, run);
    run_as_written(executor);
    run_stage(executor, lane_tidy, PHASE_TEARDOWN, NO_STEP);
    executor->has_kept = run->verdict.outcome == OUTCOME_PASS && !executor->dispatch->failed;
    if (!executor->has_kept) {
        conclude(executor, run);
        return;
    }
    executor->longest = MAX(executor->longest, clock_now() - start);
    contents_free(&executor->lane_state.contents);
    dispatch_move(executor->dispatch, PHASE_IDLE, NO_STEP);
}

bool executor_has_kept(const Executor *executor) {
    return executor->has_kept;
}

void executor_free(Executor *executor) {
    if (executor->has_kept)
        tear_down(executor);
    for (Api api = 0; executor->lane_state.lane.device && api < API_COUNT; api++)
        if (backends[api]->retire)
            backends[api]->retire(&executor->lane_state.lane);
    dispatch_recover(executor->dispatch);
    free(executor);
}
