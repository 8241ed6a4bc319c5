/* Effects on CUDA's calls. The wrong stream is the thread's own default one, which every context
 * has. */
#include "driver/faults/effects.h"

#if HAVE_CUDA
#include "driver/cuda/egl_calls.h"

#include <string.h>

_Static_assert(sizeof(CUeglFrame) <= FAULT_MEMORY_WORDS * sizeof(Word), "a frame must fit");

enum { FRAME_ARGUMENT = 1 };

static bool invoke_with(Injection *injection, size_t argument, const void *pointer) {
    injection->arguments[argument] = (Word)pointer;
    return injection_answer(injection, injection->call->invoke(injection->arguments));
}

bool cuda_use_wrong_stream(Injection *injection) {
    Word *stream = &injection->arguments[injection->fault->argument];
    bool right = *stream == (Word)CU_STREAM_PER_THREAD;
    *stream = (Word)CU_STREAM_PER_THREAD;
    return !right;
}

void cuda_drain_wrong_streams(const Call *call) {
    if (call == &info_cuStreamSynchronize)
        info_cuCtxSynchronize.invoke(NULL);
}

/* The work comes too soon and never too late, when its memory might no longer be mapped. */
bool cuda_run_on_wrong_stream(Injection *injection) {
    if (!cuda_use_wrong_stream(injection))
        return false;
    injection_answer(injection, injection->call->invoke(injection->arguments));
    call_cuStreamSynchronize(injection->below, CU_STREAM_PER_THREAD);
    return true;
}

/* The same on a stream that waits for no other, as the thread's own does for the legacy one. */
bool cuda_run_unblocked(Injection *injection) {
    CUstream wrong = NULL;
    if (call_cuStreamCreate(injection->below, &wrong, CU_STREAM_NON_BLOCKING) != CUDA_SUCCESS)
        return false;
    invoke_with(injection, injection->fault->argument, wrong);
    call_cuStreamSynchronize(injection->below, wrong);
    call_cuStreamDestroy(injection->below, wrong);
    return true;
}

bool cuda_point_to_wrong_stream(Injection *injection) {
    static CUstream wrong = CU_STREAM_PER_THREAD;
    Word *pointer = &injection->arguments[injection->fault->argument];
    bool right = *(CUstream *)*pointer == wrong;
    *pointer = (Word)&wrong;
    return !right;
}

bool cuda_drop_last_row(Injection *injection) {
    CUDA_MEMCPY3D copy = *(const CUDA_MEMCPY3D *)injection->arguments[0];
    return --copy.Height > 0 && invoke_with(injection, 0, &copy);
}

bool cuda_shift_left(Injection *injection) {
    CUDA_MEMCPY3D copy = *(const CUDA_MEMCPY3D *)injection->arguments[0];
    size_t texel = object_texel_size(injection_target(injection));
    if (copy.dstXInBytes < texel)
        return false;
    copy.dstXInBytes -= texel;
    return invoke_with(injection, 0, &copy);
}

/* The two chroma planes have one size. */
bool cuda_swap_planes(Injection *injection) {
    const CUeglFrame *right = (const CUeglFrame *)injection->arguments[FRAME_ARGUMENT];
    CUeglFrame frame = *right;
    if (frame.planeCount != 3)
        return false;
    frame.frame.pPitch[1] = right->frame.pPitch[2];
    frame.frame.pPitch[2] = right->frame.pPitch[1];
    return invoke_with(injection, FRAME_ARGUMENT, &frame);
}

/* The next acquire or release on the same EGLStream as this one, or NO_STEP. */
static uint32_t next_in_stream(const Plan *plan, uint32_t time) {
    const Object *objects = plan->program->objects;
    uint8_t stream = objects[plan->operations[time].step.target.object].stream;
    while (++time < plan->count) {
        const Step *step = &plan->operations[time].step;
        if (action_transfers_ownership(step->action) &&
            object_has(&objects[step->target.object], BRIDGE_EGL_STREAM) &&
            objects[step->target.object].stream == stream)
            return time;
    }
    return NO_STEP;
}

static bool comes_back(const Plan *plan, uint32_t present) {
    uint32_t frame = plan->operations[present].step.target.object;
    for (uint32_t time = present; time < plan->count; time++)
        if (plan->operations[time].step.action == CUDA_RETURN_FRAME &&
            plan->operations[time].step.target.object == frame)
            return true;
    return false;
}

/* The first of two presents that can change places: nothing waits for the one before the other has
 * come, and neither frame is taken back, so that the stream is as full as ever for every call. */
static uint32_t find_pair(const Plan *plan) {
    for (uint32_t time = 0; time < plan->count; time++) {
        if (plan->operations[time].step.action != CUDA_PRESENT_FRAME)
            continue;
        uint32_t next = next_in_stream(plan, time);
        if (next != NO_STEP && plan->operations[next].step.action == CUDA_PRESENT_FRAME &&
            !comes_back(plan, time))
            return time;
    }
    return NO_STEP;
}

bool cuda_swap_frames(Injection *injection) {
    uint32_t first = find_pair(injection->plan);
    if (first == injection->time) {
        memcpy(injection->memory, (const void *)injection->arguments[FRAME_ARGUMENT],
               sizeof(CUeglFrame));
        return drop_call(injection);
    }
    if (first == NO_STEP || next_in_stream(injection->plan, first) != injection->time)
        return false;
    CUeglFrame held;
    memcpy(&held, injection->memory, sizeof held);
    Word status = injection->call->invoke(injection->arguments);
    return status ? injection_answer(injection, status)
                  : invoke_with(injection, FRAME_ARGUMENT, &held);
}
#else
/* No CUDA call is ever made, and the table still lists these faults. */
static bool leave_alone(Injection *injection __attribute__((unused))) {
    return false;
}

void cuda_drain_wrong_streams(const Call *call __attribute__((unused))) {
}

#define ABSENT __attribute__((alias("leave_alone")))
// NOLINTBEGIN(readability-redundant-declaration)
Effect cuda_use_wrong_stream ABSENT, cuda_run_on_wrong_stream ABSENT, cuda_run_unblocked ABSENT,
    cuda_point_to_wrong_stream ABSENT, cuda_drop_last_row ABSENT, cuda_shift_left ABSENT,
    cuda_swap_planes ABSENT, cuda_swap_frames ABSENT;
// NOLINTEND(readability-redundant-declaration)
#endif
