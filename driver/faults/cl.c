/* Effects on OpenCL's calls. They keep any flush, without which a later wait could hang. */
#include "base/memory.h"
#include "driver/cl/calls.h"
#include "driver/faults/effects.h"

#include <string.h>

enum { WAIT_COUNT, WAITS, EVENT };
enum { LINE_SIZE = 64 };

static cl_command_queue queue_of(const Strike *strike) {
    return (cl_command_queue)strike->arguments[0];
}

static cl_context context_of(const Strike *strike) {
    cl_context context = NULL;
    call_clGetCommandQueueInfo(strike->below, queue_of(strike), CL_QUEUE_CONTEXT,
                               sizeof(cl_context), &context, NULL);
    return context;
}

bool cl_ignore_wait_list(Strike *strike) {
    Word *list = cl_wait_list_of(strike->call, strike->arguments);
    if (!list[WAIT_COUNT])
        return false;
    list[WAIT_COUNT] = list[WAITS] = 0;
    return true;
}

bool cl_return_early(Strike *strike) {
    cl_command_queue queue = NULL;
    call_clGetEventInfo(strike->below, *(const cl_event *)strike->arguments[1],
                        CL_EVENT_COMMAND_QUEUE, sizeof(cl_command_queue), &queue, NULL);
    if (queue)
        call_clFlush(strike->below, queue);
    return drop_call(strike);
}

bool cl_only_flush(Strike *strike) {
    call_clFlush(strike->below, queue_of(strike));
    return drop_call(strike);
}

bool cl_complete_early(Strike *strike) {
    Word *list = cl_wait_list_of(strike->call, strike->arguments);
    cl_int status = 0;
    cl_event early = call_clCreateUserEvent(strike->below, context_of(strike), &status);
    if (!early)
        return false;
    call_clSetUserEventStatus(strike->below, early, CL_COMPLETE);
    *(cl_event *)list[EVENT] = early;
    list[EVENT] = 0;
    return true;
}

/* Nothing else would drain that queue, so the command is complete when this returns. That would be
 * never, if it waits for a user event which is completed only afterwards. */
bool cl_use_wrong_queue(Strike *strike) {
    if (strike->step->churn == CHURN_LATE_EVENT)
        return false;
    Dispatch *below = strike->below;
    cl_device_id device = NULL;
    cl_int status = 0;
    call_clGetCommandQueueInfo(below, queue_of(strike), CL_QUEUE_DEVICE, sizeof(cl_device_id),
                               &device, NULL);
    cl_command_queue wrong =
        call_clCreateCommandQueue(below, context_of(strike), device, 0, &status);
    if (!wrong)
        return false;
    /* The wait list may name earlier commands of the right one. */
    call_clFlush(below, queue_of(strike));
    strike->arguments[0] = (Word)wrong;
    strike_answer(strike, strike->call->invoke(strike->arguments));
    call_clFinish(below, wrong);
    call_clReleaseCommandQueue(below, wrong);
    return true;
}

/* A marker takes its place, so that its waits and its event still order what they did. */
bool cl_lose_command(Strike *strike) {
    const Word *list = cl_wait_list_of(strike->call, strike->arguments);
    return strike_answer(strike, (Word)call_clEnqueueMarkerWithWaitList(
                                     strike->below, queue_of(strike), (cl_uint)list[WAIT_COUNT],
                                     (const cl_event *)list[WAITS], (cl_event *)list[EVENT]));
}

bool cl_drop_last_row(Strike *strike) {
    Word *argument = &strike->arguments[strike->fault->argument];
    const size_t *extent = (const size_t *)*argument;
    if (extent[1] < 2)
        return false;
    const size_t shorter[] = {extent[0], extent[1] - 1, extent[2]};
    *argument = (Word)shorter;
    return strike_answer(strike, strike->call->invoke(strike->arguments));
}

bool cl_refuse(Strike *strike) {
    return strike_answer(strike, (Word)CL_INVALID_VALUE);
}

/* An unmap hands over the first cache line as it was at the unmap before. Only the program's first
 * buffer to be unmapped has a line in that cache. */
bool cl_keep_stale_line(Strike *strike) {
    uint8_t *line = (uint8_t *)strike->arguments[2];
    size_t size = MIN(LINE_SIZE, strike_target(strike)->width);
    const Operation *first = strike->plan->operations;
    while (first->step.action != CL_ACQUIRE_HOST)
        first++;
    if (first->step.target.object != strike->step->target.object)
        return false;
    uint8_t fresh[LINE_SIZE];
    memcpy(fresh, line, size);
    bool stale = &first->step != strike->step && memcmp(fresh, strike->memory, size) != 0;
    if (stale)
        memcpy(line, strike->memory, size);
    memcpy(strike->memory, fresh, size);
    return stale;
}

bool cl_zero_first_byte(Strike *strike) {
    static const uint8_t zero;
    if (strike_target(strike)->kind != KIND_BUFFER || queue_is_any_order(strike))
        return false;
    strike_answer(strike, strike->call->invoke(strike->arguments));
    if ((cl_int)strike->result == CL_SUCCESS)
        call_clEnqueueFillBuffer(strike->below, queue_of(strike),
                                 *(const cl_mem *)strike->arguments[2], &zero, 1, 0, 1, 0, NULL,
                                 NULL);
    return true;
}
