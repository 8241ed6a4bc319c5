/* Works out why a worker died or hung, or met an error that it could not look into. A driver works
 * in the background, so the call in progress may be innocent: a fresh worker runs the programs
 * again, one at a time and with a wait after every step. */
#pragma once

#include "runner/supervisor/supervisor.h"

/* `event` is the worker's last. False, with the reason, if no driver can be blamed. The worker is
 * left with the stack that goes with the finding. */
bool crash_analyze(Worker *worker, Event event, Finding *finding, Error *error);
/* Only the finding that its breadcrumb gives, with no further run. False if it was not in a driver.
 */
bool crash_read_breadcrumb(const Worker *worker, Event event, Finding *finding);
/* The same with its traces, where the step at fault is not worth another run. False too for an
 * ending that may not be the driver's doing. */
bool crash_describe(const Worker *worker, Event event, Finding *finding);
/* Quotes its stack and the kernel's log in the finding. */
void crash_add_traces(const Worker *worker, Finding *finding);
/* How it ended, for a worker that had no program to blame. */
void crash_explain_loss(const Worker *worker, Event event, Error *error);

/* Whether the event is a lack of memory: the limit, the kernel's killer, or a driver's own word,
 * unless the worker has shown that there was memory to spare. */
bool crash_ran_out_of_memory(const Worker *worker, Event event);
/* For that case, in which earlier programs or other processes may have taken the memory. This ends
 * the worker, and is true only if one of its programs runs out again alone in a fresh one. */
bool crash_recurs_alone(Worker *worker, Event event, Finding *finding);
