/* A stand-in for what Mesa's software drivers and PoCL lack of opaque-fd: semaphores in Vulkan, GL
 * and OpenCL, and OpenCL's import of memory. Preload build/tests/opaque-fd-standin.so. It aborts on
 * misuse, and OpenCL's data moves only at an acquire or a release.
 *
 * A semaphore is an eventfd, which counts its signals. A wait blocks the host. */
#pragma once

#include "tests/faults/faults.h"
#include "tests/faults/lock.h"

#include <poll.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <unistd.h>

#define UNUSED __attribute__((unused))

static inline void require(bool holds, const char *rule) {
    if (holds)
        return;
    fprintf(stderr, "the opaque-fd stand-in was misused: %s\n", rule);
    abort();
}

static inline void semaphore_signal(int fd) {
    require(poll(&(struct pollfd){fd, POLLIN}, 1, 0) <= 0, "a semaphore was signalled twice");
    require(eventfd_write(fd, 1) == 0, "a semaphore's fd was closed");
}

/* With no signal on its way this hangs, as a driver would. */
static inline void semaphore_wait(int fd) {
    eventfd_t count = 0;
    require(eventfd_read(fd, &count) == 0, "a semaphore's fd was closed");
}

/* opaque_fd_vulkan.c */
typedef struct {
    int fd;
    uint8_t *bytes;
    size_t size;
    size_t pitch; /* of its image */
} Exported;

/* The memory that this thread exported last. */
extern _Thread_local Exported exported;
void get_software_uuid(void *uuid);
