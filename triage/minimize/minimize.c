#include "triage/minimize/minimize.h"

#include "base/clock.h"
#include "finding/calls.h"
#include "finding/poison.h"
#include "finding/way.h"
#include "generator/edit/edit.h"
#include "program/validate.h"
#include "runner/supervisor/session.h"
#include "triage/minimize/concatenate.h"
#include "triage/minimize/passes.h"
#include "triage/minimize/sampling.h"
#include "triage/trigger/missing_check.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* Past the time limit, for the last measurement's worker to start. */
#define GRACE_SECONDS 3.0
/* No time at all would mean no limit. */
#define LEAST_SECONDS 1e-3
/* For the experiments that learn the trigger, on top of the time for minimizing. */
#define LEARNING_SECONDS 3.0
#define COSTLY_LEARNING_SECONDS 6.0
/* A variant that fails less often keeps its rate, so that no short replay can call it fixed. */
#define RARE 0.2
/* Nineteen times in twenty, enough for a call that goes wrong once in twenty. */
enum { SERIAL_RUNS = 60, SERIAL_SECONDS = 2 };

/* One may be a candidate's doing, such as one that takes too much memory. */
enum { MOST_FAILURES_IN_A_ROW = 3 };

typedef struct {
    const MinimizeOptions *options;
    Session *session, own, lent; /* `lent` is how the caller had its own set up */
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
    bool sound = session_run(session->session, job, result, session->error);
    session->failures_in_a_row = sound ? 0 : session->failures_in_a_row + 1;
    return session->failures_in_a_row < MOST_FAILURES_IN_A_ROW && !must_end(session);
}

static JobRunner open_session(MinimizeSession *session, const Program *program, const Finding *bug,
                              const MinimizeOptions *options, Error *error) {
    /* A hang takes the time-out, and its crash analysis does again. */
    bool may_hang = bug->kind == FINDING_HANG || !*bug->signature;
    *session = (MinimizeSession){options,
                                 options->session ? options->session : &session->own,
                                 {options->selection, options->timeout, .keeps_reserve = true},
                                 .deadline = clock_now() + options->seconds + GRACE_SECONDS +
                                             (may_hang ? options->timeout : 0),
                                 .error = error};
    session->lent = *session->session;
    session->session->interrupted = must_end;
    session->session->context = session;
    session_expect(session->session, program);
    return (JobRunner){run, session};
}

static bool close_session(MinimizeSession *session) {
    session->session->interrupted = session->lent.interrupted;
    session->session->context = session->lent.context;
    session_end(&session->own);
    return session->failures_in_a_row < MOST_FAILURES_IN_A_ROW;
}

static bool is_wrong_data(void *context __attribute__((unused)), const Finding *finding) {
    return finding->kind == FINDING_MISMATCH && strcmp(finding->cause, MISREAD) != 0;
}

/* A step that goes wrong only now and then passes its second run, and so looks like a race. If it
 * is one, this changes the finding, and the program's check mode. */
static bool is_flaky_step(Program *program, Finding *finding, uint64_t runs,
                          const JobRunner *runner) {
    Program serial = *program;
    ReplayResult result = {0};
    serial.check = CHECK_SYNC;
    if (!*finding->call || finding->serial || finding->outlasts_sync ||
        !is_wrong_data(NULL, finding))
        return false;
    runner->run(
        runner->context,
        &(Job){&serial, .runs = runs, 1, SERIAL_SECONDS, .is_trial = true, .counts = is_wrong_data},
        &result);
    bool is_flaky = result.failures;
    if (is_flaky) {
        *finding = result.kinds[0].finding;
        program->check = CHECK_SYNC;
    }
    replay_result_free(&result);
    return is_flaky;
}

static bool has_key_of(void *bug, const Finding *finding) {
    return finding->serial && finding_has_key_of(finding, bug);
}

/* Enough calls of a kind that goes wrong now and then fail every time, so none can be cut, though
 * the bug needs only one. If so, this leaves the program and the finding that one. */
