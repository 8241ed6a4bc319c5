/* cc semaphore_leaks_fd.c -lepoxy -lvulkan -lOpenCL
 * Imports a semaphore into OpenCL, signals it, waits for it, finishes and destroys it, twenty
 * times. The last ten must leave no more descriptors open than there were before them. */
#include "exports.h"
#include "opencl.h"

#include <fcntl.h>

enum { SEMAPHORE_TYPE = 0x203D, BINARY = 1, SEMAPHORE_FD = 0x2055, ROUNDS = 20 };

typedef cl_int Enqueue(cl_command_queue, cl_uint, void **, const cl_ulong *, cl_uint,
                       const cl_event *, cl_event *);

static int count_descriptors(void) {
    int count = 0;
    for (int fd = 0; fd < 1024; fd++)
        count += fcntl(fd, F_GETFD) >= 0;
    return count;
}

int main(void) {
    cl_int status = 0;
    int before = 0;
    start_vulkan();
    cl_device_id gpu = find_opencl_gpu();
    cl_context context = clCreateContext(NULL, 1, &gpu, NULL, NULL, &status);
    cl_command_queue queue = clCreateCommandQueueWithProperties(context, gpu, NULL, &status);
    void *(*create)(cl_context, const cl_ulong *, cl_int *) =
        opencl_function("clCreateSemaphoreWithPropertiesKHR");
    cl_int (*release)(void *) = opencl_function("clReleaseSemaphoreKHR");
    Enqueue *signal = opencl_function("clEnqueueSignalSemaphoresKHR");
    Enqueue *wait = opencl_function("clEnqueueWaitSemaphoresKHR");
    for (int round = 0; round < ROUNDS; round++) {
        VkSemaphore exported = NULL;
        before = round == ROUNDS / 2 ? count_descriptors() : before;
        const cl_ulong properties[] = {SEMAPHORE_TYPE, BINARY, SEMAPHORE_FD,
                                       (cl_ulong)export_semaphore(&exported), 0};
        void *semaphore = create(context, properties, &status);
        require(!status && !signal(queue, 1, &semaphore, NULL, 0, NULL, NULL) &&
                    !wait(queue, 1, &semaphore, NULL, 0, NULL, NULL) && !clFinish(queue) &&
                    !release(semaphore),
                "a semaphore's round");
        vkDestroySemaphore(device, exported, NULL);
    }
    printf("expected %d descriptors, got %d\n", before, count_descriptors());
    return count_descriptors() != before;
}
