/* Makes one program of two, for a bug that shows only in company. */
#pragma once

#include "program/capabilities.h"

typedef enum {
    MERGE_DONE,
    MERGE_FULL,       /* a program cannot hold both */
    MERGE_IMPOSSIBLE, /* together they would be illegal, or beyond the capabilities */
} Concatenated;

/* Gives `program` the objects of `earlier`, and its steps before its own, on one thread. They share
 * timelines as far as their kinds allow. Unless it is done, the program is left as it was. */
Concatenated concatenate_programs(Program *program, const Program *earlier,
                                  const Capabilities *capabilities);
