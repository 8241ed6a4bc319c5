/* Runs the drivers in this very process, for a debugger or a sanitizer. Nothing watches for a hang,
 * and a crash ends the process, after a line that names the call. Messages go to standard error. */
#pragma once

#include "runner/runner.h"

typedef struct {
    const Selection *selection;
    unsigned apis; /* a bit for each, beyond those that the bridges need */
    BridgeSet bridges;
    uint32_t break_at; /* a step to stop before, from 1; or 0 */
    bool trap;         /* stop at a failure */
    FILE *trace_stream;
} InProcessOptions;

/* A process does this once, and the runner lasts as long. NULL if the drivers do not start. */
Runner *in_process_open(const InProcessOptions *options, Error *error);
