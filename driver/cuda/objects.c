/* Creates, reads and destroys a lane's CUDA objects. */
#if HAVE_CUDA
#include "base/memory.h"
#include "driver/cuda/state.h"
#include "driver/dispatch/script.h"
#include "program/frames.h"

#include <stdlib.h>
#include <string.h>

/* Pinning is slow, so take enough at once for most programs. */
enum { MIN_PINNED_SIZE = 1 << 20 };

CUarray_format cuda_array_format(Format format) {
    static const CUarray_format with_sign[] = {CU_AD_FORMAT_SIGNED_INT8, CU_AD_FORMAT_SIGNED_INT16,
                                               CU_AD_FORMAT_SIGNED_INT32};
    static const CUarray_format without_sign[] = {
        CU_AD_FORMAT_UNSIGNED_INT8, CU_AD_FORMAT_UNSIGNED_INT16, CU_AD_FORMAT_UNSIGNED_INT32};
    if (formats[format].type == CHANNEL_HALF || formats[format].type == CHANNEL_FLOAT)
        return formats[format].type == CHANNEL_HALF ? CU_AD_FORMAT_HALF : CU_AD_FORMAT_FLOAT;
    return (formats[format].type == CHANNEL_SINT ? with_sign
                                                 : without_sign)[formats[format].channel_size / 2];
}

CudaObject *cuda_object(const Lane *lane, uint8_t timeline, uint32_t index) {
    const Object *object = &lane->program->objects[index];
    bool consumes =
        object_is_frame(object) && frame_side(lane->program, timeline, object) == SIDE_CONSUMER;
    return &(consumes ? lane->cuda->consumed : lane->cuda->objects)[index];
}

CUarray *cuda_parts(const Lane *lane, uint32_t index) {
    return lane->cuda->parts[index] ? lane->cuda->parts[index] : &lane->cuda->objects[index].array;
}

CudaPlace cuda_place(const Lane *lane, uint8_t timeline, Region region) {
    const CudaObject *object = cuda_object(lane, timeline, region.object);
    const CUarray *parts = lane->cuda->parts[region.object];
    CUarray array =
        parts ? parts[subresource_index(lane->program, region, API_CUDA)] : object->array;
    size_t x_bytes = (size_t)region.x * object_texel_size(lane_object(lane, region));
    if (array || object->pitch)
        return (CudaPlace){
            array,           x_bytes,
            region.y,        subresource_locate(lane->program, region, API_CUDA).layer,
            object->pointer, .pitch = object->pitch};
    return (CudaPlace){.pointer = object->pointer + x_bytes,
                       .pitch = region.pitch,
                       .layer_rows = region.layer_pitch ? region.layer_pitch / region.pitch : 0};
}

static CUmemorytype memory_type(CudaPlace place) {
    return place.array  ? CU_MEMORYTYPE_ARRAY
           : place.host ? CU_MEMORYTYPE_HOST
                        : CU_MEMORYTYPE_DEVICE;
}

static void copy_rows(Dispatch *dispatch, CUstream stream, CudaPlace from, CudaPlace to, size_t row,
                      size_t rows, size_t layers) {
    CUDA_MEMCPY3D copy = {
        .srcMemoryType = memory_type(from),
        .srcArray = from.array,
        .srcXInBytes = from.x_bytes,
        .srcY = from.y,
        .srcZ = from.z,
        .srcDevice = from.pointer,
        .srcHost = from.host,
        .srcPitch = from.pitch ? from.pitch : row,
        .srcHeight = MAX(from.y + rows, from.layer_rows),
        .dstMemoryType = memory_type(to),
        .dstArray = to.array,
        .dstXInBytes = to.x_bytes,
        .dstY = to.y,
        .dstZ = to.z,
        .dstDevice = to.pointer,
        .dstHost = (void *)to.host,
        .dstPitch = to.pitch ? to.pitch : row,
        .dstHeight = MAX(to.y + rows, to.layer_rows),
        .WidthInBytes = row,
        .Height = rows,
        .Depth = layers,
    };
    call_cuMemcpy3DAsync(dispatch, &copy, stream);
}

void cuda_copy_rectangle(Lane *lane, CUstream stream, CudaPlace from, CudaPlace to, Region shape) {
    size_t row = (size_t)shape.width * object_texel_size(lane_object(lane, shape));
    copy_rows(lane->dispatch, stream, from, to, row, shape.height, region_depth(shape));
}

