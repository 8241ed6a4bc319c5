/* Works out why a worker died or hung, or met an error that it could not look into. A driver works
 * in the background, so the call in progress may be innocent: a fresh worker runs the programs
 * again, one at a time and with a wait after every step. */
#pragma once

#include "triage/supervisor.h"

/* `event` is the worker's last. False, with the reason, if no driver can be blamed. */
bool autopsy(const Worker *worker, Event event, Finding *finding, Problem *problem);
