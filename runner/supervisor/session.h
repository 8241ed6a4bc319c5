/* Runs one job after another on the same drivers. Starting them takes as long as thousands of runs,
 * so the worker rests between jobs, and is replaced only when it has died or a job asks for that.
 */
#pragma once

#include "finding/results.h"
#include "runner/runner.h"
#include "runner/supervisor/supervisor.h"

/* The caller sets the first group, which is borrowed, and zeroes the rest. */
typedef struct {
    const Selection *selection;
    double timeout;
    const char *frames; /* a file of frames, or NULL */
    /* Asked many times a second. True ends the job, and a run that is slow to end is not counted.
     * It may be NULL. */
    bool (*interrupted)(void *context);
    void *context;
    Runner
        *runner; /* this process's own, to be used in place of a worker and its watchdog; or NULL */

    bool keeps_reserve; /* once a worker has had to be replaced, the next is started beforehand */

    Request request;
    unsigned profiles;
    bool poisons;
    Worker worker, reserve;
} Session;

/* Has the drivers that this program needs started along with the others, which spares a new worker
 * when a job comes with it. */
void session_expect(Session *session, const Program *program);
/* Has only those started from now on, since a worker that may crash should start quickly. */
void session_narrow(Session *session, const Program *program);
/* Adds the job's runs to `result`. Those with an even number there have the programs' own salts,
 * and the others new ones. False on our own failure. */
bool session_run(Session *session, const Job *job, ReplayResult *result, Error *error);
/* The same for experiments, which end at our own failure. */
JobRunner session_job_runner(Session *session);
/* Whether no more jobs are to be run: it was interrupted, its own drivers are unusable, or a GPU
 * fault has yet to be filed. */
bool session_is_over(const Session *session);
void session_end(Session *session);
