#include "stress/selftest/processes.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/memory.h"
#include "base/process.h"
#include "base/status.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define LOOK_SECONDS 0.01

static pid_t start(const Processes *processes, size_t index) {
    pid_t pid = process_fork("a process");
    if (pid)
        return pid;
    processes->run(processes->context, index);
    _exit(STATUS_CLEAN);
}

/* Clears the place of a process that has ended. False if none has. */
static bool reap(pid_t *pids, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (pids[i] && waitpid(pids[i], NULL, WNOHANG) != 0) {
            pids[i] = 0;
            return true;
        }
    }
    return false;
}

/* A process's workers die with it. */
static void kill_all(const pid_t *pids, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (pids[i] && kill(pids[i], SIGKILL) == 0)
            waitpid(pids[i], NULL, 0);
}

size_t processes_run(const Processes *processes) {
    pid_t *pids = memory_zeroed(processes->count, sizeof *pids);
    size_t count = processes->count;
    size_t started = 0;
    size_t running = 0;
    size_t taken = 0;
    while (taken < count && !interrupt_came()) {
        if (taken < started && !pids[taken]) {
            if (!processes->take(processes->context, taken++))
                count = started;
        } else if (started < count && running < processes->most_at_once) {
            pids[started] = start(processes, started);
            started++;
            running++;
        } else if (reap(pids, started)) {
            running--;
        } else {
            clock_sleep(LOOK_SECONDS);
        }
    }
    kill_all(pids, started);
    free(pids);
    return taken;
}
