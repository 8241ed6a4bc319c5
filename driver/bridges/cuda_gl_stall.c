#include "driver/bridges/cuda_gl_stall.h"

#if HAVE_CUDA
#include "base/memory.h"
#include "driver/cuda/state.h"
#include "driver/gl/state.h"

#include <stdlib.h>

/* A map flushes GL, which a stall must not. So each stall has its own buffer, mapped before the
 * first step, and those past this many do nothing. */
enum { MAX_HOLDS = 64, BUFFER_SIZE = 256 };

typedef struct {
    const Operation *stall;
    GLuint buffer;
    CUgraphicsResource resource;
    CUstream stream;
    bool mapped;
} Hold;

typedef struct {
    uint8_t cuda_timeline; /* in whose context the buffers are registered */
    size_t count;
    Hold holds[MAX_HOLDS];
} Holds;

/* Every interop call needs the buffer's GL context current (CUGL-1). */
static void enter(Lane *lane, const Holds *all, const Hold *hold) {
    gl_enter(lane, hold->stall->step.timeline);
    cuda_enter(lane, all->cuda_timeline);
}

static void prepare(Lane *lane, const Holds *all, Hold *hold) {
    Dispatch *dispatch = lane->dispatch;
    enter(lane, all, hold);
    hold->stream = cuda_prepare_helper(dispatch, lane->cuda->timelines[all->cuda_timeline].context,
                                       hold->stall->step.timeline);
    hold->buffer = gl_new_buffer(dispatch);
    call_glBufferData(dispatch, GL_COPY_WRITE_BUFFER, BUFFER_SIZE, NULL, GL_DYNAMIC_COPY);
    call_cuGraphicsGLRegisterBuffer(dispatch, &hold->resource, hold->buffer,
                                    CU_GRAPHICS_REGISTER_FLAGS_NONE);
    call_cuGraphicsMapResources(dispatch, 1, &hold->resource, hold->stream);
    hold->mapped = !dispatch->failed;
    call_cuStreamSynchronize(dispatch, hold->stream);
}

static Holds *new_holds(const Program *program) {
    Holds *all = memory_zeroed(1, sizeof *all);
    const Object *object = program->objects;
    while (!object_has(object, BRIDGE_CUDA_GL))
        object++;
    all->cuda_timeline = object->home[API_CUDA];
    return all;
}

void cuda_gl_stall_begin(Lane *lane) {
    const Plan *plan = lane->plan;
    Holds *all = NULL;
    for (size_t i = 0; plan->has_stalls && i < plan->count && !lane->dispatch->failed; i++) {
        if (plan->operations[i].step.action != GL_STALL_UNMAP || (all && all->count == MAX_HOLDS))
            continue;
        if (!all)
            all = new_holds(lane->program);
        Hold *hold = &all->holds[all->count++];
        hold->stall = &plan->operations[i];
        prepare(lane, all, hold);
    }
    lane->bridged[BRIDGE_CUDA_GL] = all;
}

void cuda_gl_stall(Lane *lane, const Operation *operation) {
    Holds *all = lane->bridged[BRIDGE_CUDA_GL];
    for (Hold *hold = all->holds; hold < all->holds + all->count; hold++) {
        if (hold->stall != operation)
            continue;
        enter(lane, all, hold);
        cuda_close_gate(lane->dispatch, hold->stream, operation);
        call_cuGraphicsUnmapResources(lane->dispatch, 1, &hold->resource, hold->stream);
        hold->mapped = lane->dispatch->failed;
    }
}

void cuda_gl_stall_end(Lane *lane) {
    Dispatch *dispatch = lane->dispatch;
    Holds *all = lane->bridged[BRIDGE_CUDA_GL];
    for (size_t i = 0; all && i < all->count; i++) {
        Hold *hold = &all->holds[i];
        enter(lane, all, hold);
        if (hold->mapped)
            call_cuGraphicsUnmapResources(dispatch, 1, &hold->resource, hold->stream);
        if (hold->resource) {
            call_cuStreamSynchronize(dispatch, hold->stream);
            call_cuGraphicsUnregisterResource(dispatch, hold->resource);
        }
        call_glDeleteBuffers(dispatch, 1, &hold->buffer);
    }
    free(all);
    lane->bridged[BRIDGE_CUDA_GL] = NULL;
}
#endif
