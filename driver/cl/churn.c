/* OpenCL's churn: queues, views, user events and callbacks that come and go round a command. */
#include "program/churn.h"
#include "driver/cl/state.h"
#include "driver/dispatch/script.h"

enum { FAILED_STATUS = -1, SCRATCH_SIZE = 64 };

/* These two put all that is in one queue before whatever follows in another. */
static cl_event mark(Dispatch *dispatch, cl_command_queue queue) {
    cl_event marker = NULL;
    call_clEnqueueMarkerWithWaitList(dispatch, queue, 0, NULL, &marker);
    return marker;
}

static void follow(Dispatch *dispatch, cl_command_queue queue, cl_event marker) {
    call_clEnqueueBarrierWithWaitList(dispatch, queue, 1, &marker, NULL);
    cl_release_event(dispatch, &marker);
}

static void on_a_new_queue(Lane *lane, const Operation *operation, StepFn *perform) {
    Dispatch *dispatch = lane->dispatch;
    ClTimeline *timeline = &lane->cl->timelines[operation->step.timeline];
    cl_command_queue original = timeline->queue;
    cl_command_queue temporary = cl_new_queue(lane->device, timeline->context->handle, 0);
    if (!temporary)
        return;
    cl_event before = mark(dispatch, original);
    call_clFlush(dispatch, original);
    follow(dispatch, temporary, before);
    timeline->queue = temporary;
    perform(lane, operation);
    timeline->queue = original;
    cl_event after = mark(dispatch, temporary);
    /* This is the only flush that the command gets. */
    cl_drop_queue(dispatch, temporary);
    follow(dispatch, original, after);
}

static void behind_a_user_event(Lane *lane, const Operation *operation, StepFn *perform) {
    Dispatch *dispatch = lane->dispatch;
    ClTimeline *timeline = &lane->cl->timelines[operation->step.timeline];
    bool is_early = operation->step.churn == CHURN_EARLY_EVENT;
    cl_int status = 0;
    cl_event event = call_clCreateUserEvent(dispatch, timeline->context->handle, &status);
    if (!event)
        return;
    /* A command that waited for an event that never completes would hang the drain. */
    dispatch_begin_clean_up(dispatch);
    call_clRetainEvent(dispatch, event);
    cl_list_event(timeline, event);
    if (is_early)
        call_clSetUserEventStatus(dispatch, event, CL_COMPLETE);
    dispatch_end_clean_up(dispatch);
    perform(lane, operation);
    dispatch_begin_clean_up(dispatch);
    if (!is_early)
        call_clSetUserEventStatus(dispatch, event, CL_COMPLETE);
    dispatch_end_clean_up(dispatch);
    cl_release_event(dispatch, &event);
}

static void expect_failure(Dispatch *dispatch, Churn churn, const Call *call, Word *arguments) {
    Refusal refusal = {"churn", churn_names[churn], "CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST"};
    dispatch_pass_invalid(dispatch, call, arguments, &refusal);
}

/* It outlasts a read that the driver runs after all. */
static uint8_t *sink_for(Dispatch *dispatch) {
    static uint8_t sink[SCRATCH_SIZE];
    if (dispatch->script)
        script_block(dispatch, sink, sizeof sink, "sink");
    return sink;
}

static cl_event read_behind(Dispatch *dispatch, cl_command_queue queue, cl_mem buffer,
                            cl_event cause) {
    cl_event read = NULL;
    call_clEnqueueReadBuffer(dispatch, queue, buffer, CL_FALSE, 0, SCRATCH_SIZE, sink_for(dispatch),
                             1, &cause, &read);
    return read;
}

static void read_behind_a_failure(Dispatch *dispatch, Churn churn, cl_command_queue queue,
                                  cl_mem buffer, cl_event cause) {
    if (churn == CHURN_EARLY_FAILURE) {
        call_clSetUserEventStatus(dispatch, cause, FAILED_STATUS);
        expect_failure(dispatch, churn, &info_clEnqueueReadBuffer,
                       (Word[MAX_ARGUMENTS]){(Word)queue, (Word)buffer, CL_TRUE, 0, SCRATCH_SIZE,
                                             (Word)sink_for(dispatch), 1, (Word)&cause, 0});
        return;
    }
    cl_event read = read_behind(dispatch, queue, buffer, cause);
    call_clSetUserEventStatus(dispatch, cause, FAILED_STATUS);
    expect_failure(dispatch, churn, &info_clWaitForEvents, (Word[MAX_ARGUMENTS]){1, (Word)&read});
    cl_release_event(dispatch, &read);
}