static bool repeats_flaky_step(Program *program, Finding *finding, const JobRunner *runner) {
    if (!finding->serial || !finding->step || finding->step > program->step_count ||
        finding->kind == FINDING_LEAK || finding->kind == FINDING_HANG)
        return false;
    Program lone;
    ReplayResult result = {0};
    Action action = program->steps[finding->step - 1].action;
    program_copy(&lone, program);
    lone.check = CHECK_SYNC;
    for (size_t i = lone.step_count; i-- > 0;)
        if (lone.steps[i].action == action && i + 1 != finding->step)
            program_remove_step(&lone, i);
    uint64_t runs = SERIAL_RUNS * (program->step_count - lone.step_count);
    if (runs && action_is_access(action) && edit_remove_broken_steps(&lone))
        runner->run(runner->context,
                    &(Job){&lone, .runs = runs, 1, SERIAL_SECONDS, .is_trial = true,
                           .counts = has_key_of, .context = finding},
                    &result);
    bool is_flaky = result.failures;
    program_free(is_flaky ? program : &lone);
    if (is_flaky) {
        *finding = result.kinds[0].finding;
        *program = lone;
    }
    replay_result_free(&result);
    return is_flaky;
}

/* A stored finding has no call until it has failed here, and only then is its rate known, which
 * says how many runs rule a flaky step out. */
static void reduce_as_race_or_step(Program *program, Finding *finding, const JobRunner *runner,
                                   MinimizeOptions *options, double deadline, Minimized *result) {
    is_flaky_step(program, finding, SERIAL_RUNS, runner);
    reduce(program, finding, runner, options, result);
    Minimized first = *result;
    if (!first.after.failures)
        return;
    bool is_flaky =
        is_flaky_step(program, finding, MAX(rate_runs_to_show(first.after), SERIAL_RUNS), runner);
    if (!repeats_flaky_step(program, finding, runner) && !is_flaky)
        return;
    if (options->seconds > 0)
        options->seconds = fmax(deadline - clock_now(), SERIAL_SECONDS);
    reduce(program, finding, runner, options, result);
    result->before = first.before;
    result->after = result->after.failures ? result->after : first.after;
    result->changed = true;
    result->candidates += first.candidates;
    result->runs += first.runs;
}

/* In a fresh worker, whose output holds no other trace. */
static json_t *record_calls(MinimizeSession *session, const Program *program,
                            const Finding *finding) {
    ReplayResult result = {0};
    Job job = {program, .runs = 1, .fresh = true, .trace = true,
               .timeout = finding->kind == FINDING_HANG ? KNOWN_HANG_SECONDS : 0};
    if (validate_cost(program).steps > MOST_TRACED_STEPS)
        return NULL;
    session->deadline = clock_now() + GRACE_SECONDS + session->options->timeout;
    bool is_whole = run(session, &job, &result);
    json_t *calls = is_whole ? calls_from_trace(text_string(&result.trace), finding) : NULL;
    replay_result_free(&result);
    return calls;
}

static void learn_trigger(MinimizeSession *session, const Program *program, Finding *finding,
                          Minimized *result) {
    const MinimizeOptions *options = session->options;
    double seconds = finding_costs_worker(finding) ? COSTLY_LEARNING_SECONDS : LEARNING_SECONDS;
    /* Each hang takes a time-out, and each entry around a missing check a worker. */
    if (finding->kind == FINDING_HANG || missing_check_is(program, finding))
        seconds *= 4;
    GeneralizeOptions how = {{run, session},
                             &options->description->capabilities,
                             options->avoided,
                             rate_value(result->after),
                             seconds};
    session->deadline = clock_now() + 2 * seconds + options->timeout;
    generalize(program, finding, &how, &result->lesson);
    if (how.rate < RARE)
        rate_annotate(result->after, &result->lesson.variant.program);
    result->lesson.calls = record_calls(session, program, finding);
}

/* What is left to cut is mostly geometry, which the experiments vary anyway. */
static bool is_nearly_minimal(const Program *program) {
    enum { FEW_ACCESSES = 3 };
    size_t count = 0;
    for (size_t i = 0; i < program->step_count; i++)
        count += action_is_access(program->steps[i].action);
    return count <= FEW_ACCESSES && program->step_count <= MOST_NARROW_STEPS;
}

