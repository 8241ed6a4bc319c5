/* Where the user has aimed a campaign, with --focus, --exclude and --from, as plain data. */
#pragma once

#include "generator/filter/filter.h"

enum { MAX_ORIGIN_SIZE = 256 << 10, MAX_TERM_LIST_SIZE = 8 << 10 };

typedef struct {
    Filter filter;
    char focus[MAX_TERM_LIST_SIZE], exclude[MAX_TERM_LIST_SIZE]; /* as they were typed */
    char always_excluded[MAX_TERM_LIST_SIZE];                    /* by FENCEPOST_EXCLUDE */
    char origin[MAX_ORIGIN_SIZE];                                /* a legal program, or empty */
} FilterOptions;

/* Each argument may be NULL, and FENCEPOST_EXCLUDE adds to `exclude`. On failure this has reported
 * the cause on standard error, and returns NULL. The caller frees the result. */
FilterOptions *filter_options_read(const char *focus, const char *exclude, const char *from);
/* Whether these devices can run programs of that kind. If so, it says on standard error which
 * excluded calls Fencepost will make all the same. */
bool filter_options_check(const FilterOptions *filter_options, const Capabilities *capabilities,
                          Error *error);
/* False if it has none. The caller frees the program. */
bool filter_options_origin(const FilterOptions *filter_options, Program *program);
