#include "runner/supervisor/background_load.h"

#include "base/memory.h"
#include "base/status.h"
#include "runner/supervisor/supervisor.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>

static struct {
    Worker gl_worker;
    pthread_t *spinners;
    size_t spinner_count;
    _Atomic bool stop;
} running;

/* A spinning thread takes no lock, so that the process can still fork. */
static void *spin(void *unused __attribute__((unused))) {
    while (!atomic_load_explicit(&running.stop, memory_order_relaxed))
        continue;
    return NULL;
}

/* One thread for each processor that we may use, so that all driver threads must compete. */
static void start_spinners(void) {
    cpu_set_t allowed;
    bool known = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
    running.spinner_count = known ? (size_t)CPU_COUNT(&allowed) : CPU_SETSIZE;
    running.spinners = memory_zeroed(running.spinner_count, sizeof *running.spinners);
    running.stop = false;
    /* Signals must wake the thread that watches the workers. */
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    for (size_t i = 0; i < running.spinner_count; i++)
        if (pthread_create(&running.spinners[i], NULL, spin, NULL) != 0)
            fatal("cannot start the threads of --load");
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static bool start_gl_worker(const Selection *selection, double timeout, Error *error) {
    Worker *gl_worker = &running.gl_worker;
    if (selection->index[API_GL] == NO_DEVICE)
        return error_set(error, 0, "it needs OpenGL: see `fencepost doctor`");
    worker_init(gl_worker, &(Request){TASK_LOAD, *selection, 1U << API_GL}, timeout);
    worker_start(gl_worker);
    while (!gl_worker->ipc->counters.programs) {
        if (worker_look(gl_worker) != EVENT_NONE) {
            error_set(error, 0, "it cannot draw: %s",
                      gl_worker->ipc->refused ? gl_worker->ipc->error.message
                                              : "the driver crashed or hung");
            worker_free(gl_worker);
            return false;
        }
        workers_sleep(gl_worker, 1);
    }
    return true;
}

bool background_load_start(Load load, const Selection *selection, double timeout, Error *error) {
    if (load & LOAD_GPU && !start_gl_worker(selection, timeout, error))
        return false;
    if (load & LOAD_CPU)
        start_spinners();
    load_in_force = load;
    return true;
}

void background_load_stop(void) {
    if (load_in_force & LOAD_CPU) {
        running.stop = true;
        for (size_t i = 0; i < running.spinner_count; i++)
            pthread_join(running.spinners[i], NULL);
        free(running.spinners);
    }
    if (load_in_force & LOAD_GPU) {
        if (worker_look(&running.gl_worker) != EVENT_NONE)
            complain(STATUS_CLEAN, "the GL work of --load ended early");
        worker_free(&running.gl_worker);
    }
    load_in_force = LOAD_NONE;
}
