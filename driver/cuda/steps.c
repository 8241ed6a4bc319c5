/* Issues CUDA steps. None blocks unless the step says so. */
#if HAVE_CUDA
#include "base/memory.h"
#include "driver/cuda/state.h"
#include "driver/dispatch/script.h"

#include <stdlib.h>
#include <string.h>

enum { BUFFER_BLOCK = 256, IMAGE_BLOCK = 16 };

static const uint8_t *pinned(const Lane *lane, const Operation *fill) {
    return lane->cuda->pinned + fill->offset;
}

/* A check's target is the log. */
static CudaPlace target_of(const Lane *lane, const Operation *operation) {
    const Step *step = &operation->step;
    if (step_has_target(step))
        return cuda_place(lane, step->timeline, step->target);
    return (CudaPlace){.pointer = lane->cuda->timelines[step->timeline].log + operation->offset};
}

static void write_buffer(Lane *lane, const Operation *operation) {
    CUstream stream = cuda_enter(lane, operation->step.timeline);
    call_cuMemcpyHtoDAsync(lane->dispatch, target_of(lane, operation).pointer,
                           pinned(lane, operation), operation->step.target.width, stream);
}

/* Earlier work may still be using the old memory (LIFE-8). */
void cuda_recreate(Lane *lane, const Operation *operation) {
    const Step *step = &operation->step;
    CUstream stream = cuda_enter(lane, step->timeline);
    CUdeviceptr *pointer = &lane->cuda->objects[step->target.object].pointer;
    if (lane->dispatch->failed)
        return;
    call_cuMemFreeAsync(lane->dispatch, *pointer, stream);
    *pointer = 0;
    call_cuMemAllocAsync(lane->dispatch, pointer, step->target.width, stream);
    write_buffer(lane, operation);
}

typedef struct {
    uint8_t *target;
    const uint8_t *source;
    size_t size;
} HostWork;

static void CUDA_CB xor_on_host(void *data) {
    HostWork *work = data;
    for (size_t i = 0; i < work->size; i++)
        work->target[i] ^= work->source[i];
    free(work);
}

/* Zeros come from the device, a host function puts the data into them, and they go back. The bytes
 * are right only if the function runs once, between the two copies. */
static void fill_by_host(Lane *lane, const Operation *operation) {
    Dispatch *dispatch = lane->dispatch;
    CUstream stream = cuda_enter(lane, operation->step.timeline);
    CUdeviceptr target = target_of(lane, operation).pointer;
    HostWork work = {lane->cuda->pinned + operation->offset, lane_staged(lane, operation),
                     operation->step.target.width};
    call_cuMemsetD8Async(dispatch, target, 0, work.size, stream);
    call_cuMemcpyDtoHAsync(dispatch, work.target, target, work.size, stream);
    if (dispatch->script)
        script_line(dispatch, "add_host_function($w, $p, $p, $w);", (Word)stream, work.target,
                    work.source, work.size);
    else if (!dispatch->failed)
        call_cuLaunchHostFunc(dispatch, stream, xor_on_host, memory_copy(&work, sizeof work));
    write_buffer(lane, operation);
}

static void set_buffer(Lane *lane, const Operation *operation) {
    const Step *step = &operation->step;
    CUstream stream = cuda_enter(lane, step->timeline);
    CUdeviceptr target = target_of(lane, operation).pointer;
    size_t count = step->target.width / step->element;
    uint32_t value = 0;
    memcpy(&value, lane_staged(lane, operation), step->element);
    if (step->element == 1)
        call_cuMemsetD8Async(lane->dispatch, target, (uint8_t)value, count, stream);
    else if (step->element == 2)
        call_cuMemsetD16Async(lane->dispatch, target, (uint16_t)value, count, stream);
    else
        call_cuMemsetD32Async(lane->dispatch, target, value, count, stream);
}

static void write_image(Lane *lane, const Operation *operation) {
    CUstream stream = cuda_enter(lane, operation->step.timeline);
    cuda_copy_rectangle(lane, stream, (CudaPlace){.host = pinned(lane, operation)},
                        target_of(lane, operation), operation->step.target);
}

static void copy(Lane *lane, const Operation *operation) {
    const Step *step = &operation->step;
    CUstream stream = cuda_enter(lane, step->timeline);
    CudaPlace from = cuda_place(lane, step->timeline, step->source);
    CudaPlace to = target_of(lane, operation);
    bool from_image = actions[step->action].source == KIND_IMAGE;
    if (from_image || actions[step->action].target == KIND_IMAGE)
        cuda_copy_rectangle(lane, stream, from, to, from_image ? step->source : step->target);
    else
        call_cuMemcpyDtoDAsync(lane->dispatch, to.pointer, from.pointer, step->source.width,
                               stream);
}

static void launch_on_buffer(Lane *lane, const Operation *operation) {
    const Step *step = &operation->step;
    CudaLane *cuda = lane->cuda;
    CUstream stream = cuda_enter(lane, step->timeline);
    LaunchArguments launch = lane_launch_arguments(lane, step);
    void *arguments[] = {&cuda->objects[step->source.object].pointer,
                         &cuda->objects[step->target.object].pointer, &launch};
    call_cuLaunchKernel(lane->dispatch, cuda->timelines[step->timeline].context->on_buffer,
                        groups_for((uint32_t)launch.width, BUFFER_BLOCK), 1, 1, BUFFER_BLOCK, 1, 1,
                        0, stream, arguments, NULL);
}

