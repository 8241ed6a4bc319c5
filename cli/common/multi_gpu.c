#include "cli/common/multi_gpu.h"

#include "base/interrupt.h"
#include "base/lines.h"
#include "base/memory.h"
#include "base/process.h"
#include "runner/discovery/discovery.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/wait.h>
#include <unistd.h>

enum { POLL_MILLISECONDS = 100 };

typedef struct {
    int device;
    pid_t process;
    Text line; /* its output since the last newline */
} Child;

typedef struct {
    Child items[MAX_DEVICES];
    struct pollfd outputs[MAX_DEVICES];
    size_t count;
} Children;

/* Software is left out where there is hardware. */
static uint64_t all_of(const Listing *listing) {
    uint64_t hardware = 0;
    for (int i = 0; i < listing->count; i++)
        hardware |= (uint64_t)!listing->devices[i].software << i;
    return hardware ? hardware : ((uint64_t)1 << listing->count) - 1;
}

static bool choose(const char *list, const Listing *listing, uint64_t *chosen, Error *error) {
    *chosen = strcasecmp(list, "all") == 0 ? all_of(listing) : 0;
    char *copy = *chosen ? NULL : memory_copy_string(list);
    bool read = true;
    for (char *rest = copy, *word; read && (word = strsep(&rest, ","));) {
        uint64_t index = 0;
        read = (lines_number(word, &index) && index < (uint64_t)listing->count) ||
               error_set(error, 0, "'%s' is not all, or an OpenGL device's number from 0 to %d",
                         word, listing->count - 1);
        *chosen |= (uint64_t)read << index % MAX_DEVICES;
    }
    free(copy);
    return read;
}

static void start(Children *children, Options options, int device, DeviceCommand *command,
                  void *context) {
    int ends[2];
    char index[16];
    if (pipe2(ends, O_CLOEXEC) != 0)
        fatal("cannot start a process for a device: %s", strerror(errno));
    pid_t process = process_fork("a process for a device");
    if (process == 0) {
        /* A request to stop must reach the child once, through us: a second would end it at once.
         */
        setpgid(0, 0);
        dup2(ends[1], STDOUT_FILENO);
        dup2(ends[1], STDERR_FILENO);
        snprintf(index, sizeof index, "%d", device);
        options.device_options.wish[API_GL] = index;
        exit(command(&options, device, context));
    }
    close(ends[1]);
    children->outputs[children->count] = (struct pollfd){ends[0], POLLIN};
    children->items[children->count++] = (Child){device, process};
}

/* False at the end of its output. */
static bool relay(Child *child, int output) {
    char bytes[4096];
    ssize_t count = TEMP_FAILURE_RETRY(read(output, bytes, sizeof bytes));
    for (ssize_t i = 0; i < count; i++) {
        text_append(&child->line, &bytes[i], 1);
        if (bytes[i] == '\n') {
            printf("[%d] %s", child->device, child->line.bytes);
            text_clear(&child->line);
        }
    }
    fflush(stdout);
    return count > 0;
}

static void relay_all(Children *children) {
    bool passed_on = false;
    for (size_t open = children->count; open;) {
        poll(children->outputs, children->count, POLL_MILLISECONDS);
        bool stops = (interrupt_came() || ferror(stdout)) && !passed_on;
        passed_on |= stops;
        for (size_t i = 0; i < children->count; i++) {
            struct pollfd *output = &children->outputs[i];
            if (stops)
                kill(children->items[i].process, SIGTERM);
            if (output->revents && !relay(&children->items[i], output->fd)) {
                close(output->fd);
                *output = (struct pollfd){-1};
                open--;
            }
        }
    }
}

/* A device that could not be tested is no pass for the machine. */
static Status collect(Children *children) {
    bool seen[STATUS_CANNOT_RUN + 1] = {0};
    for (Child *child = children->items; child < children->items + children->count; child++) {
        int ending = 0;
        TEMP_FAILURE_RETRY(waitpid(child->process, &ending, 0));
        int status = WIFEXITED(ending) ? WEXITSTATUS(ending) : STATUS_OWN_FAILURE;
        printf("Device %d ended with status %d.\n", child->device, status);
        seen[status <= STATUS_CUT_SHORT || status == STATUS_CANNOT_RUN ? status
                                                                       : STATUS_OWN_FAILURE] = true;
        text_free(&child->line);
    }
    if (seen[STATUS_OWN_FAILURE] || seen[STATUS_FINDING])
        return seen[STATUS_OWN_FAILURE] ? STATUS_OWN_FAILURE : STATUS_FINDING;
    bool some_ran = seen[STATUS_CLEAN] || seen[STATUS_CUT_SHORT];
    if (seen[STATUS_BAD_INPUT] || (seen[STATUS_CANNOT_RUN] && some_ran))
        return STATUS_BAD_INPUT;
    if (seen[STATUS_CUT_SHORT])
        return STATUS_CUT_SHORT;
    return seen[STATUS_CANNOT_RUN] ? STATUS_CANNOT_RUN : STATUS_CLEAN;
}

Status multi_gpu_run(const Options *options, DeviceCommand *command, void *context) {
    if (!options->devices)
        return command(options, NO_DEVICE, context);
    if (options->given & (FLAG(GL_DEVICE) | FLAG(CL_DEVICE) | FLAG(CUDA_DEVICE)))
        return complain(STATUS_BAD_INPUT, "--devices chooses the device of every API, so it cannot "
                                          "go with --gl-device, --cl-device or --cuda-device");
    Error error;
    Children children = {0};
    uint64_t chosen = 0;
    Status status = STATUS_CLEAN;
    Discovery *discovery = discovery_take(&options->device_options, 0, 1U << API_GL, &error);
    if (discovery && !discovery->listings[API_GL].count)
        status = complain(STATUS_CANNOT_RUN, "%s", discovery->api_reasons[API_GL].message);
    else if (!discovery || !choose(options->devices, &discovery->listings[API_GL], &chosen, &error))
        status = complain(STATUS_BAD_INPUT, "--devices: %s", error.message);
    free(discovery);
    for (int device = 0; !status && device < MAX_DEVICES; device++)
        if (chosen >> device & 1U)
            start(&children, *options, device, command, context);
    relay_all(&children);
    return status ? status : collect(&children);
}
