/* Compares the machine on which a program failed, as its notes describe it, with this one. */
#pragma once

#include "driver/device/description.h"

#include <jansson.h>

/* Adds an indented line for each difference that bears on the program. Returns a new array that has
 * `what`, `noted` and `here` for each; `what` is an API, `gl-platform` or `load`. */
json_t *driver_diff_compare(const Program *program, const Description *description, Text *text);