/* An object with several parts keeps no surface from one launch to the next. */
static LaunchImage image_of(Lane *lane, uint8_t timeline, Region region) {
    CudaObject *object = cuda_object(lane, timeline, region.object);
    CudaPlace place = cuda_place(lane, timeline, region);
    if (place.array && (!object->surface || lane->cuda->parts[region.object])) {
        CUDA_RESOURCE_DESC resource = {.resType = CU_RESOURCE_TYPE_ARRAY,
                                       .res.array.hArray = place.array};
        object->surface = 0;
        call_cuSurfObjectCreate(lane->dispatch, &object->surface, &resource);
        if (object->surface)
            LIST_ADD(lane->cuda->timelines[timeline].surfaces, object->surface);
    }
    return (LaunchImage){object->surface, object->pointer, object->pitch,
                         lane_surface(lane, region).shape == SHAPE_3D ? place.z + 1 : 0};
}

static LaunchImage texture_of(Lane *lane, const Step *step) {
    CUDA_RESOURCE_DESC resource = {.resType = CU_RESOURCE_TYPE_ARRAY,
                                   .res.array.hArray =
                                       cuda_place(lane, step->timeline, step->source).array};
    CUDA_TEXTURE_DESC sampler = {.flags = CU_TRSF_READ_AS_INTEGER};
    CUtexObject texture = 0;
    call_cuTexObjectCreate(lane->dispatch, &texture, &resource, &sampler, NULL);
    if (texture)
        LIST_ADD(lane->cuda->timelines[step->timeline].textures, texture);
    return (LaunchImage){
        .texture = texture, step->source.width, step->source.height, step->channel};
}

static void launch_on_image(Lane *lane, const Operation *operation) {
    const Step *step = &operation->step;
    CUstream stream = cuda_enter(lane, step->timeline);
    LaunchArguments launch = lane_launch_arguments(lane, step);
    LaunchImage source = step->action == CUDA_SAMPLE ? texture_of(lane, step)
                                                     : image_of(lane, step->timeline, step->source);
    LaunchImage target = image_of(lane, step->timeline, step->target);
    void *arguments[] = {&source, &target, &launch};
    call_cuLaunchKernel(lane->dispatch, lane->cuda->timelines[step->timeline].context->on_image,
                        groups_for(step->target.width, IMAGE_BLOCK),
                        groups_for(step->target.height, IMAGE_BLOCK), 1, IMAGE_BLOCK, IMAGE_BLOCK,
                        1, 0, stream, arguments, NULL);
}

static void record_event(Lane *lane, const Operation *operation) {
    const Step *step = &operation->step;
    CUstream stream = cuda_enter(lane, step->timeline);
    CudaLane *cuda = lane->cuda;
    CudaEvent old = cuda->events[step->sync];
    if (old.handle && !program_same_context(lane->program, old.timeline, step->timeline)) {
        /* An EGL sync may have been made from it, which it must outlive (CUEGL-5). */
        // NOLINTNEXTLINE(bugprone-sizeof-expression): the list is one of pointers.
        LIST_ADD(cuda->timelines[step->timeline].replaced, old.handle);
        cuda->events[step->sync].handle = NULL;
    }
    CudaEvent *event = &cuda->events[step->sync];
    if (!event->handle)
        call_cuEventCreate(lane->dispatch, &event->handle, CU_EVENT_DISABLE_TIMING);
    event->timeline = step->timeline;
    call_cuEventRecord(lane->dispatch, event->handle, stream);
}

static void wait_for_event(Lane *lane, const Operation *operation) {
    CUstream stream = cuda_enter(lane, operation->step.timeline);
    CUevent event = lane->cuda->events[operation->step.sync].handle;
    if (operation->step.action == CUDA_WAIT_HOST)
        call_cuEventSynchronize(lane->dispatch, event);
    else
        call_cuStreamWaitEvent(lane->dispatch, stream, event, 0);
}

static void finish(Lane *lane, const Operation *operation) {
    CUstream stream = cuda_enter(lane, operation->step.timeline);
    if (operation->step.action == CUDA_FINISH_CONTEXT)
        call_cuCtxSynchronize(lane->dispatch);
    else
        call_cuStreamSynchronize(lane->dispatch, stream);
}

StepFn *const cuda_step_fns[ACTION_COUNT] = {
    [CUDA_WRITE_BUFFER] = write_buffer,
    [CUDA_MEMSET] = set_buffer,
    [CUDA_WRITE_IMAGE] = write_image,
    [CUDA_COPY_BUFFER] = copy,
    [CUDA_COPY_IMAGE] = copy,
    [CUDA_UNPACK] = copy,
    [CUDA_PACK] = copy,
    [CUDA_LAUNCH_BUFFER] = launch_on_buffer,
    [CUDA_LAUNCH_IMAGE] = launch_on_image,
    [CUDA_SAMPLE] = launch_on_image,
    [CUDA_FILL_BY_HOST] = fill_by_host,
    [CUDA_CHECK_BUFFER] = copy,
    [CUDA_CHECK_IMAGE] = copy,
    [CUDA_SIGNAL] = record_event,
    [CUDA_WAIT_DEVICE] = wait_for_event,
    [CUDA_WAIT_HOST] = wait_for_event,
    [CUDA_FINISH] = finish,
    [CUDA_FINISH_CONTEXT] = finish,
    [CUDA_STALL] = cuda_stall,
    [CUDA_STALL_WAIT] = cuda_stall_by_wait,
};
#endif
