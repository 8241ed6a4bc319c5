/* Ctrl-C, SIGTERM and SIGHUP as a request to stop. A second request ends the process at once. */
#pragma once

#include <stdbool.h>

/* How long the work in hand may go on after the request. */
#define INTERRUPT_GRACE_SECONDS 4.0

void interrupt_watch(void);
bool interrupt_came(void);
/* The same, for a callback that is given a context. */
bool interrupt_came_callback(void *unused);
/* The seconds since the request came, or 0. */
double interrupt_age(void);
/* Whether the process has been stopped and continued since the last call. */
bool interrupt_take_continuation(void);
