/* Reads what one line of a GPU's kernel driver says of a fault, and of the process that had it. */
#pragma once

#include "runner/supervisor/kernel_log.h"

typedef enum {
    LINE_OF_NOTHING, /* though it may name the process of the line before */
    LINE_OF_FAULT,
    LINE_OF_RESET,
} FaultLine;

/* Fills in all of the fault but its number and time. */
FaultLine fault_line_read(const char *line, KernelFault *fault);
