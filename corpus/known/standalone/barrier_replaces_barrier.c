/* cc barrier_replaces_barrier.c -lOpenCL
 * Enqueues two barriers on an out-of-order queue of the first CPU device: one for an event that is
 * not complete, and then one for an event that is. No command may run before all the barriers ahead
 * of it have completed, so a fill behind them must still be waiting. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <unistd.h>

int main(void) {
    cl_platform_id platforms[8];
    cl_device_id device = NULL;
    cl_uint count = 0;
    cl_int status = 0;
    clGetPlatformIDs(8, platforms, &count);
    for (cl_uint i = 0; i < count && i < 8 && !device; i++)
        clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_CPU, 1, &device, NULL);
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue =
        clCreateCommandQueue(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, &status);
    if (status) {
        fputs("cannot run: no CPU device has out-of-order queues\n", stderr);
        return 2;
    }

    cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, 4, NULL, NULL);
    cl_event closed = clCreateUserEvent(context, NULL);
    cl_event open = clCreateUserEvent(context, NULL);
    cl_event fill = NULL;
    clSetUserEventStatus(open, CL_COMPLETE);
    clEnqueueBarrierWithWaitList(queue, 1, &closed, NULL);
    clEnqueueBarrierWithWaitList(queue, 1, &open, NULL);
    clEnqueueFillBuffer(queue, buffer, &(char){1}, 1, 0, 4, 0, NULL, &fill);
    clFlush(queue);
    sleep(1);
    clGetEventInfo(fill, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
    clSetUserEventStatus(closed, CL_COMPLETE);
    clFinish(queue);
    printf("the fill %s\n", status == CL_COMPLETE ? "ran through the first barrier" : "waited");
    return status == CL_COMPLETE;
}
