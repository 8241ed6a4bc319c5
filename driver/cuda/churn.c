/* CUDA's churn: a step on a stream that is destroyed while the step is pending (LIFE-12). */
#if HAVE_CUDA
#include "driver/cuda/state.h"

static void follow(Door *door, CUstream later, CUstream earlier) {
    CUevent event = NULL;
    door_cuEventCreate(door, &event, CU_EVENT_DISABLE_TIMING);
    door_cuEventRecord(door, event, earlier);
    door_cuStreamWaitEvent(door, later, event, 0);
    door_begin_clean_up(door);
    if (event)
        door_cuEventDestroy(door, event);
    door_end_clean_up(door);
}

void cuda_churn(Lane *lane, const Operation *operation, Performer *perform) {
    Door *door = lane->door;
    CudaTimeline *timeline = &lane->cuda->timelines[operation->step.timeline];
    CUstream lasting = cuda_enter(lane, operation->step.timeline);
    CUstream brief = NULL;
    door_cuStreamCreate(door, &brief, CU_STREAM_NON_BLOCKING);
    if (!brief)
        return;
    follow(door, brief, lasting);
    timeline->stream = brief;
    perform(lane, operation);
    timeline->stream = lasting;
    follow(door, lasting, brief);
    door_begin_clean_up(door);
    door_cuStreamDestroy(door, brief);
    door_end_clean_up(door);
}
#endif
