/* A bug that showed while a worker started the drivers, with all that its finding's folder needs.
 */
#pragma once

#include "runner/supervisor/supervisor.h"

/* Plain data. */
typedef struct {
    StartupTrial trial;
    Finding finding;
    Stack stack;
    char program[1024], output[4096];
} StartupFailure;

/* For an error that startup_is_bug takes for one. */
void startup_failure_of_error(StartupFailure *failure, const Worker *worker,
                              const StartupError *error);
/* For a worker that has ended before it was ready. False if that shows no bug: the driver did not
 * claim what it failed at, or the worker was killed from outside or for its memory. */
bool startup_failure_of_ending(StartupFailure *failure, const Worker *worker, Event event);
/* For a finding of the worker's program in flight. */
void startup_failure_of_finding(StartupFailure *failure, const Worker *worker, StartupTrial trial,
                                const Finding *finding);
/* The caller frees the program, whether or not there is one. */
bool startup_failure_program(const StartupFailure *failure, Program *program);
/* Makes a worker without a process that holds the program, the stack and the output, as the
 * findings database takes them. The caller calls worker_free. */
void startup_failure_restore(const StartupFailure *failure, Worker *worker);
