/* OpenCL as an importer: cl_khr_external_memory_opaque_fd and cl_khr_external_semaphore_opaque_fd.
 */
#include "base/memory.h"
#include "driver/bridges/opaque_fd.h"
#include "driver/cl/state.h"
#include "driver/dispatch/script.h"

/* From the final extensions. Debian 12's headers have the provisional ones, which gave semaphores
 * the device list of memory. */
enum {
    MEMORY_HANDLE_OPAQUE_FD = 0x2060,
    MEMORY_DEVICE_LIST = 0x2051,
    DEVICE_LINEAR_IMAGE_HANDLE_TYPES = 0x2052,
    SEMAPHORE_HANDLE_OPAQUE_FD = 0x2055,
    SEMAPHORE_DEVICE_LIST = 0x2053,
    SEMAPHORE_TYPE = 0x203D,
    SEMAPHORE_TYPE_BINARY = 1,
    LIST_END = 0,
};

/* The trial finds out which of the two device lists the driver knows. */
static cl_ulong semaphore_device_list = SEMAPHORE_DEVICE_LIST;

static void load(Device *device) {
    static const char *const extensions[] = {"cl_khr_external_memory_opaque_fd",
                                             "cl_khr_external_semaphore_opaque_fd"};
    Dispatch *dispatch = device->dispatch;
    Error error;
    for (size_t i = 0; i < COUNT_OF(extensions); i++)
        if (!cl_has_extension(device, extensions[i]))
            dispatch_fail(dispatch, "OpenCL", "the device lacks an extension", extensions[i]);
    if (!library_load(CALLS_CL_3, &error))
        dispatch_fail(dispatch, "OpenCL", "the loader lacks a function", error.message);
    for (const Call *call = first_call; call < end_of_calls; call++)
        if (call->group == CALLS_CL_EXTERNAL && !cl_call_find(dispatch, device->cl->platform, call))
            dispatch_fail(dispatch, "OpenCL", "the platform lacks a function of its extensions",
                          NULL);
}

/* Steps take channels in the order of memory, so an image in another order is of no use. */
static void check_format(Dispatch *dispatch, cl_mem image, cl_image_format wanted) {
    if (dispatch->script)
        script_line(dispatch, "check_image_format($w, $n, $n);", (Word)image,
                    wanted.image_channel_order, wanted.image_channel_data_type);
    else if (!cl_image_has_format(dispatch, image, wanted))
        dispatch_fail(dispatch, "clCreateImageWithProperties", "the image has another format",
                      NULL);
}

/* OpenCL is told the allocation's size only as that of a buffer, so a buffer covers all of it. */
static cl_mem new_memory(Device *device, cl_context context, const Object *object,
                         const Allocation *allocation) {
    Dispatch *dispatch = device->dispatch;
    int fd = vulkan_export_memory(dispatch, exporter_of(device), allocation);
    const cl_ulong properties[] = {MEMORY_HANDLE_OPAQUE_FD,       (cl_ulong)fd, MEMORY_DEVICE_LIST,
                                   (uintptr_t)device->cl->handle, LIST_END,     0};
    cl_image_format format = cl_format(object->format);
    cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, object->width, object->height};
    cl_int status = 0;
    cl_mem memory =
        object->kind == KIND_BUFFER
            ? call_clCreateBufferWithProperties(dispatch, context, properties, CL_MEM_READ_WRITE,
                                                allocation->size, NULL, &status)
            : call_clCreateImageWithProperties(dispatch, context, properties, CL_MEM_READ_WRITE,
                                               &format, &shape, NULL, &status);
    close_if_refused(dispatch, fd);
    if (object->kind == KIND_IMAGE)
        check_format(dispatch, memory, format);
    return memory;
}

static ClSemaphore new_semaphore(Device *device, cl_context context, VkSemaphore source) {
    Dispatch *dispatch = device->dispatch;
    int fd = vulkan_export_semaphore(dispatch, exporter_of(device), source);
    const cl_ulong properties[] = {SEMAPHORE_TYPE,
                                   SEMAPHORE_TYPE_BINARY,
                                   SEMAPHORE_HANDLE_OPAQUE_FD,
                                   (cl_ulong)fd,
                                   semaphore_device_list,
                                   (uintptr_t)device->cl->handle,
                                   LIST_END,
                                   0};
    cl_int status = 0;
    ClSemaphore semaphore =
        call_clCreateSemaphoreWithPropertiesKHR(dispatch, context, properties, &status);
    close_if_refused(dispatch, fd);
    return semaphore;
}

