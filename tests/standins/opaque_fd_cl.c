/* Gives PoCL the import of memory and semaphores. An imported object is an ordinary one, which an
 * acquire fills from Vulkan's memory and a release copies back. */
#include "tests/standins/opaque_fd.h"

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <CL/cl_ext.h>

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
#define WAIT_PARAMETERS cl_uint wait_count, const cl_event *waits, cl_event *event
#define WAITS wait_count, waits, event

enum { MAX_IMPORTS = 4096, MEMORY_DEVICE_LIST = 0x2051, SEMAPHORE_DEVICE_LIST = 0x2053 };

typedef struct {
    cl_mem handle;
    Exported memory;
    size_t region[3]; /* of an image */
    bool acquired;
} Imported;

typedef struct {
    int fd;
    cl_context context;
} Semaphore;

static Imported imports[MAX_IMPORTS];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static Imported *find(cl_mem handle) {
    for (size_t i = 0; i < MAX_IMPORTS; i++)
        if (imports[i].handle == handle)
            return &imports[i];
    return NULL;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t size, void *value,
                       size_t *needed) {
    static const char more[] =
        " cl_khr_device_uuid cl_khr_external_memory_opaque_fd cl_khr_external_semaphore_opaque_fd";
    if (name == CL_DEVICE_UUID_KHR) {
        get_software_uuid(value);
        return CL_SUCCESS;
    }
    cl_int status = REAL(clGetDeviceInfo)(device, name, size, value, needed);
    if (name == CL_DEVICE_EXTENSIONS && needed)
        *needed += strlen(more);
    if (name == CL_DEVICE_EXTENSIONS && value)
        snprintf((char *)value + strlen(value), size - strlen(value), "%s", more);
    return status;
}

static cl_mem import(cl_mem handle, const cl_mem_properties *properties, size_t width,
                     size_t height) {
    HOLD_TO_END_OF_BLOCK(lock);
    Imported *imported = find(NULL);
    require(imported, "too many imports were never released");
    require(properties[0] == CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_FD_KHR &&
                (int)properties[1] == exported.fd && properties[2] == MEMORY_DEVICE_LIST &&
                !properties[4] && !properties[5],
            "an import of memory has other properties than a new fd and one device");
    *imported = (Imported){handle, exported, {width, height, 1}};
    exported.fd = -1;
    return handle;
}

cl_mem clCreateBufferWithProperties(cl_context context, const cl_mem_properties *properties,
                                    cl_mem_flags flags, size_t size, void *host, cl_int *status) {
    require(size <= exported.size, "a buffer is larger than its memory");
    exported.size = size;
    return import(REAL(clCreateBuffer)(context, flags, size, host, status), properties, 0, 0);
}

cl_mem clCreateImageWithProperties(cl_context context, const cl_mem_properties *properties,
                                   cl_mem_flags flags, const cl_image_format *format,
                                   const cl_image_desc *shape, void *host, cl_int *status) {
    return import(REAL(clCreateImage)(context, flags, format, shape, host, status), properties,
                  shape->image_width, shape->image_height);
}

cl_int clReleaseMemObject(cl_mem handle) {
    HOLD_TO_END_OF_BLOCK(lock);
    Imported *imported = handle ? find(handle) : NULL;
    if (imported) {
        require(!imported->acquired, "an object was destroyed while it was acquired");
        require(close(imported->memory.fd) == 0, "an fd was closed after OpenCL had taken it");
        imported->handle = NULL;
    }
    return REAL(clReleaseMemObject)(handle);
}

static const Imported *hand_over(cl_uint count, const cl_mem *handles, bool acquires) {
    HOLD_TO_END_OF_BLOCK(lock);
    Imported *imported = count == 1 && *handles ? find(*handles) : NULL;
    require(imported, "an acquire or release is not of one imported object");
    require(imported->acquired != acquires, "acquires and releases do not alternate");
    imported->acquired = acquires;
    return imported;
}

static const size_t origin[3];

