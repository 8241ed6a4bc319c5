#include "runner/discovery/prober.h"

#include "base/memory.h"
#include "runner/discovery/probe_worker.h"
#include "runner/supervisor/crash_analysis.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Each fatal format costs a process. A driver that dies on this many would on the rest too. */
enum { MOST_FATAL_FORMATS = 3 };

/* Gives the probe the parts of an API that were fatal to others, since a hang takes a minute each
 * time. True if there are new ones. */
static bool inherit(const Discovery *discovery, Probe *probe) {
    bool any = false;
    for (; probe->inherited < discovery->omission_count; probe->inherited++) {
        const Omission *omission = &discovery->omissions[probe->inherited];
        if (omission->is_fatal && omission->is_bug && !omission->trial.bridge) {
            startup_log_add(&probe->worker.ipc->probe.startup_log, omission);
            any = true;
        }
    }
    return any;
}

static void restart(Probe *probe) {
    worker_kill(&probe->worker);
    probe->worker.ipc->description = (Description){0};
    probe->worker.ipc->program_size = 0;
    worker_start(&probe->worker);
}

void probe_start(const Prober *prober, Probe *probe, Request request) {
    *probe = (Probe){0};
    worker_init(&probe->worker, &request, DEFAULT_TIMEOUT_SECONDS);
    probe->worker.serve = prober->forks ? probe_serve : NULL;
    inherit(prober->discovery, probe);
    restart(probe);
}

/* False if the failure is of an API that is not used, or of a platform that was only a guess. */
static bool add_failure(const Prober *prober, const StartupFailure *failure) {
    Discovery *discovery = prober->discovery;
    const StartupTrial *trial = &failure->trial;
    if (!(prober->used >> trial->api & 1U) ||
        (prober->guesses_platform && trial->kind <= TRIAL_PROFILE))
        return false;
    for (size_t i = 0; i < discovery->failure_count; i++)
        if (strcmp(discovery->failures[i].finding.signature, failure->finding.signature) == 0)
            return true;
    if (discovery->failure_count < MAX_STARTUP_FAILURES)
        discovery->failures[discovery->failure_count++] = *failure;
    return true;
}

/* The ending as a trial's failure, with the driver's last words. */
static Failure describe_ending(const Worker *worker, Event event) {
    const Breadcrumb *breadcrumb = &worker->ipc->breadcrumb;
    Failure failure = {.call = "start-up"};
    Text output = {0};
    char last_words[200];
    if (*breadcrumb->call)
        memcpy(failure.call, breadcrumb->call, sizeof failure.call - 1);
    snprintf(failure.error, sizeof failure.error, "a trial %s%s",
             event == EVENT_HUNG ? "hung" : "ended with ",
             event == EVENT_HUNG ? "" : worker->ending);
    worker_output(worker, sizeof last_words - 1, &output);
    if (output.size && output.bytes[output.size - 1] == '\n')
        output.bytes[--output.size] = '\0';
    string_copy_plain(last_words, sizeof last_words, text_string(&output));
    text_free(&output);
    snprintf(failure.detail, sizeof failure.detail, "%s%s", last_words,
             breadcrumb->trial.claim == CLAIM_NONE &&
                     string_starts_with(failure.call, "clCreateFromGL")
                 ? "; it takes an OpenCL driver with cl_khr_gl_sharing"
                 : "");
    return failure;
}

/* Logs the trial in which the worker died or hung. True if another can go on without that. */
static bool omit_fatal_trial(const Prober *prober, Probe *probe, Event event,
                             StartupFailure *scratch, Error *reason) {
    const Worker *worker = &probe->worker;
    StartupLog *log = &worker->ipc->probe.startup_log;
    Omission omission = {startup_checked(worker->ipc->breadcrumb.trial), .is_fatal = true,
                         describe_ending(worker, event)};
    const Omission *earlier = startup_log_find(log, &omission.trial);
    bool is_new = omission.trial.kind && !(earlier && earlier->is_fatal);
    omission.is_bug =
        startup_failure_of_ending(scratch, worker, event) && add_failure(prober, scratch);
    startup_explain(&omission.failure, reason);
    if (is_new)
        startup_log_add(log, &omission);
    if (omission.trial.kind == TRIAL_FORMAT)
        log->abandons_formats |=
            event == EVENT_HUNG || ++probe->fatal_formats == MOST_FATAL_FORMATS;
    return is_new && worker->ipc->request.task == TASK_PROBE && log->count < MAX_OMISSIONS &&
           !workers_unkillable();
}

static void take_log(const Prober *prober, const Worker *worker, StartupFailure *scratch) {
    Discovery *discovery = prober->discovery;
    const StartupLog *log = &worker->ipc->probe.startup_log;
    for (size_t i = 0; i < MIN(log->count, MAX_OMISSIONS); i++) {
        Omission omission = log->omissions[i];
        omission.trial = startup_checked(omission.trial);
        if (omission.is_bug && !omission.is_fatal && omission.trial.kind) {
            startup_failure_of_error(scratch, worker,
                                     &(StartupError){omission.trial, omission.failure});
            omission.is_bug = add_failure(prober, scratch);
        }
        if (omission.trial.kind && !discovery_find_omission(discovery, &omission.trial) &&
            discovery->omission_count < COUNT_OF(discovery->omissions))
            discovery->omissions[discovery->omission_count++] = omission;
    }
}

/* The bridge has opened, so it is kept, and campaigns steer round what fails on it. */
static void take_program_failure(const Prober *prober, const Worker *worker, Event event,
                                 StartupFailure *scratch) {
    Finding finding = worker->ipc->finding;
    if (event == EVENT_FINISHED ? !*finding.signature
                                : !crash_read_breadcrumb(worker, event, &finding))
        return;
    startup_failure_of_finding(scratch, worker, (StartupTrial){TRIAL_NONE, .api = API_GL},
                               &finding);
    add_failure(prober, scratch);
}

static void show_trials(const Worker *worker) {
    const StartupLog *log = &worker->ipc->probe.startup_log;
    Text text = {0};
    worker_output(worker, 1 << 16, &text);
    for (size_t i = 0; i < MIN(log->count, MAX_OMISSIONS); i++) {
        StartupTrial trial = startup_checked(log->omissions[i].trial);
        Error why;
        startup_explain(&log->omissions[i].failure, &why);
        startup_print_part(&trial, &text);
        text_format(&text, " (%s, %s): %s\n", platform_names[trial.platform],
                    profile_names[trial.profile], why.message);
    }
    fputs(text_string(&text), stderr);
    text_free(&text);
}

bool probe_finish(const Prober *prober, Probe *probe, Error *reason) {
    Worker *worker = &probe->worker;
    const SharedState *ipc = worker->ipc;
    StartupFailure *scratch = memory_zeroed(1, sizeof *scratch);
    if (ipc->request.task == TASK_PROBE && inherit(prober->discovery, probe))
        restart(probe);
    Event event = worker_await(worker);
    while (event != EVENT_FINISHED && !ipc->program_size &&
           omit_fatal_trial(prober, probe, event, scratch, reason)) {
        restart(probe);
        event = worker_await(worker);
    }
    if (getenv("FENCEPOST_VERBOSE"))
        show_trials(worker);
    take_log(prober, worker, scratch);
    if (ipc->program_size)
        take_program_failure(prober, worker, event, scratch);
    free(scratch);
    if (event != EVENT_FINISHED)
        return ipc->program_size;
    if (ipc->refused)
        *reason = ipc->error;
    return !ipc->refused;
}
