/* CUDA's churn: a step on a stream that is destroyed while the step is pending (LIFE-12). */
#if HAVE_CUDA
#include "driver/cuda/state.h"

static void follow(Dispatch *dispatch, CUstream later, CUstream earlier) {
    CUevent event = NULL;
    call_cuEventCreate(dispatch, &event, CU_EVENT_DISABLE_TIMING);
    call_cuEventRecord(dispatch, event, earlier);
    call_cuStreamWaitEvent(dispatch, later, event, 0);
    dispatch_begin_clean_up(dispatch);
    if (event)
        call_cuEventDestroy(dispatch, event);
    dispatch_end_clean_up(dispatch);
}

void cuda_churn(Lane *lane, const Operation *operation, StepFn *perform) {
    Dispatch *dispatch = lane->dispatch;
    CudaTimeline *timeline = &lane->cuda->timelines[operation->step.timeline];
    CUstream original = cuda_enter(lane, operation->step.timeline);
    CUstream temporary = NULL;
    call_cuStreamCreate(dispatch, &temporary, CU_STREAM_NON_BLOCKING);
    if (!temporary)
        return;
    follow(dispatch, temporary, original);
    timeline->stream = temporary;
    perform(lane, operation);
    timeline->stream = original;
    follow(dispatch, original, temporary);
    dispatch_begin_clean_up(dispatch);
    call_cuStreamDestroy(dispatch, temporary);
    dispatch_end_clean_up(dispatch);
}
#endif
