/* cc import_keeps_fd.c -lepoxy -lvulkan -lOpenCL
 * Imports Vulkan's memory and a semaphore into OpenCL, and releases them. An import takes its
 * descriptor over, so by then OpenCL must have closed both. */
#include "exports.h"
#include "opencl.h"

#include <fcntl.h>

enum { MEMORY_FD = 0x2060, MEMORY_DEVICES = 0x2051, SEMAPHORE_TYPE = 0x203D, BINARY = 1, SEMAPHORE_FD = 0x2055 };

int main(void) {
    cl_int status = 0;
    VkSemaphore exported = NULL;
    start_vulkan();
    cl_device_id gpu = find_opencl_gpu();
    cl_context context = clCreateContext(NULL, 1, &gpu, NULL, NULL, &status);
    int fds[] = {export_memory(), export_semaphore(&exported)};

    const cl_ulong of_memory[] = {MEMORY_FD, (cl_ulong)fds[0], MEMORY_DEVICES, (cl_ulong)gpu, 0, 0};
    cl_mem buffer = clCreateBufferWithProperties(context, of_memory, CL_MEM_READ_WRITE, MEMORY_SIZE, NULL, &status);
    require(!status && !clReleaseMemObject(buffer), "importing memory");

    const cl_ulong of_semaphore[] = {SEMAPHORE_TYPE, BINARY, SEMAPHORE_FD, (cl_ulong)fds[1], 0};
    void *(*create)(cl_context, const cl_ulong *, cl_int *) = opencl_function("clCreateSemaphoreWithPropertiesKHR");
    cl_int (*release)(void *) = opencl_function("clReleaseSemaphoreKHR");
    void *semaphore = create(context, of_semaphore, &status);
    require(!status && !release(semaphore), "importing a semaphore");

    bool open[] = {fcntl(fds[0], F_GETFD) >= 0, fcntl(fds[1], F_GETFD) >= 0};
    printf("the memory's descriptor is %s, the semaphore's is %s\n", open[0] ? "open" : "closed", open[1] ? "open" : "closed");
    return open[0] || open[1];
}
