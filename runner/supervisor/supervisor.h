/* Starts worker processes and watches them. Drivers crash, hang and poison their process, so the
 * `fencepost` command loads none itself. A worker dies with its supervisor. */
#pragma once

#include "runner/ipc/shared_memory.h"
#include "runner/supervisor/kernel_log.h"

#include <sys/types.h>

/* The slowest call of a sound driver on a small program compiles a kernel, in about a second. */
#define DEFAULT_TIMEOUT_SECONDS 10.0

typedef enum {
    EVENT_NONE,
    EVENT_FINDING, /* the worker waits for worker_resume */
    EVENT_FINISHED,
    EVENT_DIED, /* or passed its memory limit or had a GPU fault, and has been killed */
    EVENT_HUNG, /* and has been killed */
} Event;

typedef struct {
    SharedState *ipc;
    pid_t pid; /* 0 when it is not running */
    int memory, socket, output;
    char ending[32];   /* if it died: a signal's name, "exit-N", OUT_OF_MEMORY or GPU_FAULT */
    KernelFault fault; /* for GPU_FAULT */
    size_t next_fault; /* in the kernel's log */
    Stack stack;       /* if it died or hung */
    double started, trouble_began; /* the kernel's lines since the latter go with the last event */
    uint64_t earlier_kills;        /* for lack of memory, in the whole system */
    double timeout, last_look, stuck_for;
    bool expects_deadlock; /* so it has hung after DEADLOCK_SECONDS asleep in a call */
    double asleep_for;
    uint64_t last_progress, last_ticks;
    double idle_for;     /* since its last call, outside any program */
    double lost_seconds; /* in all: it was stopped, hung, or idle for long */
    bool poisons;        /* the memory that it frees: see finding/poison.h */
    /* If set, the process is a fork of ours that calls this, which must not return. */
    void (*serve)(SharedState *ipc);
} Worker;

/* A worker hangs when one driver call takes `timeout` seconds more than its work allows. */
void worker_init(Worker *worker, const Request *request, double timeout);
/* Starts the process, or starts it again with the same shared state. */
void worker_start(Worker *worker);
/* What has happened since the last look. Does not block. */
Event worker_look(Worker *worker);
/* Blocks until the worker has an event. */
Event worker_await(Worker *worker);
/* Sleeps until a worker may have an event, a signal comes, or a short time has passed. */
void workers_sleep(const Worker *workers, size_t count);
void worker_resume(Worker *worker, bool known);
/* Appends the end of what it and its drivers have printed. */
void worker_output(const Worker *worker, size_t limit, Text *text);
/* A worker that will not die is given up with a message, and no other can be started after that. */
void worker_kill(Worker *worker);
/* The process of that worker, or 0. */
pid_t workers_unkillable(void);
/* How long this process has been stopped or frozen while it had workers to look at. */
double workers_suspended_seconds(void);
/* Another handle on the shared state and the output of a worker that is not running. Both need
 * worker_free. */
Worker worker_duplicate(const Worker *worker);
void worker_free(Worker *worker);
