/* Finds out which known bugs this machine's drivers still have, by replaying their programs. A bug
 * is tried on every version of its driver, since an upgrade is what fixes one. */
#pragma once

#include "base/memory.h"
#include "finding/known.h"
#include "generator/filter/filter.h"
#include "runner/supervisor/session.h"

#include <jansson.h>

typedef enum {
    RECHECK_NOT_CHECKED,
    RECHECK_CANNOT_RUN,
    RECHECK_UNDECIDED, /* it has not failed, in too few runs */
    RECHECK_GONE,
    RECHECK_FAILS_OTHERWISE,
    RECHECK_OCCURS,
    RECHECK_STATUS_COUNT
} RecheckStatus;

typedef struct {
    const KnownBug *bug;
    bool listed;          /* for this version of the driver */
    bool runnable;        /* on the bridges that are in use */
    const char *excluded; /* why its program must not run, or NULL */
    bool occurs;
    bool ran_alone; /* in a worker that had run nothing else */
    uint64_t runs, other_failures;
    char other_signature[sizeof((Finding *)0)->signature];
} Recheck;

/* The list and the description are borrowed. The owner frees `checks.items`. */
typedef struct {
    const Description *description;
    LIST(Recheck) checks;
    const Recheck *current; /* while its program runs */
    /* If set, it gets each failure that the entry does not cover, with the worker that had it. */
    void (*take)(void *context, const Finding *finding, const Worker *worker);
    void *context;
} Rechecks;

Rechecks rechecks_list(const KnownList *known, const Description *description);
void rechecks_exclude(Rechecks *rechecks, const Terms *excluded, const char *why);
/* See generator/filter/unsafe_breaches.h. `filter` may be NULL. */
void rechecks_exclude_unsafe(Rechecks *rechecks, const Filter *filter);
/* For a bug that has shown in some other program. */
void rechecks_note_hit(Rechecks *rechecks, const KnownBug *bug);
/* How many could do with more runs. */
size_t rechecks_count_open(const Rechecks *rechecks);
/* Shares about so many seconds among those, and ends the session, which has not been used yet. */
bool rechecks_run(Rechecks *rechecks, Session *session, double seconds, Error *error);
void rechecks_print(const Rechecks *rechecks, Text *text);
/* Adds the bugs whose programs were not replayed to a list of untested.h. */
void rechecks_list_untested(const Rechecks *rechecks, json_t *list);
json_t *rechecks_to_json(const Rechecks *rechecks);
