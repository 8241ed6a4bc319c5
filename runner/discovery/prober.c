#include "runner/discovery/prober.h"

#include "base/memory.h"
#include "runner/discovery/probe_worker.h"
#include "runner/supervisor/crash_analysis.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Each costs a process. A driver that dies on this many formats would on the rest too. */
enum { MOST_FATAL_FORMATS = 3 };

/* Gives the probe the parts of an API that were fatal to others, since a hang takes a minute each
 * time. True if there are new ones. */
static bool inherit(const Survey *survey, Probe *probe) {
    bool any = false;
    for (; probe->inherited < survey->omission_count; probe->inherited++) {
        const Omission *omission = &survey->omissions[probe->inherited];
        if (omission->is_fatal && omission->is_bug && !omission->trial.bridge) {
            startup_log_add(&probe->worker.exchange->startup_log, omission);
            any = true;
        }
    }
    return any;
}

static void restart(Probe *probe) {
    worker_kill(&probe->worker);
    probe->worker.exchange->description = (Description){0};
    probe->worker.exchange->batch_count = 0;
    worker_start(&probe->worker);
}

void probe_start(const Surveyor *surveyor, Probe *probe, Request request) {
    *probe = (Probe){0};
    worker_init(&probe->worker, &request, DEFAULT_TIMEOUT_SECONDS);
    probe->worker.serve = surveyor->forks ? probe_serve : NULL;
    inherit(surveyor->survey, probe);
    restart(probe);
}

/* False if the surveyor has no use for it. */
static bool add_failure(const Surveyor *surveyor, const StartupFailure *failure) {
    Survey *survey = surveyor->survey;
    const StartupTrial *trial = &failure->trial;
    if (!(surveyor->used >> trial->api & 1U) ||
        (surveyor->guesses_platform && trial->kind <= TRIAL_PROFILE))
        return false;
    for (size_t i = 0; i < survey->failure_count; i++)
        if (strcmp(survey->failures[i].finding.signature, failure->finding.signature) == 0)
            return true;
    if (survey->failure_count < MAX_STARTUP_FAILURES)
        survey->failures[survey->failure_count++] = *failure;
    return true;
}

/* The ending as a trial's failure, with the driver's last words. */
static Failure describe_ending(const Worker *worker, Event event) {
    const Beacon *beacon = &worker->exchange->beacon;
    Failure failure = {.call = "start-up"};
    Text output = {0};
    char last_words[200];
    if (*beacon->call)
        memcpy(failure.call, beacon->call, sizeof failure.call - 1);
    snprintf(failure.error, sizeof failure.error, "a trial %s%s",
             event == EVENT_HUNG ? "hung" : "ended with ",
             event == EVENT_HUNG ? "" : worker->ending);
    worker_output(worker, sizeof last_words - 1, &output);
    if (output.size && output.bytes[output.size - 1] == '\n')
        output.bytes[--output.size] = '\0';
    string_copy_plain(last_words, sizeof last_words, text_string(&output));
    text_free(&output);
    snprintf(failure.detail, sizeof failure.detail, "%s%s", last_words,
             beacon->trial.claim == CLAIM_NONE && string_starts_with(failure.call, "clCreateFromGL")
                 ? "; it takes an OpenCL driver with cl_khr_gl_sharing"
                 : "");
    return failure;
}

/* Logs the trial in which the worker died or hung. True if another can go on without that. */
static bool omit_fatal_trial(const Surveyor *surveyor, Probe *probe, Event event,
                             StartupFailure *scratch, Problem *reason) {
    const Worker *worker = &probe->worker;
    StartupLog *log = &worker->exchange->startup_log;
    Omission omission = {startup_checked(worker->exchange->beacon.trial), .is_fatal = true,
                         describe_ending(worker, event)};
    const Omission *earlier = startup_log_find(log, &omission.trial);
    bool is_new = omission.trial.kind && !(earlier && earlier->is_fatal);
    omission.is_bug =
        startup_failure_of_ending(scratch, worker, event) && add_failure(surveyor, scratch);
    startup_explain(&omission.failure, reason);
    if (is_new)
        startup_log_add(log, &omission);
    if (omission.trial.kind == TRIAL_FORMAT)
        log->abandons_formats |=
            event == EVENT_HUNG || ++probe->fatal_formats == MOST_FATAL_FORMATS;
    return is_new && worker->exchange->request.task == TASK_PROBE && log->count < MAX_OMISSIONS &&
           !workers_unkillable();
}

static void take_log(const Surveyor *surveyor, const Worker *worker, StartupFailure *scratch) {
    Survey *survey = surveyor->survey;
    const StartupLog *log = &worker->exchange->startup_log;
    for (size_t i = 0; i < MIN(log->count, MAX_OMISSIONS); i++) {
        Omission omission = log->omissions[i];
        omission.trial = startup_checked(omission.trial);
        if (omission.is_bug && !omission.is_fatal && omission.trial.kind) {
            startup_failure_of_error(scratch, worker,
                                     &(StartupError){omission.trial, omission.failure});
            omission.is_bug = add_failure(surveyor, scratch);
        }
        if (omission.trial.kind && !survey_find_omission(survey, &omission.trial) &&
            survey->omission_count < COUNT_OF(survey->omissions))
            survey->omissions[survey->omission_count++] = omission;
    }
}

/* The bridge has opened, so it is kept, and campaigns steer round what fails on it. */
static void take_program_failure(const Surveyor *surveyor, const Worker *worker, Event event,
                                 StartupFailure *scratch) {
    Finding finding = worker->exchange->finding;
    if (event == EVENT_FINISHED ? !*finding.signature
                                : !autopsy_read_beacon(worker, event, &finding))
        return;
    startup_failure_of_finding(scratch, worker, (StartupTrial){TRIAL_NONE, .api = API_GL},
                               &finding);
    add_failure(surveyor, scratch);
}

static void show_trials(const Worker *worker) {
    const StartupLog *log = &worker->exchange->startup_log;
    Text text = {0};
    worker_output(worker, 1 << 16, &text);
    for (size_t i = 0; i < MIN(log->count, MAX_OMISSIONS); i++) {
        StartupTrial trial = startup_checked(log->omissions[i].trial);
        Problem why;
        startup_explain(&log->omissions[i].failure, &why);
        startup_print_part(&trial, &text);
        text_format(&text, " (%s, %s): %s\n", platform_names[trial.platform],
                    profile_names[trial.profile], why.message);
    }
    fputs(text_string(&text), stderr);
    text_free(&text);
}

bool probe_finish(const Surveyor *surveyor, Probe *probe, Problem *reason) {
    Worker *worker = &probe->worker;
    const Exchange *exchange = worker->exchange;
    StartupFailure *scratch = memory_zeroed(1, sizeof *scratch);
    if (exchange->request.task == TASK_PROBE && inherit(surveyor->survey, probe))
        restart(probe);
    Event event = worker_await(worker);
    while (event != EVENT_FINISHED && !exchange->batch_count &&
           omit_fatal_trial(surveyor, probe, event, scratch, reason)) {
        restart(probe);
        event = worker_await(worker);
    }
    if (getenv("FENCEPOST_VERBOSE"))
        show_trials(worker);
    take_log(surveyor, worker, scratch);
    if (exchange->batch_count)
        take_program_failure(surveyor, worker, event, scratch);
    free(scratch);
    if (event != EVENT_FINISHED)
        return exchange->batch_count;
    if (exchange->refused)
        *reason = exchange->problem;
    return !exchange->refused;
}
