/* CUDA's churn: a step on a stream, or in a graph, that is destroyed while the step is pending
 * (LIFE-12). */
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

static void perform_on_new_stream(Lane *lane, const Operation *operation, StepFn *perform) {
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

static void perform_in_graph(Lane *lane, const Operation *operation, StepFn *perform) {
    Dispatch *dispatch = lane->dispatch;
    CUstream stream = cuda_enter(lane, operation->step.timeline);
    CUgraph graph = NULL;
    CUgraphExec executable = NULL;
    call_cuStreamBeginCapture(dispatch, stream, CU_STREAM_CAPTURE_MODE_RELAXED);
    if (dispatch->failed)
        return;
    perform(lane, operation);
    /* Even after a failure, or the stream would stay of no use. */
    dispatch_begin_clean_up(dispatch);
    call_cuStreamEndCapture(dispatch, stream, &graph);
    dispatch_end_clean_up(dispatch);
    call_cuGraphInstantiateWithFlags(dispatch, &executable, graph, 0);
    call_cuGraphLaunch(dispatch, executable, stream);
    dispatch_begin_clean_up(dispatch);
    if (executable)
        call_cuGraphExecDestroy(dispatch, executable);
    if (graph)
        call_cuGraphDestroy(dispatch, graph);
    dispatch_end_clean_up(dispatch);
}

void cuda_churn(Lane *lane, const Operation *operation, StepFn *perform) {
    (operation->step.churn == CHURN_GRAPH ? perform_in_graph
                                          : perform_on_new_stream)(lane, operation, perform);
}
#endif