/* One try, in the time that is left until `deadline`. It adds to the result's counts. */
static bool try_to_reduce(Program *program, Finding *finding, MinimizeOptions options,
                          double deadline, Minimized *result, Error *error) {
    MinimizeSession session;
    Minimized earlier = *result;
    if (options.seconds > 0)
        options.seconds = fmax(deadline - clock_now(), LEAST_SECONDS);
    JobRunner job_runner = open_session(&session, program, finding, &options, error);
    reduce_as_race_or_step(program, finding, &job_runner, &options, deadline, result);
    result->candidates += earlier.candidates;
    result->runs += earlier.runs;
    if (result->after.failures && finding_has_own_program(finding) &&
        !(options.interrupted && options.interrupted(options.context)) &&
        (result->finished || is_nearly_minimal(program) ||
         (program->step_count <= MOST_NARROW_STEPS &&
          !(options.hurried && options.hurried(options.context)))))
        learn_trigger(&session, program, finding, result);
    return close_session(&session);
}

static bool goes_on(const MinimizeOptions *options, double deadline, const Minimized *result) {
    return !result->after.failures && (options->seconds == 0 || clock_now() < deadline) &&
           !(options->interrupted && options->interrupted(options->context)) &&
           !(options->hurried && options->hurried(options->context)) &&
           !(options->gives_up_search && options->gives_up_search(options->context));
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

static bool may_be(void *bug, const Finding *finding) {
    return finding_may_be(finding, bug);
}

static bool crashes_soon(const JobRunner *runner, const Program *program, Finding *finding) {
    /* A driver frees an object some submissions after its deletion. */
    enum { RUNS = 12 };
    ReplayResult result = {0};
    runner->run(
        runner->context,
        &(Job){program, .runs = RUNS, 1, .is_trial = true, .counts = may_be, .context = finding},
        &result);
    bool crashes = result.failures;
    replay_result_free(&result);
    return crashes;
}

/* An earlier program may have left a pointer to freed memory, on which this one crashes. So it is
 * tried alone, and then with such memory poisoned, after each earlier program in turn. A pair is
 * far quicker to cut than all the company. The caller frees `found` if one crashes. */
static bool find_crashing_pair(const Program *program, Finding *finding,
                               const MinimizeOptions *options, Program *found, Error *error) {
    enum { MOST_PAIRS = 32 };
    MinimizeSession session;
    JobRunner runner = open_session(&session, program, finding, options, error);
    bool crashes = crashes_soon(&runner, program, finding);
    program_copy(found, program);
    for (size_t back = 0; back <= MIN(options->related_count, MOST_PAIRS) && !crashes &&
                          !must_end(&session) && !session.failures_in_a_row;
         back++) {
        program_free(found);
        program_copy(found, program);
        poison_note(found);
        crashes =
            (!back || (concatenate_programs(found, &options->related[options->related_count - back],
                                            &options->description->capabilities) == MERGE_DONE &&
                       found->step_count <= MOST_NARROW_STEPS &&
                       !triggers_gained(options->avoided, program, found))) &&
            crashes_soon(&runner, found, finding);
    }
    close_session(&session);
    if (!crashes)
        program_free(found);
    return crashes;
}

static bool reduce_pair(Program *program, Finding *finding, MinimizeOptions options,
                        double deadline, Minimized *result, Error *error) {
    Program pair;
    if (!find_crashing_pair(program, finding, &options, &pair, error))
        return false;
    bool is_merged = pair.step_count > program->step_count;
    bool is_other = is_merged || poison_is_noted(&pair) != poison_is_noted(program);
    options.gives_up_search = NULL;
    bool crashes =
        try_to_reduce(&pair, finding, options, deadline, result, error) && result->after.failures;
    program_free(crashes ? program : &pair);
    if (crashes) {
        *program = pair;
        result->merged = is_merged;
        result->changed |= is_other;
    }
    return crashes;
}

bool minimize(Program *program, Finding *finding, const MinimizeOptions *options, Minimized *result,
              Error *error) {
    double deadline = clock_now() + options->seconds;
    MinimizeOptions first = *options;
    /* With no bug named, any of the company's own would be taken for it. */
    size_t left = *finding->signature ? options->related_count : 0;
    first.brief |= left > 0;
    *result = (Minimized){0};
    if (left && finding->kind == FINDING_CRASH && !finding->serial &&
        reduce_pair(program, finding, first, deadline, result, error))
        return true;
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
    reduce_measure(program, finding, &job_runner, options, result);
    return close_session(&session);
}
