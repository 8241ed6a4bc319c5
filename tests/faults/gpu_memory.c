/* Drivers that leak a GPU's memory at each clEnqueueFillBuffer, and say so as the real ones do: in
 * a DRM client's fdinfo, or through NVML. Preload build/tests/gpu-memory-faults.so. FENCEPOST_FAULT
 * is drm, old-amdgpu or nvml; or drm-cycles or nvml-neighbour, with which something else grows. */
#include "tests/faults/faults.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

/* The second is a duplicate of the first. */
enum { NODE = 700, LEAKED_KIB = 64, NVML_INVALID_ARGUMENT = 2, NVML_NO_PERMISSION = 4 };

static _Atomic unsigned long long fills;

static unsigned long long kibibytes(const char *growing) {
    return 4096 + (fault_is(growing) ? fills * LEAKED_KIB : 0);
}

static bool is_node(const char *path, const char *folder) {
    size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 && strtol(path + length, NULL, 10) / 2 == NODE / 2;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void *pattern,
                           size_t pattern_size, size_t offset, size_t size, cl_uint wait_count,
                           const cl_event *waits, cl_event *event) {
    if (!fills++) {
        dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), NODE);
        dup2(NODE, NODE + 1);
    }
    return REAL(clEnqueueFillBuffer)(queue, buffer, pattern, pattern_size, offset, size, wait_count,
                                     waits, event);
}

ssize_t readlink(const char *path, char *target, size_t room) {
    return is_node(path, "/proc/self/fd/") ? stpncpy(target, "/dev/dri/renderD128", room) - target
                                           : REAL(readlink)(path, target, room);
}

FILE *fopen(const char *path, const char *mode) {
    static char text[512];
    if (!is_node(path, "/proc/self/fdinfo/"))
        return REAL(fopen)(path, mode);
    int size = snprintf(text, sizeof text,
                        "pos:\t0\ndrm-client-id:\t7\ndrm-total-cycles-rcs:\t%llu\n"
                        "drm-memory-vram:\t%llu KiB\n",
                        kibibytes("drm-cycles") << 10, kibibytes("drm") + kibibytes("old-amdgpu"));
    if (!fault_is("old-amdgpu"))
        size += snprintf(text + size, sizeof text - (size_t)size,
                         "drm-total-gtt:\t2 MiB\ndrm-total-vram:\t%llu KiB\n", kibibytes("drm"));
    return fmemopen(text, (size_t)size, "r");
}

/* NVML's functions are then found in this layer. */
void *dlopen(const char *name, int flags) {
    return REAL(dlopen)(name && strcmp(name, "libnvidia-ml.so.1") == 0 ? NULL : name, flags);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

typedef struct {
    unsigned pid;
    unsigned long long used;
    unsigned gpu_instance, compute_instance;
} Process;

int nvmlInit_v2(void);
int nvmlDeviceGetHandleByIndex_v2(unsigned index, void **gpu);
int nvmlDeviceGetComputeRunningProcesses_v3(void *gpu, unsigned *count, Process *processes);
int nvmlDeviceGetGraphicsRunningProcesses_v3(void *gpu, unsigned *count, Process *processes);

int nvmlInit_v2(void) {
    return 0;
}

/* The first GPU is another user's. */
int nvmlDeviceGetHandleByIndex_v2(unsigned index, void **gpu) {
    *gpu = NULL;
    return index == 0 ? NVML_NO_PERMISSION : index == 1 ? 0 : NVML_INVALID_ARGUMENT;
}

int nvmlDeviceGetComputeRunningProcesses_v3(void *gpu __attribute__((unused)), unsigned *count,
                                            Process *processes) {
    processes[0] = (Process){(unsigned)getpid(), kibibytes("nvml") << 10};
    processes[1] = (Process){(unsigned)getppid(), kibibytes("nvml-neighbour") << 10};
    *count = 2;
    return 0;
}

int nvmlDeviceGetGraphicsRunningProcesses_v3(void *gpu, unsigned *count, Process *processes) {
    return nvmlDeviceGetComputeRunningProcesses_v3(gpu, count, processes);
}
