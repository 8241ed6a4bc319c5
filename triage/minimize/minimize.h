/* Makes a failing program small and its failure likely, and measures how often it then fails. The
 * runs are made in a worker of its own. */
#pragma once

#include "finding/failure_rate.h"
#include "finding/known.h"
#include "runner/supervisor/session.h"
#include "triage/trigger/generalize.h"

typedef struct {
    const Selection *selection;
    const Description *description;
    const Triggers
        *avoided;   /* other bugs', so that this one cannot turn into one of them; or NULL */
    double timeout; /* of the watchdog */
    double
        seconds; /* 0 for no limit. The last measurement may take 3 more, or a hang's time-out. */
    /* Called many times a second, except during an crash analysis. True ends the work at once, and
     * leaves the program as it was. It may be NULL. */
    bool (*interrupted)(void *context);
    void *context;
    bool (*hurried)(void *context); /* the same, but as if the time were up */
    /* The same, but asked only while the failure has yet to show again. */
    bool (*gives_up_search)(void *context);
    /* The programs that ran before it and beside it, oldest first. If the bug does not show alone,
     * they are merged with it, so that the result needs no company. */
    const Program *related;
    size_t related_count;
    bool brief;       /* give up on a bug that does not show within seconds */
    Session *session; /* to make the runs in, whose `interrupted` is borrowed; or NULL */
} MinimizeOptions;

typedef struct {
    Rate before, after; /* of this bug. With no failure in `after`, it did not show at all. */
    bool changed;       /* the program and the finding have been replaced */
    bool finished;      /* and not cut short by time or an interruption */
    bool merged;        /* it showed only with some of its company */
    uint64_t candidates, runs;
    char other[160]; /* the signature of another bug that the program showed as it was, if any */
    Lesson lesson;   /* of `minimize`, if the bug showed; the caller frees it */
} Minimized;

/* The program is legal, has its salt, and is within the capabilities. `finding` is the bug to keep;
 * with an empty signature it becomes the first that the program shows. The notes are left to the
 * caller: finding_annotate, and then rate_annotate with `after`. False on our own failure. */
bool minimize(Program *program, Finding *finding, const MinimizeOptions *options, Minimized *result,
              Error *error);
/* Only measures, in a fresh worker, until the rate is known well enough or the time is up. The
 * finding is as for minimize, and is replaced by this program's own if the bug shows. */
bool minimize_measure(const Program *program, Finding *finding, const MinimizeOptions *options,
                      Minimized *result, Error *error);
