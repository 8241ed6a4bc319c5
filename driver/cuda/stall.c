/* Holds a CUDA stream back with a host function that waits for a gate. */
#if HAVE_CUDA
#include "driver/backend/stall_gates.h"
#include "driver/cuda/state.h"
#include "driver/dispatch/script.h"

CUstream cuda_prepare_helper(Door *door, CudaContext *context, uint8_t timeline) {
    CudaHelper *helper = &context->helpers[timeline];
    if (!helper->stream)
        door_cuStreamCreate(door, &helper->stream, CU_STREAM_NON_BLOCKING);
    if (!helper->passed)
        door_cuEventCreate(door, &helper->passed, CU_EVENT_DISABLE_TIMING);
    return helper->stream;
}

static void CUDA_CB hold_stream(void *gate) {
    gates_await((Gate)gate);
}

void cuda_close_gate(Door *door, CUstream stream, const Operation *stall) {
    if (door->script) {
        Word variable = script_gate(door, stall, NULL);
        door_cuLaunchHostFunc(door, stream, (CUhostFn)script_wide(door, "await_gate"),
                              (void *)script_wide(door, "&$w", variable));
        return;
    }
    Gate gate = gates_close(stall->step.amount, stall->consumer, NULL, NULL);
    door_cuLaunchHostFunc(door, stream, hold_stream, (void *)gate);
}

void cuda_stall(Lane *lane, const Operation *operation) {
    cuda_close_gate(lane->door, cuda_enter(lane, operation->step.timeline), operation);
}

void cuda_stall_by_wait(Lane *lane, const Operation *operation) {
    uint8_t timeline = operation->step.timeline;
    CUstream stream = cuda_enter(lane, timeline);
    const CudaHelper *helper = &lane->cuda->timelines[timeline].context->helpers[timeline];
    cuda_close_gate(lane->door, helper->stream, operation);
    door_cuEventRecord(lane->door, helper->passed, helper->stream);
    door_cuStreamWaitEvent(lane->door, stream, helper->passed, 0);
}
#endif
