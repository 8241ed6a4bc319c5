/* The third part of every verdict: what was not tested, and why. The list is a JSON array of
 * objects with `what` and `why`, the gravest first, and every output shows the same one. */
#pragma once

#include "base/text.h"

#include <jansson.h>

/* The `what` of a whole bridge is this and its name. */
#define UNTESTED_BRIDGE "the bridge "

/* Either text may be a driver's or a user's. An entry whose `what` is listed already is dropped. */
void untested_add(json_t *list, const char *what, const char *why);
/* The same, with a `what` to format. */
void untested_format(json_t *list, const char *why, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* Adds the entries of another list, which may be NULL. */
void untested_add_all(json_t *list, const json_t *more);
/* One line for a terminal, or nothing for an empty list. `where` names the file with all of it. */
void untested_print_brief(const json_t *list, const char *where, Text *text);
