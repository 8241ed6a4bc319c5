/* OpenCL events: wait lists, signals, waits, stalls and draining. */
#include "base/memory.h"
#include "driver/backend/stall_gates.h"
#include "driver/cl/state.h"
#include "driver/dispatch/script.h"

void cl_release_event(Dispatch *dispatch, cl_event *event) {
    /* Also after a failure, or the event would leak. */
    dispatch_begin_clean_up(dispatch);
    if (*event)
        call_clReleaseEvent(dispatch, *event);
    dispatch_end_clean_up(dispatch);
    *event = NULL;
}

void cl_list_event(ClTimeline *timeline, cl_event event) {
    timeline->waits = memory_reserve(timeline->waits, &timeline->wait_capacity,
                                     timeline->wait_count + 1, sizeof(cl_event));
    timeline->waits[timeline->wait_count++] = event;
}

ClCommand cl_command_begin(Lane *lane, const Operation *operation) {
    ClTimeline *timeline = &lane->cl->timelines[operation->step.timeline];
    if (operation->step.trails) {
        cl_list_event(timeline, timeline->last);
        timeline->last = NULL;
    }
    cl_release_event(lane->dispatch, &timeline->last);
    return (ClCommand){lane->dispatch, timeline, operation->wants_event ? &timeline->last : NULL};
}

void cl_command_end(const ClCommand *command) {
    ClTimeline *timeline = command->timeline;
    while (timeline->wait_count)
        cl_release_event(command->dispatch, &timeline->waits[--timeline->wait_count]);
}

void cl_signal(Lane *lane, const Operation *operation) {
    ClTimeline *timeline = &lane->cl->timelines[operation->step.timeline];
    cl_event *event = &lane->cl->events[operation->step.sync];
    if (operation->step.action == CL_SIGNAL_MARKER) {
        ClCommand command = cl_command_begin(lane, operation);
        command.event = &timeline->last;
        call_clEnqueueMarkerWithWaitList(QUEUE(command), WAIT_LIST(command));
        cl_command_end(&command);
    }
    cl_release_event(lane->dispatch, event);
    call_clRetainEvent(lane->dispatch, timeline->last);
    *event = lane->dispatch->failed ? NULL : timeline->last;
    lane->cl->event_contexts[operation->step.sync] = timeline->context->handle;
}

void cl_wait_for(Lane *lane, const Step *wait, cl_event event) {
    ClTimeline *timeline = &lane->cl->timelines[wait->timeline];
    if (action_has(wait->action, TRAIT_BLOCKS)) {
        call_clWaitForEvents(lane->dispatch, 1, &event);
        cl_release_event(lane->dispatch, &event);
        return;
    }
    cl_list_event(timeline, event);
}

void cl_barrier(Lane *lane, const Operation *operation) {
    ClCommand command = cl_command_begin(lane, operation);
    call_clEnqueueBarrierWithWaitList(QUEUE(command), WAIT_LIST(command));
    cl_command_end(&command);
}

void cl_wait(Lane *lane, const Operation *operation) {
    cl_event event = lane->cl->events[operation->step.sync];
    if (operation->step.action == CL_WAIT_HOST) {
        call_clWaitForEvents(lane->dispatch, 1, &event);
        return;
    }
    call_clRetainEvent(lane->dispatch, event);
    cl_wait_for(lane, &operation->step, event);
    if (operation->step.action == CL_WAIT_BARRIER)
        cl_barrier(lane, operation);
}

static void complete(Dispatch *dispatch, void *event) {
    call_clSetUserEventStatus(dispatch, event, CL_COMPLETE);
    call_clReleaseEvent(dispatch, event);
}

void cl_prepare_stalls(Lane *lane, uint8_t timeline) {
    ClContext *context = lane->cl->timelines[timeline].context;
    if (lane_stalls_by(lane, timeline, CL_STALL_WAIT) && !context->helpers[timeline])
        context->helpers[timeline] = cl_new_queue(lane->device, context->handle, 0);
}

void cl_stall(Lane *lane, const Operation *operation) {
    const Step *step = &operation->step;
    ClTimeline *timeline = &lane->cl->timelines[step->timeline];
    cl_int status = 0;
    cl_event gate = call_clCreateUserEvent(lane->dispatch, timeline->context->handle, &status);
    cl_event passed = NULL;
    if (!gate)
        return;
    if (step->action == CL_STALL_WAIT) {
        cl_command_queue helper = timeline->context->helpers[step->timeline];
        call_clEnqueueMarkerWithWaitList(lane->dispatch, helper, 1, &gate, &passed);
        call_clFlush(lane->dispatch, helper);
    }
    cl_event awaited = passed ? passed : gate;
    if (plan_stalls_one_command(lane->plan, operation)) {
        call_clRetainEvent(lane->dispatch, awaited);
        cl_list_event(timeline, lane->dispatch->failed ? NULL : awaited);
    } else {
        call_clEnqueueBarrierWithWaitList(lane->dispatch, timeline->queue, 1, &awaited, NULL);
    }
    cl_release_event(lane->dispatch, &passed);
    if (lane->dispatch->script)
        script_gate(lane->dispatch, operation, gate);
    else
        stall_gates_close(step->amount, operation->consumer, complete, gate);
}

void cl_drain(Lane *lane, uint8_t timeline) {
    cl_command_queue queue = lane->cl->timelines[timeline].queue;
    cl_event marker = NULL;
    if (!queue)
        return;
    call_clEnqueueMarkerWithWaitList(lane->dispatch, queue, 0, NULL, &marker);
    call_clFinish(lane->dispatch, queue);
    if (marker)
        call_clWaitForEvents(lane->dispatch, 1, &marker);
    cl_release_event(lane->dispatch, &marker);
    cl_await_callbacks(lane, timeline, 0);
}

void cl_release_events(Lane *lane) {
    for (size_t i = 0; i < lane->program->sync_count; i++)
        cl_release_event(lane->dispatch, &lane->cl->events[i]);
    for (size_t i = 0; i < lane->program->timeline_count; i++) {
        ClTimeline *timeline = &lane->cl->timelines[i];
        cl_command_end(&(ClCommand){lane->dispatch, timeline});
        cl_release_event(lane->dispatch, &timeline->last);
    }
}
