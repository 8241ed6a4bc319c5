/* What has become of a known bug. */
#pragma once

#include "base/text.h"

/* What the replays of a variant's program have shown on the drivers in hand. */
typedef enum {
    CHECK_NOT_MADE,
    CHECK_CANNOT_RUN,
    CHECK_UNDECIDED, /* it has not failed, in too few runs */
    CHECK_GONE,
    CHECK_FAILS_OTHERWISE,
    CHECK_OCCURS,
    CHECK_STATUS_COUNT
} CheckStatus;

extern const char *const check_status_names[CHECK_STATUS_COUNT];
/* CHECK_NOT_MADE for any other word. */
CheckStatus check_status_named(const char *name);

/* The same for a whole bug, in the words that the report and the gate share. */
typedef enum { BUG_UNTESTED, BUG_CHANGED, BUG_STILL_THERE, BUG_FIXED, BUG_STATE_COUNT } BugState;

extern const char *const bug_state_names[BUG_STATE_COUNT];

/* `is_fixed_in_part` says that some of its variants are gone. */
BugState bug_state_of(CheckStatus status, bool is_fixed_in_part);
/* One line, or nothing if they are all 0. */
void bug_state_print_counts(const size_t counts[BUG_STATE_COUNT], Text *text);
