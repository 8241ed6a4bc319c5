/* CUDA as an importer: cuImportExternalMemory and cuImportExternalSemaphore. */
#if HAVE_CUDA
#include "driver/bridges/opaque_fd.h"
#include "driver/cuda/state.h"
#include "driver/dispatch/script.h"

#include <string.h>

static void load(Device *device) {
    Error error;
    if (!library_load(CALLS_CUDA_EXTERNAL, &error))
        dispatch_fail(device->dispatch, "CUDA", "the driver lacks a function", error.message);
}

static CUexternalMemory new_memory(Device *device, const Allocation *allocation) {
    Dispatch *dispatch = device->dispatch;
    CUexternalMemory memory = NULL;
    CUDA_EXTERNAL_MEMORY_HANDLE_DESC handle;
    /* An initializer need not clear the rest of the union. */
    memset(&handle, 0, sizeof handle);
    handle.type = CU_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD;
    handle.handle.fd = vulkan_export_memory(dispatch, exporter_of(device), allocation);
    handle.size = allocation->size;
    handle.flags = allocation->dedicated ? CUDA_EXTERNAL_MEMORY_DEDICATED : 0;
    if (dispatch->script)
        handle.flags = script_narrow(dispatch, "$w.dedicated ? CUDA_EXTERNAL_MEMORY_DEDICATED : 0",
                                     (Word)allocation->memory);
    call_cuImportExternalMemory(dispatch, &memory, &handle);
    close_if_refused(dispatch, handle.handle.fd);
    return dispatch->failed ? NULL : memory;
}

static Import map_buffer(Dispatch *dispatch, CUexternalMemory memory, const Allocation *allocation,
                         CudaObject *usable) {
    /* The allocation's size is one that Vulkan has aligned, which the buffer's need not be. */
    CUDA_EXTERNAL_MEMORY_BUFFER_DESC range = {allocation->offset, allocation->size};
    if (dispatch->script && range.offset)
        range.size = script_wide(dispatch, "$w - $w", range.size, range.offset);
    else
        range.size -= range.offset;
    CUdeviceptr pointer = 0;
    call_cuExternalMemoryGetMappedBuffer(dispatch, &pointer, memory, &range);
    usable->pointer = dispatch->failed ? 0 : pointer;
    return (Import){(Word)memory, usable->pointer};
}

static Import map_image(Dispatch *dispatch, CUexternalMemory memory, const Object *object,
                        const Allocation *allocation, CudaObject *usable) {
    CUDA_EXTERNAL_MEMORY_MIPMAPPED_ARRAY_DESC chain = {
        .offset = allocation->offset,
        .arrayDesc = {.Width = object->width,
                      .Height = object->height,
                      .Format = cuda_array_format(object->format),
                      .NumChannels = formats[object->format].channels,
                      .Flags = CUDA_ARRAY3D_SURFACE_LDST},
        .numLevels = 1};
    CUmipmappedArray levels = NULL;
    CUarray first = NULL;
    if (allocation->renderable)
        chain.arrayDesc.Flags |= CUDA_ARRAY3D_COLOR_ATTACHMENT; /* EXT-2 */
    if (dispatch->script)
        chain.arrayDesc.Flags = script_narrow(
            dispatch,
            "CUDA_ARRAY3D_SURFACE_LDST | ($w.renderable ? CUDA_ARRAY3D_COLOR_ATTACHMENT : 0)",
            (Word)allocation->memory);
    call_cuExternalMemoryGetMappedMipmappedArray(dispatch, &levels, memory, &chain);
    Import import = {(Word)memory, dispatch->failed ? 0 : (Word)levels};
    call_cuMipmappedArrayGetLevel(dispatch, &first, levels, 0);
    usable->array = dispatch->failed ? NULL : first;
    return import;
}

static Import new_import(Device *device, const Object *object, const Allocation *allocation,
                         CudaObject *usable) {
    CUexternalMemory memory = new_memory(device, allocation);
    return object->kind == KIND_BUFFER
               ? map_buffer(device->dispatch, memory, allocation, usable)
               : map_image(device->dispatch, memory, object, allocation, usable);
}