/* The command has been issued. */
static void call_back(Lane *lane, const Step *step) {
    Dispatch *dispatch = lane->dispatch;
    ClTimeline *timeline = &lane->cl->timelines[step->timeline];
    cl_int status = 0;
    if (step->churn == CHURN_CALLBACK) {
        for (cl_int type = CL_SUBMITTED; type >= CL_COMPLETE; type--)
            cl_add_callback(lane, step, timeline->last, type, NULL);
        return;
    }
    cl_event next = call_clCreateUserEvent(dispatch, timeline->context->handle, &status);
    call_clRetainEvent(dispatch, next);
    cl_add_callback(lane, step, timeline->last, CL_COMPLETE, next);
    follow(dispatch, timeline->queue, next);
}

static void call_back_after_failure(Lane *lane, const Step *step, cl_command_queue queue,
                                    cl_mem buffer, cl_event cause) {
    Dispatch *dispatch = lane->dispatch;
    size_t pending = lane->cl->timelines[step->timeline].callback_count;
    cl_event read = NULL;
    if (step->churn == CHURN_FAILED_COMMAND_CALLBACK) {
        read = read_behind(dispatch, queue, buffer, cause);
        call_clFlush(dispatch, queue);
    }
    cl_add_callback(lane, step, read ? read : cause, CL_COMPLETE, NULL);
    call_clSetUserEventStatus(dispatch, cause, FAILED_STATUS);
    cl_await_callbacks(lane, step->timeline, pending);
    cl_release_event(dispatch, &read);
}

/* A context in which a command has failed may be unusable, so this has one of its own. */
static void fail_an_event(Lane *lane, const Step *step) {
    Dispatch *dispatch = lane->dispatch;
    cl_int status = 0;
    cl_context context = cl_new_context(lane->device);
    cl_command_queue queue = cl_new_queue(lane->device, context, 0);
    cl_mem buffer = call_clCreateBuffer(dispatch, context, 0, SCRATCH_SIZE, NULL, &status);
    cl_event cause = call_clCreateUserEvent(dispatch, context, &status);
    if (step->churn >= CHURN_FAILED_EVENT_CALLBACK)
        call_back_after_failure(lane, step, queue, buffer, cause);
    else
        read_behind_a_failure(dispatch, step->churn, queue, buffer, cause);
    cl_release_event(dispatch, &cause);
    cl_drop_memory(dispatch, buffer);
    cl_drop_queue(dispatch, queue);
    dispatch_begin_clean_up(dispatch);
    if (context)
        call_clReleaseContext(dispatch, context);
    dispatch_end_clean_up(dispatch);
}

void cl_drop_view(Lane *lane, size_t view) {
    call_clReleaseMemObject(lane->dispatch, lane->cl->views[view]);
    lane->cl->views[view] = NULL;
}

void cl_churn(Lane *lane, const Operation *operation, StepFn *perform) {
    Churn churn = operation->step.churn;
    if (churn == CHURN_QUEUE) {
        on_a_new_queue(lane, operation, perform);
    } else if (churn == CHURN_EARLY_EVENT || churn == CHURN_LATE_EVENT) {
        behind_a_user_event(lane, operation, perform);
    } else {
        perform(lane, operation);
        /* A long block's later rounds get no callbacks, but one of a failure always has room. */
        size_t pending = lane->cl->timelines[operation->step.timeline].callback_count;
        if (lane->dispatch->failed)
            return;
        if (churn >= CHURN_EARLY_FAILURE)
            fail_an_event(lane, &operation->step);
        else if (pending + CL_SUBMITTED + 1 < MAX_PENDING_CALLBACKS)
            call_back(lane, &operation->step);
    }
}