/* A driver of the provisional extension does not know the query, and has no such handle type. */
static bool takes_images_as_linear(Device *device) {
    cl_uint types[32] = {0};
    bool linear = false;
    call_clGetDeviceInfo(device->dispatch, device->cl->handle, DEVICE_LINEAR_IMAGE_HANDLE_TYPES,
                         sizeof types, types, NULL);
    dispatch_recover(device->dispatch);
    for (size_t i = 0; i < COUNT_OF(types); i++)
        linear |= types[i] == MEMORY_HANDLE_OPAQUE_FD;
    return linear;
}

static void try_memory(Device *device, const Object *object, const Allocation *allocation) {
    Dispatch *dispatch = device->dispatch;
    if (object->kind == KIND_IMAGE && takes_images_as_linear(device))
        dispatch_fail(dispatch, "OpenCL", "it takes an imported image as linear",
                      "Vulkan's has optimal tiling");
    cl_mem memory = new_memory(device, cl_context_at(device, 0)->handle, object, allocation);
    cl_drop_memory(dispatch, memory);
}

static void try_semaphore(Device *device, VkSemaphore source) {
    Dispatch *dispatch = device->dispatch;
    cl_context context = cl_context_at(device, 0)->handle;
    ClSemaphore semaphore = new_semaphore(device, context, source);
    if (dispatch_recover(dispatch)) {
        semaphore_device_list = MEMORY_DEVICE_LIST;
        semaphore = new_semaphore(device, context, source);
    }
    call_clReleaseSemaphoreKHR(dispatch, semaphore);
}

static cl_context context_of(const Lane *lane, uint8_t timeline) {
    return lane->cl->timelines[timeline].context->handle;
}

static Import import_memory(Lane *lane, uint8_t timeline, uint32_t object,
                            const Allocation *allocation) {
    lane->cl->objects[object] = new_memory(lane->device, context_of(lane, timeline),
                                           &lane->program->objects[object], allocation);
    return (Import){.view = (Word)lane->cl->objects[object]};
}

static Word import_semaphore(Lane *lane, uint8_t timeline, VkSemaphore source) {
    return (Word)new_semaphore(lane->device, context_of(lane, timeline), source);
}

void cl_acquire_imported(Lane *lane, const Operation *operation) {
    ClCommand command = cl_command_begin(lane, operation);
    call_clEnqueueAcquireExternalMemObjectsKHR(
        QUEUE(command), 1, &lane->cl->objects[operation->step.target.object], WAIT_LIST(command));
    cl_command_end(&command);
}

void cl_release_imported(Lane *lane, const Operation *operation) {
    ClCommand command = cl_command_begin(lane, operation);
    call_clEnqueueReleaseExternalMemObjectsKHR(
        QUEUE(command), 1, &lane->cl->objects[operation->step.target.object], WAIT_LIST(command));
    cl_command_end(&command);
}

static void signal_semaphore(Lane *lane, const Operation *operation, Word handle) {
    ClSemaphore semaphore = (ClSemaphore)handle;
    ClCommand command = cl_command_begin(lane, operation);
    call_clEnqueueSignalSemaphoresKHR(QUEUE(command), 1, &semaphore, NULL, WAIT_LIST(command));
    cl_command_end(&command);
}

static void wait_for_semaphore(Lane *lane, const Operation *operation, Word handle) {
    ClSemaphore semaphore = (ClSemaphore)handle;
    ClCommand command = cl_command_begin(lane, operation);
    call_clEnqueueWaitSemaphoresKHR(QUEUE(command), 1, &semaphore, NULL, WAIT_LIST(command));
    cl_command_end(&command);
}

static void drop_memory(Lane *lane, uint8_t timeline __attribute__((unused)), uint32_t object,
                        Import import) {
    call_clReleaseMemObject(lane->dispatch, (cl_mem)import.view);
    lane->cl->objects[object] = NULL;
}

static void drop_semaphore(Lane *lane, uint8_t timeline __attribute__((unused)), Word semaphore) {
    cl_release_events(lane);
    call_clReleaseSemaphoreKHR(lane->dispatch, (ClSemaphore)semaphore);
}

const Importer cl_importer = {
    .ability = ABILITY_CL_IMPORT,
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
