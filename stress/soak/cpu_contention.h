/* How much of the processors other jobs take, which explains a slow-down that no driver caused. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* Clock ticks so far. */
typedef struct {
    pid_t worker;
    double all, idle, ours; /* ours are this process's and the worker's */
} Ticks;

typedef struct {
    double others; /* their share of all the processors */
    bool is_crowded;
} Contention;

Ticks cpu_contention_count_ticks(pid_t worker);
/* False if that cannot be told, as when the worker has changed. */
bool cpu_contention_between(Ticks before, Ticks after, Contention *contention);
