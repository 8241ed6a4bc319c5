/* How much of a GPU's memory this process holds. The device's own figure would count the other
 * processes too. Exported files get the text below the mark, so it needs only the C library. */
#pragma once

#include <dlfcn.h>
#include <glob.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

//: gpu_memory_held
static bool begins_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

/* By the kernel's "DRM client usage stats". An older amdgpu has only drm-memory-REGION. */
static int64_t held_by_drm_client(const char *descriptor, int64_t *client) {
    char line[256];
    int64_t total = 0;
    int64_t resident = 0;
    snprintf(line, sizeof line, "/proc/self/fdinfo/%s", descriptor);
    FILE *file = fopen(line, "re");
    while (file && fgets(line, sizeof line, file)) {
        char *rest = strchr(line, ':');
        if (!rest)
            continue;
        int64_t value = strtoll(rest + 1, &rest, 10);
        value *= strstr(rest, "MiB") ? 1 << 20 : strstr(rest, "KiB") ? 1 << 10 : 1;
        if (begins_with(line, "drm-client-id:"))
            *client = value;
        else if (begins_with(line, "drm-total-") && !begins_with(line, "drm-total-cycles-"))
            total += value;
        else if (begins_with(line, "drm-memory-"))
            resident += value;
    }
    if (file)
        fclose(file);
    return total ? total : resident;
}

static int64_t held_through_drm(void) {
    glob_t found = {0};
    int64_t clients[256]; /* duplicated descriptors are one client */
    size_t count = 0;
    int64_t held = 0;
    glob("/proc/self/fd/*", GLOB_NOSORT, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc && count < sizeof clients / sizeof *clients; i++) {
        char node[16] = "";
        if (readlink(found.gl_pathv[i], node, sizeof node - 1) < 0 ||
            !begins_with(node, "/dev/dri/"))
            continue;
        clients[count] = -1;
        int64_t bytes = held_by_drm_client(strrchr(found.gl_pathv[i], '/') + 1, &clients[count]);
        size_t first = 0;
        while (clients[first] != clients[count])
            first++;
        if (first == count) {
            held += bytes;
            count++;
        }
    }
    globfree(&found);
    return held;
}

typedef struct {
    unsigned pid;
    unsigned long long bytes; /* all ones where it is not known */
    unsigned instances[2];
} NvmlProcess;

/* The lists of compute and of graphics processes each give all that a process holds. */
static int64_t held_on_nvidia_gpu(void *library, void *gpu) {
    static const char *const lists[] = {"nvmlDeviceGetComputeRunningProcesses_v3",
                                        "nvmlDeviceGetGraphicsRunningProcesses_v3"};
    NvmlProcess processes[256];
    for (size_t i = 0; i < 2; i++) {
        int (*list)(void *, unsigned *, NvmlProcess *) = NULL;
        unsigned count = sizeof processes / sizeof *processes;
        *(void **)&list = dlsym(library, lists[i]);
        if (!list || list(gpu, &count, processes) != 0)
            continue;
        while (count--)
            if (processes[count].pid == (unsigned)getpid() && processes[count].bytes <= INT64_MAX)
                return (int64_t)processes[count].bytes;
    }
    return 0;
}

static int64_t held_through_nvml(void) {
    static bool tried;
    static void *library;
    static int (*get_gpu)(unsigned, void **);
    if (!tried && (library = dlopen("libnvidia-ml.so.1", RTLD_NOW))) {
        int (*start)(void) = NULL;
        *(void **)&start = dlsym(library, "nvmlInit_v2");
        if (start && start() == 0)
            *(void **)&get_gpu = dlsym(library, "nvmlDeviceGetHandleByIndex_v2");
    }
    tried = true;
    enum { PAST_THE_LAST = 2, MOST_GPUS = 64 };
    int64_t held = 0;
    int status = 0;
    for (unsigned i = 0; get_gpu && status != PAST_THE_LAST && i < MOST_GPUS; i++) {
        void *gpu = NULL;
        status = get_gpu(i, &gpu);
        held += status == 0 ? held_on_nvidia_gpu(library, gpu) : 0;
    }
    return held;
}

/* In bytes, or 0 where no driver says. The first call may have to wake GPUs. Not thread-safe. */
static int64_t gpu_memory_held(void) {
    return held_through_drm() + held_through_nvml();
}
