/* Prints each call as it is made, so that the last line of a run that crashes or hangs names the
 * call that did. */
#pragma once

#include "driver/exec/executor.h"

#include <stdio.h>

typedef struct Watch Watch;

/* For one executor_run of these runs. It takes the place of the door's interceptor, which it calls.
 * watch_end puts that back, and frees the watch. */
Watch *watch_begin(Door *door, const Run *runs, FILE *stream);
void watch_end(Watch *watch);