/* Destroying the import does not free what was mapped from it (LIFE-13). */
static void destroy_import(Dispatch *dispatch, const Object *object, Import import) {
    if (import.view && object->kind == KIND_BUFFER)
        call_cuMemFree(dispatch, import.view);
    else if (import.view)
        call_cuMipmappedArrayDestroy(dispatch, (CUmipmappedArray)import.view);
    if (import.memory)
        call_cuDestroyExternalMemory(dispatch, (CUexternalMemory)import.memory);
}

static CUexternalSemaphore new_semaphore(Device *device, VkSemaphore source) {
    Dispatch *dispatch = device->dispatch;
    CUexternalSemaphore semaphore = NULL;
    CUDA_EXTERNAL_SEMAPHORE_HANDLE_DESC handle;
    memset(&handle, 0, sizeof handle);
    handle.type = CU_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD;
    handle.handle.fd = vulkan_export_semaphore(dispatch, exporter_of(device), source);
    call_cuImportExternalSemaphore(dispatch, &semaphore, &handle);
    close_if_refused(dispatch, handle.handle.fd);
    return dispatch->failed ? NULL : semaphore;
}

static void try_memory(Device *device, const Object *object, const Allocation *allocation) {
    cuda_enter_context(device, 0);
    Import import = new_import(device, object, allocation, &(CudaObject){0});
    dispatch_begin_clean_up(device->dispatch);
    destroy_import(device->dispatch, object, import);
    dispatch_end_clean_up(device->dispatch);
}

static void try_semaphore(Device *device, VkSemaphore source) {
    cuda_enter_context(device, 0);
    call_cuDestroyExternalSemaphore(device->dispatch, new_semaphore(device, source));
}

static Import import_memory(Lane *lane, uint8_t timeline, uint32_t object,
                            const Allocation *allocation) {
    cuda_enter(lane, timeline);
    return new_import(lane->device, &lane->program->objects[object], allocation,
                      &lane->cuda->objects[object]);
}

static Word import_semaphore(Lane *lane, uint8_t timeline, VkSemaphore source) {
    cuda_enter(lane, timeline);
    return (Word)new_semaphore(lane->device, source);
}

/* A binary semaphore takes no value, so all of the parameters are zero. */
static void signal_semaphore(Lane *lane, const Operation *operation, Word handle) {
    static const CUDA_EXTERNAL_SEMAPHORE_SIGNAL_PARAMS parameters;
    CUexternalSemaphore semaphore = (CUexternalSemaphore)handle;
    CUstream stream = cuda_enter(lane, operation->step.timeline);
    call_cuSignalExternalSemaphoresAsync(lane->dispatch, &semaphore, &parameters, 1, stream);
}

static void wait_for_semaphore(Lane *lane, const Operation *operation, Word handle) {
    static const CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS parameters;
    CUexternalSemaphore semaphore = (CUexternalSemaphore)handle;
    CUstream stream = cuda_enter(lane, operation->step.timeline);
    call_cuWaitExternalSemaphoresAsync(lane->dispatch, &semaphore, &parameters, 1, stream);
}

static void drop_memory(Lane *lane, uint8_t timeline, uint32_t object, Import import) {
    cuda_destroy_surface_of(lane, object);
    cuda_enter(lane, timeline);
    destroy_import(lane->dispatch, &lane->program->objects[object], import);
    lane->cuda->objects[object] = (CudaObject){0};
}

static void drop_semaphore(Lane *lane, uint8_t timeline, Word semaphore) {
    cuda_enter(lane, timeline);
    call_cuDestroyExternalSemaphore(lane->dispatch, (CUexternalSemaphore)semaphore);
}

const Importer cuda_importer = {
    .ability = ABILITY_CUDA_IMPORT,
    .load = load,
    .try_memory = try_memory,
    .try_semaphore = try_semaphore,
    .import_memory = import_memory,
    .import_semaphore = import_semaphore,
    .signal = signal_semaphore,
    .wait = wait_for_semaphore,
    .drop_memory = drop_memory,
    .drop_semaphore = drop_semaphore,
};
#endif