static void begin(Lane *lane) {
    if (!lane->cuda)
        lane->cuda = memory_zeroed(1, sizeof *lane->cuda);
    CudaLane *cuda = lane->cuda;
    size_t size = lane->plan->staging_size;
    cuda->objects = memory_zeroed(lane->program->object_count, sizeof *cuda->objects);
    cuda->consumed = memory_zeroed(lane->program->object_count, sizeof *cuda->consumed);
    cuda->events = memory_zeroed(lane->program->sync_count, sizeof *cuda->events);
    cuda->parts = memory_zeroed(lane->program->object_count, sizeof(CUarray *));
    for (size_t i = 0; i < lane->program->object_count; i++)
        if (subresource_count(&lane->program->objects[i], API_CUDA) > 1)
            cuda->parts[i] = memory_zeroed(subresource_count(&lane->program->objects[i], API_CUDA),
                                           sizeof(CUarray));
    if (size > cuda->pinned_size) {
        void *pinned = NULL;
        cuda_enter_context(lane->device, 0);
        if (cuda->pinned)
            call_cuMemFreeHost(lane->dispatch, cuda->pinned);
        call_cuMemHostAlloc(lane->dispatch, &pinned, MAX(size, MIN_PINNED_SIZE),
                            CU_MEMHOSTALLOC_PORTABLE);
        cuda->pinned = pinned;
        cuda->pinned_size = pinned ? MAX(size, MIN_PINNED_SIZE) : 0;
    }
    if (cuda->pinned)
        dispatch_copy(lane->dispatch, cuda->pinned, lane->staging, size);
}

static void drain(Lane *lane, uint8_t timeline) {
    CUstream stream = cuda_enter(lane, timeline);
    if (!stream)
        return;
    CUevent drained = lane->cuda->timelines[timeline].context->drained;
    call_cuEventRecord(lane->dispatch, drained, stream);
    call_cuStreamSynchronize(lane->dispatch, stream);
    call_cuEventSynchronize(lane->dispatch, drained);
}

static void attach(Lane *lane, uint8_t index, const uint8_t *log, size_t size) {
    CudaTimeline *timeline = &lane->cuda->timelines[index];
    CudaContext *context =
        cuda_enter_context(lane->device, lane->program->timelines[index].context);
    *timeline = (CudaTimeline){context, cuda_stream_for(lane, context, index)};
    if (lane_stalls_by(lane, index, CUDA_STALL_WAIT))
        cuda_prepare_helper(lane->dispatch, context, index);
    if (!size)
        return;
    call_cuMemAlloc(lane->dispatch, &timeline->log, size);
    call_cuMemcpyHtoDAsync(lane->dispatch, timeline->log, log, size, timeline->stream);
}

static CUstream enter_home(Lane *lane, uint32_t object) {
    return cuda_enter(lane, lane->program->objects[object].home[API_CUDA]);
}

static void create(Lane *lane, uint32_t index) {
    const Object *object = &lane->program->objects[index];
    const FormatInfo *format = &formats[object->format];
    CUDA_ARRAY3D_DESCRIPTOR shape = {
        .Width = object->width,
        .Height = object->height,
        .Format = cuda_array_format(object->format),
        .NumChannels = format->channels,
        .Flags = CUDA_ARRAY3D_SURFACE_LDST,
    };
    enter_home(lane, index);
    if (object->kind == KIND_BUFFER)
        call_cuMemAlloc(lane->dispatch, &lane->cuda->objects[index].pointer, object->width);
    else
        call_cuArray3DCreate(lane->dispatch, &lane->cuda->objects[index].array, &shape);
}

static void write_object(Lane *lane, uint32_t index, const uint8_t *bytes) {
    Region whole = region_whole(lane->program, index);
    CUstream stream = enter_home(lane, index);
    CudaPlace place = cuda_place(lane, lane_object(lane, whole)->home[API_CUDA], whole);
    if (lane_object(lane, whole)->kind == KIND_IMAGE)
        cuda_copy_rectangle(lane, stream, (CudaPlace){.host = bytes}, place, whole);
    else
        call_cuMemcpyHtoDAsync(lane->dispatch, place.pointer, bytes, whole.width, stream);
}

static void read_linear(Lane *lane, uint8_t timeline, CUdeviceptr pointer, size_t size, int path,
                        uint8_t *bytes) {
    CUstream stream = cuda_enter(lane, timeline);
    if (path)
        copy_rows(lane->dispatch, stream, (CudaPlace){.pointer = pointer},
                  (CudaPlace){.host = bytes}, size, 1, 1);
    else
        call_cuMemcpyDtoHAsync(lane->dispatch, bytes, pointer, size, stream);
    drain(lane, timeline);
}

static void read_log(Lane *lane, uint8_t timeline, size_t offset, size_t size, int path,
                     uint8_t *bytes) {
    read_linear(lane, timeline, lane->cuda->timelines[timeline].log + offset, size, path, bytes);
}

static void read_surface(Lane *lane, Region whole, int path, uint8_t *bytes) {
    uint8_t home = lane_object(lane, whole)->home[API_CUDA];
    CUstream stream = cuda_enter(lane, home);
    CudaPlace place = cuda_place(lane, home, whole);
    size_t size = region_size(lane->program, whole);
    if (lane_object(lane, whole)->kind == KIND_BUFFER) {
        read_linear(lane, home, place.pointer, size, path, bytes);
    } else if (path) {
        CUdeviceptr copy = 0;
        call_cuMemAlloc(lane->dispatch, &copy, size);
        cuda_copy_rectangle(lane, stream, place, (CudaPlace){.pointer = copy}, whole);
        read_linear(lane, home, copy, size, 0, bytes);
        call_cuMemFree(lane->dispatch, copy);
    } else {
        cuda_copy_rectangle(lane, stream, place, (CudaPlace){.host = bytes}, whole);
        drain(lane, home);
    }
}

