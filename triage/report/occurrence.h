/* Whether a finding occurred with one set of drivers, and how much that says. */
#pragma once

#include "triage/report/fleet.h"

typedef enum {
    OCCURRENCE_SEEN,
    /* No campaign has hit it, and one has replayed its program: */
    OCCURRENCE_STILL_THERE,
    OCCURRENCE_CHANGED,
    OCCURRENCE_FIXED,
    /* Nor has any replayed it: */
    OCCURRENCE_NOT_SEEN,
    OCCURRENCE_NOT_TESTED, /* no campaign ran the bridges and APIs that it needs */
} Occurrence;

/* On one line: how often and on which devices it occurred with a setup. */
Occurrence occurrence_print(const Fleet *fleet, size_t setup, const SavedFinding *saved,
                            Text *text);
