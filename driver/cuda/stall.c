/* Holds a CUDA stream back with a host function that waits for a gate. */
#if HAVE_CUDA
#include "driver/backend/stall_gates.h"
#include "driver/cuda/state.h"
#include "driver/dispatch/script.h"

CUstream cuda_prepare_helper(Dispatch *dispatch, CudaContext *context, uint8_t timeline) {
    CudaHelper *helper = &context->helpers[timeline];
    if (!helper->stream)
        call_cuStreamCreate(dispatch, &helper->stream, CU_STREAM_NON_BLOCKING);
    if (!helper->passed)
        call_cuEventCreate(dispatch, &helper->passed, CU_EVENT_DISABLE_TIMING);
    return helper->stream;
}

static void CUDA_CB hold_stream(void *gate) {
    stall_gates_await((Gate)gate);
}

void cuda_close_gate(Dispatch *dispatch, CUstream stream, const Operation *stall) {
    if (dispatch->script) {
        Word variable = script_gate(dispatch, stall, NULL);
        call_cuLaunchHostFunc(dispatch, stream, (CUhostFn)script_wide(dispatch, "await_gate"),
                              (void *)script_wide(dispatch, "&$w", variable));
        return;
    }
    Gate gate = stall_gates_close(stall->step.amount, stall->consumer, NULL, NULL);
    call_cuLaunchHostFunc(dispatch, stream, hold_stream, (void *)gate);
}

void cuda_stall(Lane *lane, const Operation *operation) {
    cuda_close_gate(lane->dispatch, cuda_enter(lane, operation->step.timeline), operation);
}

void cuda_stall_by_wait(Lane *lane, const Operation *operation) {
    uint8_t timeline = operation->step.timeline;
    CUstream stream = cuda_enter(lane, timeline);
    const CudaHelper *helper = &lane->cuda->timelines[timeline].context->helpers[timeline];
    cuda_close_gate(lane->dispatch, helper->stream, operation);
    call_cuEventRecord(lane->dispatch, helper->passed, helper->stream);
    call_cuStreamWaitEvent(lane->dispatch, stream, helper->passed, 0);
}
#endif
