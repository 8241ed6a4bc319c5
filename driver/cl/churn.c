/* OpenCL's churn: queues, views and user events that come and go round a command. */
#include "program/churn.h"
#include "driver/cl/state.h"
#include "driver/dispatch/script.h"

enum { FAILED_STATUS = -1, SCRATCH_SIZE = 64 };

/* These two put all that is in one queue before whatever follows in another. */
static cl_event mark(Door *door, cl_command_queue queue) {
    cl_event marker = NULL;
    door_clEnqueueMarkerWithWaitList(door, queue, 0, NULL, &marker);
    return marker;
}

static void follow(Door *door, cl_command_queue queue, cl_event marker) {
    door_clEnqueueBarrierWithWaitList(door, queue, 1, &marker, NULL);
    cl_release_event(door, &marker);
}

static void on_a_new_queue(Lane *lane, const Operation *operation, Performer *perform) {
    Door *door = lane->door;
    ClTimeline *timeline = &lane->cl->timelines[operation->step.timeline];
    cl_command_queue lasting = timeline->queue;
    cl_int status = 0;
    cl_command_queue brief = door_clCreateCommandQueue(door, timeline->context->handle,
                                                       lane->device->cl->handle, 0, &status);
    if (!brief)
        return;
    cl_event before = mark(door, lasting);
    door_clFlush(door, lasting);
    follow(door, brief, before);
    timeline->queue = brief;
    perform(lane, operation);
    timeline->queue = lasting;
    cl_event after = mark(door, brief);
    /* This is the only flush that the command gets. */
    door_begin_clean_up(door);
    door_clReleaseCommandQueue(door, brief);
    door_end_clean_up(door);
    follow(door, lasting, after);
}

static void behind_a_user_event(Lane *lane, const Operation *operation, Performer *perform) {
    Door *door = lane->door;
    ClTimeline *timeline = &lane->cl->timelines[operation->step.timeline];
    bool is_early = operation->step.churn == CHURN_EARLY_EVENT;
    cl_int status = 0;
    cl_event event = door_clCreateUserEvent(door, timeline->context->handle, &status);
    if (!event)
        return;
    /* A command that waited for an event that never completes would hang the drain. */
    door_begin_clean_up(door);
    door_clRetainEvent(door, event);
    cl_list_event(timeline, event);
    if (is_early)
        door_clSetUserEventStatus(door, event, CL_COMPLETE);
    door_end_clean_up(door);
    perform(lane, operation);
    door_begin_clean_up(door);
    if (!is_early)
        door_clSetUserEventStatus(door, event, CL_COMPLETE);
    door_end_clean_up(door);
    cl_release_event(door, &event);
}

static void expect_failure(Door *door, Churn churn, const Call *call, Word *arguments) {
    Refusal refusal = {"churn", churn_names[churn], "CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST"};
    door_pass_invalid(door, call, arguments, &refusal);
}

static void read_behind_a_failure(Door *door, Churn churn, cl_command_queue queue, cl_mem buffer,
                                  cl_event cause) {
    static uint8_t sink[SCRATCH_SIZE]; /* outlasts a read that the driver runs after all */
    cl_event read = NULL;
    if (door->script)
        script_block(door, sink, sizeof sink, "sink");
    if (churn == CHURN_EARLY_FAILURE) {
        door_clSetUserEventStatus(door, cause, FAILED_STATUS);
        expect_failure(door, churn, &call_clEnqueueReadBuffer,
                       (Word[MAX_ARGUMENTS]){(Word)queue, (Word)buffer, CL_TRUE, 0, sizeof sink,
                                             (Word)sink, 1, (Word)&cause, 0});
        return;
    }
    door_clEnqueueReadBuffer(door, queue, buffer, CL_FALSE, 0, sizeof sink, sink, 1, &cause, &read);
    door_clSetUserEventStatus(door, cause, FAILED_STATUS);
    expect_failure(door, churn, &call_clWaitForEvents, (Word[MAX_ARGUMENTS]){1, (Word)&read});
    cl_release_event(door, &read);
}

/* A context in which a command has failed may be unusable, so this has one of its own. */
static void fail_an_event(Lane *lane, Churn churn) {
    Door *door = lane->door;
    cl_int status = 0;
    cl_context context = cl_new_context(lane->device);
    cl_command_queue queue =
        door_clCreateCommandQueue(door, context, lane->device->cl->handle, 0, &status);
    cl_mem buffer = door_clCreateBuffer(door, context, 0, SCRATCH_SIZE, NULL, &status);
    cl_event cause = door_clCreateUserEvent(door, context, &status);
    read_behind_a_failure(door, churn, queue, buffer, cause);
    cl_release_event(door, &cause);
    door_begin_clean_up(door);
    if (buffer)
        door_clReleaseMemObject(door, buffer);
    if (queue)
        door_clReleaseCommandQueue(door, queue);
    if (context)
        door_clReleaseContext(door, context);
    door_end_clean_up(door);
}

void cl_drop_view(Lane *lane, size_t view) {
    door_clReleaseMemObject(lane->door, lane->cl->views[view]);
    lane->cl->views[view] = NULL;
}

void cl_churn(Lane *lane, const Operation *operation, Performer *perform) {
    Churn churn = operation->step.churn;
    if (churn == CHURN_QUEUE) {
        on_a_new_queue(lane, operation, perform);
    } else if (churn == CHURN_EARLY_EVENT || churn == CHURN_LATE_EVENT) {
        behind_a_user_event(lane, operation, perform);
    } else {
        perform(lane, operation);
        if (!lane->door->failed)
            fail_an_event(lane, churn);
    }
}
