/* Effects on OpenCL's calls. They keep any flush, without which a later wait could hang. */
#include "base/memory.h"
#include "driver/cl/calls.h"
#include "driver/faults/effects.h"

#include <string.h>

enum { WAIT_COUNT, WAITS, EVENT };
enum { LINE_SIZE = 64 };

static cl_command_queue queue_of(const Injection *injection) {
    return (cl_command_queue)injection->arguments[0];
}

static cl_context context_of(const Injection *injection) {
    cl_context context = NULL;
    call_clGetCommandQueueInfo(injection->below, queue_of(injection), CL_QUEUE_CONTEXT,
                               sizeof(cl_context), &context, NULL);
    return context;
}

bool cl_ignore_wait_list(Injection *injection) {
    Word *list = cl_wait_list_of(injection->call, injection->arguments);
    if (!list[WAIT_COUNT])
        return false;
    list[WAIT_COUNT] = list[WAITS] = 0;
    return true;
}

bool cl_return_early(Injection *injection) {
    cl_command_queue queue = NULL;
    call_clGetEventInfo(injection->below, *(const cl_event *)injection->arguments[1],
                        CL_EVENT_COMMAND_QUEUE, sizeof(cl_command_queue), &queue, NULL);
    if (queue)
        call_clFlush(injection->below, queue);
    return drop_call(injection);
}

bool cl_only_flush(Injection *injection) {
    call_clFlush(injection->below, queue_of(injection));
    return drop_call(injection);
}

bool cl_complete_early(Injection *injection) {
    Word *list = cl_wait_list_of(injection->call, injection->arguments);
    cl_int status = 0;
    cl_event early = call_clCreateUserEvent(injection->below, context_of(injection), &status);
    if (!early)
        return false;
    call_clSetUserEventStatus(injection->below, early, CL_COMPLETE);
    *(cl_event *)list[EVENT] = early;
    list[EVENT] = 0;
    return true;
}

/* Nothing else would drain the wrong queue, so the command is complete when this returns. That
 * would be never, if it waits for a user event which is completed only afterwards. */
bool cl_use_wrong_queue(Injection *injection) {
    if (injection->step->churn == CHURN_LATE_EVENT)
        return false;
    Dispatch *below = injection->below;
    cl_device_id device = NULL;
    cl_int status = 0;
    call_clGetCommandQueueInfo(below, queue_of(injection), CL_QUEUE_DEVICE, sizeof(cl_device_id),
                               &device, NULL);
    cl_command_queue wrong =
        call_clCreateCommandQueue(below, context_of(injection), device, 0, &status);
    if (!wrong)
        return false;
    /* The wait list may name earlier commands of the right queue. */
    call_clFlush(below, queue_of(injection));
    injection->arguments[0] = (Word)wrong;
    injection_answer(injection, injection->call->invoke(injection->arguments));
    call_clFinish(below, wrong);
    call_clReleaseCommandQueue(below, wrong);
    return true;
}

/* A marker takes the command's place, so that its waits and its event still order what they did. */
bool cl_lose_command(Injection *injection) {
    const Word *list = cl_wait_list_of(injection->call, injection->arguments);
    return injection_answer(injection,
                            (Word)call_clEnqueueMarkerWithWaitList(
                                injection->below, queue_of(injection), (cl_uint)list[WAIT_COUNT],
                                (const cl_event *)list[WAITS], (cl_event *)list[EVENT]));
}

bool cl_drop_last_row(Injection *injection) {
    Word *argument = &injection->arguments[injection->fault->argument];
    const size_t *extent = (const size_t *)*argument;
    if (extent[1] < 2)
        return false;
    const size_t shorter[] = {extent[0], extent[1] - 1, extent[2]};
    *argument = (Word)shorter;
    return injection_answer(injection, injection->call->invoke(injection->arguments));
}

bool cl_refuse(Injection *injection) {
    return injection_answer(injection, (Word)CL_INVALID_VALUE);
}

/* The driver is not asked, so nothing is mapped. */
bool cl_accept_map(Injection *injection) {
    *(cl_int *)injection->arguments[injection->call->count - 1] = CL_SUCCESS;
    return drop_call(injection);
}

/* An unmap hands over the first cache line as it was at the unmap before. Only the program's first
 * buffer to be unmapped has a line in that cache. */
bool cl_keep_stale_line(Injection *injection) {
    uint8_t *line = (uint8_t *)injection->arguments[2];
    size_t size = MIN(LINE_SIZE, injection_target(injection)->width);
    const Operation *first = injection->plan->operations;
    while (first->step.action != CL_ACQUIRE_HOST)
        first++;
    if (first->step.target.object != injection->step->target.object)
        return false;
    uint8_t fresh[LINE_SIZE];
    memcpy(fresh, line, size);
    bool stale = &first->step != injection->step && memcmp(fresh, injection->memory, size) != 0;
    if (stale)
        memcpy(line, injection->memory, size);
    memcpy(injection->memory, fresh, size);
    return stale;
}

bool cl_zero_first_byte(Injection *injection) {
    static const uint8_t zero;
    if (injection_target(injection)->kind != KIND_BUFFER || queue_is_any_order(injection))
        return false;
    injection_answer(injection, injection->call->invoke(injection->arguments));
    if ((cl_int)injection->result == CL_SUCCESS)
        call_clEnqueueFillBuffer(
            injection->below, queue_of(injection),
            ((const cl_mem *)injection->arguments[2])[(cl_uint)injection->arguments[1] - 1], &zero,
            1, 0, 1, 0, NULL, NULL);
    return true;
}
