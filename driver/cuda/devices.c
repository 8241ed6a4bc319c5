/* Finds the CUDA devices, opens one, and makes its contexts. */
#if HAVE_CUDA
#include "base/memory.h"
#include "driver/cuda/state.h"
#include "driver/device/library.h"
#include "kernels/sources.h"

#include <stdio.h>
#include <string.h>

static void describe(Dispatch *dispatch, int ordinal, DeviceInfo *info) {
    CUdevice device = 0;
    CUuuid uuid = {0};
    char name[sizeof info->name] = "";
    int version = 0;
    *info = (DeviceInfo){.vendor = "NVIDIA"};
    call_cuDeviceGet(dispatch, &device, ordinal);
    call_cuDeviceGetName(dispatch, name, sizeof name - 1, device);
    call_cuDeviceGetUuid(dispatch, &uuid, device);
    call_cuDriverGetVersion(dispatch, &version);
    string_copy_plain(info->name, sizeof info->name, name);
    memcpy(info->uuid, uuid.bytes, UUID_SIZE);
    /* No call gives the driver's release; its library's name does. */
    DriverInfo driver = {0};
    library_identify(library_address(&info_cuDriverGetVersion), &driver);
    const char *release = strstr(driver.libraries[0].path, ".so.");
    snprintf(info->version, sizeof info->version, "%.60s (CUDA %d.%d)",
             release ? release + strlen(".so.") : "unknown", version / 1000, version % 1000 / 10);
}

void cuda_list(Dispatch *dispatch, Listing *listing) {
    int count = 0;
    if (!library_load(CALLS_CUDA, &listing->error))
        return;
    call_cuInit(dispatch, 0);
    call_cuDeviceGetCount(dispatch, &count);
    for (int i = 0; i < MIN(count, MAX_DEVICES) && !dispatch->failed; i++) {
        describe(dispatch, i, &listing->devices[i]);
        listing->count += !dispatch->failed;
    }
}

static void make_current(Device *device, CudaContext *context) {
    static _Thread_local const CudaContext *current;
    if (current == context)
        return;
    call_cuCtxSetCurrent(device->dispatch, context->handle);
    current = device->dispatch->failed ? NULL : context;
}

CudaContext *cuda_enter_context(Device *device, size_t index) {
    Dispatch *dispatch = device->dispatch;
    CudaContext *context = &device->cuda->contexts[index];
    if (context->handle) {
        make_current(device, context);
        return context;
    }
    if (index == 0)
        call_cuDevicePrimaryCtxRetain(dispatch, &context->handle, device->cuda->handle);
    else
        call_cuCtxCreate_v2(dispatch, &context->handle, 0, device->cuda->handle);
    make_current(device, context);
    CUmodule module = NULL;
    call_cuModuleLoadData(dispatch, &module, source_launch_ptx);
    call_cuModuleGetFunction(dispatch, &context->on_buffer, module, "on_buffer");
    call_cuModuleGetFunction(dispatch, &context->on_image, module, "on_image");
    call_cuEventCreate(dispatch, &context->drained, CU_EVENT_DISABLE_TIMING);
    return context;
}

CUstream cuda_stream_for(Lane *lane, CudaContext *context, uint8_t timeline) {
    QueueKind kind = lane->program->timelines[timeline].kind;
    CUstream *stream = &context->streams[kind][lane_rank(lane, timeline)];
    if (queue_is_default(lane->program, timeline))
        return kind == QUEUE_LEGACY ? CU_STREAM_LEGACY : CU_STREAM_PER_THREAD;
    if (!*stream && kind == QUEUE_PRIORITY) {
        int least = 0;
        int greatest = 0;
        call_cuCtxGetStreamPriorityRange(lane->dispatch, &least, &greatest);
        call_cuStreamCreateWithPriority(lane->dispatch, stream, CU_STREAM_NON_BLOCKING, greatest);
    } else if (!*stream) {
        call_cuStreamCreate(lane->dispatch, stream,
                            kind == QUEUE_BLOCKING ? CU_STREAM_DEFAULT : CU_STREAM_NON_BLOCKING);
    }
    return *stream;
}

CUstream cuda_enter(Lane *lane, uint8_t index) {
    const CudaTimeline *timeline = &lane->cuda->timelines[index];
    if (timeline->context)
        make_current(lane->device, timeline->context);
    return timeline->stream;
}

void cuda_open(Device *device, int index) {
    static CudaDevice opened;
    Dispatch *dispatch = device->dispatch;
    int width = 0;
    int height = 0;
    int has_pools = 0;
    device->cuda = &opened;
    call_cuDeviceGet(dispatch, &opened.handle, index);
    call_cuDeviceGetAttribute(dispatch, &width, CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_WIDTH,
                              opened.handle);
    call_cuDeviceGetAttribute(dispatch, &height, CU_DEVICE_ATTRIBUTE_MAXIMUM_SURFACE2D_HEIGHT,
                              opened.handle);
    call_cuDeviceGetAttribute(dispatch, &has_pools, CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED,
                              opened.handle);
    device->description.capabilities.abilities |= has_pools ? ABLE(CUDA_POOLS) : 0;
    cuda_enter_context(device, 0);
    device->description.capabilities.apis[API_CUDA] = (ApiCapabilities){
        .formats = COMMON_FORMATS,
        .shaped_formats = COMMON_FORMATS,
        .max_image_side = (uint32_t)MIN(MIN(width, height), MAX_IMAGE_SIDE),
        .max_buffer_size = MAX_OBJECT_SIZE,
    };
    library_identify(library_address(&info_cuDriverGetVersion),
                     &device->description.drivers[API_CUDA]);
}
#endif