static cl_int acquire(cl_command_queue queue, cl_uint count, const cl_mem *handles,
                      WAIT_PARAMETERS) {
    const Imported *imported = hand_over(count, handles, true);
    Exported from = imported->memory;
    return from.pitch
               ? REAL(clEnqueueWriteImage)(queue, *handles, CL_FALSE, origin, imported->region,
                                           from.pitch, 0, from.bytes, WAITS)
               : REAL(clEnqueueWriteBuffer)(queue, *handles, CL_FALSE, 0, from.size, from.bytes,
                                            WAITS);
}

static cl_int release(cl_command_queue queue, cl_uint count, const cl_mem *handles,
                      WAIT_PARAMETERS) {
    const Imported *imported = hand_over(count, handles, false);
    Exported to = imported->memory;
    return to.pitch
               ? REAL(clEnqueueReadImage)(queue, *handles, CL_FALSE, origin, imported->region,
                                          to.pitch, 0, to.bytes, WAITS)
               : REAL(clEnqueueReadBuffer)(queue, *handles, CL_FALSE, 0, to.size, to.bytes, WAITS);
}

static Semaphore *create_semaphore(cl_context context, const cl_properties *properties,
                                   cl_int *status) {
    Semaphore *semaphore = malloc(sizeof *semaphore);
    require(semaphore && properties[0] == CL_SEMAPHORE_TYPE_KHR &&
                properties[1] == CL_SEMAPHORE_TYPE_BINARY_KHR &&
                properties[2] == CL_SEMAPHORE_HANDLE_OPAQUE_FD_KHR &&
                properties[4] == SEMAPHORE_DEVICE_LIST && !properties[6] && !properties[7],
            "an import of a semaphore has other properties than its type, an fd and one device");
    *semaphore = (Semaphore){(int)properties[3], context};
    *status = CL_SUCCESS;
    return semaphore;
}

static cl_int release_semaphore(Semaphore *semaphore) {
    require(close(semaphore->fd) == 0, "an fd was closed after OpenCL had taken it");
    free(semaphore);
    return CL_SUCCESS;
}

static int fd_for(cl_command_queue queue, cl_uint count, Semaphore *const *semaphores) {
    cl_context context = NULL;
    REAL(clGetCommandQueueInfo)(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL);
    require(count == 1 && *semaphores && (*semaphores)->context == context,
            "a semaphore was not imported into this context");
    return (*semaphores)->fd;
}

static void CL_CALLBACK signal_now(void *fd) {
    semaphore_signal(*(int *)fd);
}

/* As a command, and not an event's callback, so that a finish covers it. */
static cl_int signal_semaphore(cl_command_queue queue, cl_uint count, Semaphore *const *semaphores,
                               const cl_ulong *payloads UNUSED, WAIT_PARAMETERS) {
    int fd = fd_for(queue, count, semaphores);
    return REAL(clEnqueueNativeKernel)(queue, signal_now, &fd, sizeof fd, 0, NULL, NULL, WAITS);
}

static cl_int wait_for_semaphore(cl_command_queue queue, cl_uint count,
                                 Semaphore *const *semaphores, const cl_ulong *payloads UNUSED,
                                 WAIT_PARAMETERS) {
    /* The signal may be earlier in this queue, and then needs no flush of the program's. */
    REAL(clFlush)(queue);
    semaphore_wait(fd_for(queue, count, semaphores));
    return REAL(clEnqueueMarkerWithWaitList)(queue, WAITS);
}

void *clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char *name) {
    const struct {
        const char *name;
        void *function;
    } functions[] = {
        {"clEnqueueAcquireExternalMemObjectsKHR", (void *)acquire},
        {"clEnqueueReleaseExternalMemObjectsKHR", (void *)release},
        {"clCreateSemaphoreWithPropertiesKHR", (void *)create_semaphore},
        {"clReleaseSemaphoreKHR", (void *)release_semaphore},
        {"clEnqueueSignalSemaphoresKHR", (void *)signal_semaphore},
        {"clEnqueueWaitSemaphoresKHR", (void *)wait_for_semaphore},
    };
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++)
        if (strcmp(name, functions[i].name) == 0)
            return functions[i].function;
    return REAL(clGetExtensionFunctionAddressForPlatform)(platform, name);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