static const char *read_call(const Lane *lane __attribute__((unused)), const Object *object) {
    return object && object->kind == KIND_IMAGE ? "cuMemcpy3DAsync" : "cuMemcpyDtoHAsync";
}

static void read_object(Lane *lane, uint32_t index, int path, uint8_t *bytes) {
    for (size_t offset = 0; offset < object_size(&lane->program->objects[index]);) {
        Region surface = region_around(lane->program, index, offset);
        read_surface(lane, surface, path, bytes + offset);
        offset += region_size(lane->program, surface);
    }
}

void cuda_destroy_surface_of(Lane *lane, uint32_t object) {
    const Program *program = lane->program;
    CUsurfObject surface = lane->cuda->objects[object].surface;
    for (size_t i = 0; surface && i < program->timeline_count; i++) {
        if (!program_same_context(program, i, program->objects[object].home[API_CUDA]))
            continue;
        CudaTimeline *timeline = &lane->cuda->timelines[i];
        for (size_t j = timeline->surfaces.count; j-- > 0;) {
            if (timeline->surfaces.items[j] != surface)
                continue;
            timeline->surfaces.items[j] = timeline->surfaces.items[--timeline->surfaces.count];
            cuda_enter(lane, (uint8_t)i);
            call_cuSurfObjectDestroy(lane->dispatch, surface);
        }
    }
}

void cuda_destroy_surfaces(Lane *lane) {
    for (size_t i = 0; i < lane->program->timeline_count; i++) {
        CudaTimeline *timeline = &lane->cuda->timelines[i];
        while (timeline->surfaces.count) {
            cuda_enter(lane, (uint8_t)i);
            call_cuSurfObjectDestroy(lane->dispatch,
                                     timeline->surfaces.items[--timeline->surfaces.count]);
        }
        while (timeline->textures.count) {
            cuda_enter(lane, (uint8_t)i);
            call_cuTexObjectDestroy(lane->dispatch,
                                    timeline->textures.items[--timeline->textures.count]);
        }
    }
}

static void tidy(Lane *lane) {
    CudaLane *cuda = lane->cuda;
    cuda_destroy_surfaces(lane);
    for (size_t i = 0; i < lane->program->object_count; i++)
        cuda->objects[i].surface = 0;
    for (size_t i = 0; i < lane->program->timeline_count; i++) {
        CudaTimeline *timeline = &cuda->timelines[i];
        while (timeline->replaced.count)
            call_cuEventDestroy(lane->dispatch,
                                timeline->replaced.items[--timeline->replaced.count]);
    }
}

static void end(Lane *lane) {
    Dispatch *dispatch = lane->dispatch;
    CudaLane *cuda = lane->cuda;
    tidy(lane);
    for (size_t i = 0; i < lane->program->sync_count; i++)
        if (cuda->events[i].handle)
            call_cuEventDestroy(dispatch, cuda->events[i].handle);
    for (uint32_t i = 0; i < lane->program->object_count; i++) {
        const CudaObject *object = &cuda->objects[i];
        free(cuda->parts[i]);
        if (object->resource || (!object->pointer && !object->array))
            continue;
        enter_home(lane, i);
        if (object->array)
            call_cuArrayDestroy(dispatch, object->array);
        else
            call_cuMemFree(dispatch, object->pointer);
    }
    for (size_t i = 0; i < lane->program->timeline_count; i++) {
        CudaTimeline *timeline = &cuda->timelines[i];
        free(timeline->replaced.items);
        free(timeline->surfaces.items);
        free(timeline->textures.items);
        if (timeline->log) {
            cuda_enter(lane, (uint8_t)i);
            call_cuMemFree(dispatch, timeline->log);
        }
    }
    free(cuda->objects);
    free(cuda->consumed);
    free(cuda->parts);
    free(cuda->events);

    *cuda = (CudaLane){.pinned = cuda->pinned, .pinned_size = cuda->pinned_size};
}

static void retire(Lane *lane) {
    if (lane->cuda && lane->cuda->pinned) {
        cuda_enter_context(lane->device, 0);
        call_cuMemFreeHost(lane->dispatch, lane->cuda->pinned);
    }
    free(lane->cuda);
}

const Backend backend_CUDA = {
    .advice = "CUDA needs an NVIDIA GPU and NVIDIA's driver",
    .list = cuda_list,
    .open = cuda_open,
    .begin = begin,
    .attach = attach,
    .create = create,
    .renew = cuda_recreate,
    .churn = cuda_churn,
    .write = write_object,
    .step_fns = cuda_step_fns,
    .drain = drain,
    .read_log = read_log,
    .read = read_object,
    .read_call = read_call,
    .tidy = tidy,
    .end = end,
    .retire = retire,
};
#endif
