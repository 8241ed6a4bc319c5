#include "triage/minimize/minimize.h"

#include "base/clock.h"
#include "finding/dedup.h"
#include "runner/supervisor/session.h"
#include "triage/blame.h"
#include "triage/minimize/concatenate.h"
#include "triage/minimize/sampling.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* Past the time limit, for the last measurement's worker to start. */
#define GRACE_SECONDS 3.0
/* No time at all would mean no limit. */
#define LEAST_SECONDS 1e-3
/* One may be a candidate's doing, such as one that takes too much memory. */
enum { MOST_FAILURES_IN_A_ROW = 3 };

typedef struct {
    const MinimizeOptions *options;
    Session session;
    double deadline;
    unsigned failures_in_a_row;
    Error *error;
} MinimizeSession;

static bool must_end(void *context) {
    const MinimizeSession *session = context;
    const MinimizeOptions *options = session->options;
    return (options->interrupted && options->interrupted(options->context)) ||
           (options->seconds > 0 && clock_now() > session->deadline);
}

static bool run(void *context, const Job *job, ReplayResult *result) {
    MinimizeSession *session = context;
    bool sound = session_run(&session->session, job, result, session->error);
    session->failures_in_a_row = sound ? 0 : session->failures_in_a_row + 1;
    return session->failures_in_a_row < MOST_FAILURES_IN_A_ROW && !must_end(session);
}

static JobRunner open_session(MinimizeSession *session, const Program *program, const Finding *bug,
                              const MinimizeOptions *options, Error *error) {
    /* A hang takes the time-out, and its crash analysis does again. */
    bool may_hang = bug->kind == FINDING_HANG || !*bug->signature;
    *session = (MinimizeSession){
        options,
        {options->selection, options->timeout, .interrupted = must_end, .context = session},
        clock_now() + options->seconds + GRACE_SECONDS + (may_hang ? options->timeout : 0),
        .error = error};
    session_expect(&session->session, program);
    return (JobRunner){run, session};
}

static bool close_session(MinimizeSession *session) {
    session_end(&session->session);
    return session->failures_in_a_row < MOST_FAILURES_IN_A_ROW;
}

/* A campaign may have proved which wait was lost, where one run can only suspect it. */
static void keep_verdict(const Finding *asked, const Program *program, Finding *finding) {
    Finding settled = *asked;
    const char *call = strchr(asked->signature, ':');
    const char *class = strrchr(asked->signature, ':');
    if (call == class || strcmp(class, ":race") != 0 || !finding_could_be(finding, asked))
        return;
    /* A program's notes do not say whether it was proved. */
    if (!*asked->facts && strcmp(asked->signature, finding->signature) == 0)
        return;
    /* One that was read from a file has only its signature and facts. */
    settled.race = true;
    snprintf(settled.call, sizeof settled.call, "%.*s", (int)(class - call - 1), call + 1);
    blame_carry_over(&settled, program, finding);
}

/* One try, in the time that is left until `deadline`. It adds to the result's counts. */
static bool try_to_reduce(Program *program, Finding *finding, MinimizeOptions options,
                          double deadline, Minimized *result, Error *error) {
    MinimizeSession session;
    Finding asked = *finding;
    Minimized earlier = *result;
    if (options.seconds > 0)
        options.seconds = fmax(deadline - clock_now(), LEAST_SECONDS);
    JobRunner job_runner = open_session(&session, program, finding, &options, error);
    reduce(program, finding, &job_runner, &options, result);
    result->candidates += earlier.candidates;
    result->runs += earlier.runs;
    if (result->after.failures)
        keep_verdict(&asked, program, finding);
    return close_session(&session);
}

static bool goes_on(const MinimizeOptions *options, double deadline, const Minimized *result) {
    return !result->after.failures && (options->seconds == 0 || clock_now() < deadline) &&
           !(options->interrupted && options->interrupted(options->context)) &&
           !(options->hurried && options->hurried(options->context));
}

/* Merges as many as fit of the first `*left` of the company, the latest first. */
static bool merge_related(Program *program, const MinimizeOptions *options, size_t *left) {
    bool any = false;
    for (; *left; --*left) {
        Concatenated merged = concatenate_programs(program, &options->related[*left - 1],
                                                   &options->description->capabilities);
        if (merged == MERGE_FULL && any)
            break;
        any |= merged == MERGE_DONE;
    }
    return any;
}

bool minimize(Program *program, Finding *finding, const MinimizeOptions *options, Minimized *result,
              Error *error) {
    double deadline = clock_now() + options->seconds;
    MinimizeOptions first = *options;
    /* With no bug named, any of the company's own would be taken for it. */
    size_t left = *finding->signature ? options->related_count : 0;
    first.brief |= left > 0;
    *result = (Minimized){0};
    bool sound = try_to_reduce(program, finding, first, deadline, result, error);
    Minimized alone = *result;
    while (sound && left && goes_on(options, deadline, result)) {
        Program merged;
        program_copy(&merged, program);
        if (merge_related(&merged, options, &left))
            sound = try_to_reduce(&merged, finding, first, deadline, result, error);
        program_free(result->after.failures ? program : &merged);
        result->before = alone.before;
        if (result->after.failures) {
            *program = merged;
            result->changed = result->merged = true;
        } else {
            result->after = alone.after;
            memcpy(result->other, alone.other, sizeof alone.other);
        }
    }
    if (sound && first.brief && !options->brief && goes_on(options, deadline, result))
        sound = try_to_reduce(program, finding, *options, deadline, result, error);
    return sound;
}

bool minimize_measure(const Program *program, Finding *finding, const MinimizeOptions *options,
                      Minimized *result, Error *error) {
    MinimizeSession session;
    JobRunner job_runner = open_session(&session, program, finding, options, error);
    Finding asked = *finding;
    reduce_measure(program, finding, &job_runner, options, result);
    if (result->after.failures)
        keep_verdict(&asked, program, finding);
    return close_session(&session);
}
