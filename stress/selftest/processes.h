/* Runs the self-test's searches and cases, each in a process of its own, a few at a time. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    size_t count, most_at_once;
    /* In the new process, which ends afterwards. Its results must be in shared memory. */
    void (*run)(void *context, size_t index);
    /* In this process and in their order, once one has ended. After false, no more are started. */
    bool (*take)(void *context, size_t index);
    void *context;
} Processes;

/* Returns how many were taken. An interrupt kills the rest. */
size_t processes_run(const Processes *processes);
