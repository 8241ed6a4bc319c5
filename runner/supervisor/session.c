#include "runner/supervisor/session.h"

#include "base/clock.h"
#include "base/memory.h"
#include "finding/poison.h"
#include "runner/replay_server.h"
#include "runner/supervisor/crash_analysis.h"
#include "runner/supervisor/gpu_fault.h"
#include "runner/supervisor/startup_failure.h"

#include <stdio.h>
#include <stdlib.h>

/* For the run in hand to end after an interruption. */
#define GRACE_SECONDS 0.2

/* A job in progress. The shared counters number the runs as the result does. */
typedef struct {
    Session *session;
    const Job *job;
    ReplayResult *result;
    uint64_t failures, last_failed_run;
} Progress;

void session_expect(Session *session, const Program *program) {
    Request *request = &session->request;
    if (!session->runner && (program_used_apis(program) & ~request->apis ||
                             program_bridges(program) & ~request->bridges ||
                             !(session->profiles >> program->profile & 1U) ||
                             session->poisons != poison_is_noted(program)))
        session_end(session);
    session->poisons = poison_is_noted(program);
    request->apis |= program_used_apis(program);
    request->bridges |= program_bridges(program);
    session->profiles |= 1U << program->profile;
}

void session_narrow(Session *session, const Program *program) {
    Request *request = &session->request;
    if (request->apis != program_used_apis(program) ||
        request->bridges != program_bridges(program)) {
        session_end(session);
        request->apis = request->bridges = 0;
    }
    session->profiles = (1U << PROFILE_COUNT) - 1;
    session_expect(session, program);
}

static bool is_interrupted(void *context) {
    const Session *session = ((Progress *)context)->session;
    return session->interrupted && session->interrupted(session->context);
}

bool session_is_over(const Session *session) {
    return (session->runner && session->runner->poisoned) || gpu_fault_is_held() ||
           (session->interrupted && session->interrupted(session->context));
}

static void begin(Session *session, Worker *worker) {
    Request *request = &session->request;
    request->task = TASK_REPLAY;
    request->selection = *session->selection;
    for (Platform platform = 0; platform < PLATFORM_COUNT; platform++)
        request->selection.profiles[platform] &= session->profiles;
    worker_init(worker, request, session->timeout);
    worker->poisons = session->poisons;
    SharedState *ipc = worker->ipc;
    if (session->frames)
        snprintf(ipc->frames, sizeof ipc->frames, "%s", session->frames);
}

static void post(SharedState *ipc, const Job *job, uint64_t first_run) {
    ReplayTask *replay = &ipc->replay;
    ipc->program_size = 0;
    if (job->program)
        shared_put_program(ipc, job->program);
    ipc->counters.programs = first_run;
    ipc->stop = false;
    replay->last_run = job->runs ? first_run + job->runs : 0;
    replay->seconds = job->seconds;
    replay->deadline = job->deadline;
    replay->trace = job->trace;
    replay->leak = job->leak;
    replay->times = (Times){0};
}

static void count(void *context, const Finding *finding) {
    Progress *progress = context;
    const Job *job = progress->job;
    SharedState *ipc = progress->session->worker.ipc;
    if (job->counts && !job->counts(job->context, finding))
        return;
    replay_count_failure(progress->result, finding);
    if (progress->last_failed_run == ipc->counters.programs)
        progress->result->failures--;
    else if (++progress->failures == job->failures)
        ipc->stop = true;
    progress->last_failed_run = ipc->counters.programs;
}

/* EVENT_NONE if it had to be killed for an interruption. */
static Event await(Progress *progress) {
    Session *session = progress->session;
    Worker *worker = &session->worker;
    SharedState *ipc = worker->ipc;
    double timeout = progress->job->timeout;
    double last_chance = 0;
    for (;; workers_sleep(worker, 1)) {
        bool running = ipc->breadcrumb.place.phase > PHASE_OPEN;
        worker->timeout = timeout > 0 && running ? timeout : session->timeout;
        worker->expects_deadlock = progress->job->is_trial && running;
        if (last_chance == 0 && is_interrupted(progress)) {
            ipc->stop = true;
            last_chance = clock_now() + GRACE_SECONDS;
        }
        Event event = worker_look(worker);
        if (event != EVENT_NONE)
            return event;
        if (last_chance > 0 && clock_now() > last_chance) {
            worker_kill(worker);
            return EVENT_NONE;
        }
    }
}

static void forget_unfinished_run(const Progress *progress) {
    SharedState *ipc = progress->session->worker.ipc;
    ipc->counters.programs -=
        ipc->replay.running && progress->last_failed_run != ipc->counters.programs;
}

/* Drivers that fail as they start have failed the run. */
static bool count_startup_failure(Progress *progress, Event event) {
    const Worker *worker = &progress->session->worker;
    StartupFailure *failure = memory_zeroed(1, sizeof *failure);
    bool is_bug = !worker->ipc->ready && startup_failure_of_ending(failure, worker, event);
    if (is_bug) {
        worker->ipc->counters.programs++;
        count(progress, &failure->finding);
    }
    free(failure);
    return is_bug;
}

/* Follows the worker until it rests or ends. */
static bool follow(Progress *progress, Error *error) {
    Worker *worker = &progress->session->worker;
    SharedState *ipc = worker->ipc;
    for (;;) {
        Finding finding;
        Event event = await(progress);
        if (event == EVENT_NONE) {
            forget_unfinished_run(progress);
            return true;
        }
        if (event == EVENT_FINDING ? ipc->replay.resting : count_startup_failure(progress, event))
            return true;
        if (event == EVENT_FINISHED)
            return !ipc->refused || error_set(error, 0, "%s", ipc->error.message);
        /* Thousands of earlier runs may have leaked it, a little each. */
        if (ipc->replay.runs_begun > 1 && crash_ran_out_of_memory(worker, event)) {
            if (crash_recurs_alone(worker, event, &finding))
                count(progress, &finding);
            forget_unfinished_run(progress);
            return true;
        }
        if (!(progress->job->is_trial && crash_describe(worker, event, &finding)) &&
            !crash_analyze(worker, event, &finding, error)) {
            worker_kill(worker);
            return false;
        }
        count(progress, &finding);
        if (event != EVENT_FINDING)
            return true;
        worker_resume(worker, false);
    }
}

static void take_trace(const Worker *worker, Text *trace) {
    worker_output(worker, SIZE_MAX, trace);
    /* The line of a call that never returned has no end. */
    if (trace->size && trace->bytes[trace->size - 1] != '\n')
        text_add(trace, "\n");
}

static bool run_in_worker(Progress *progress, Error *error) {
    Worker *worker = &progress->session->worker;
    SharedState *ipc = worker->ipc;
    ReplayTask *replay = &ipc->replay;
    bool sound = true;
    do {
        replay->resting = replay->running = false;
        if (worker->pid) {
            worker_resume(worker, false);
        } else {
            replay->runs_begun = 0;
            worker_start(worker);
        }
        sound = follow(progress, error);
        if (replay->trace)
            take_trace(worker, &progress->result->trace);
        replay->trace = false;
        replay_start_clock(replay);
    } while (sound && !worker->pid && !replay_is_done(ipc) && !gpu_fault_is_held());
    return sound;
}

/* With no program, a worker starts the drivers and rests. */
static void replace_worker(Session *session) {
    Worker *reserve = &session->reserve;
    if (reserve->pid && worker_await(reserve) == EVENT_FINDING && reserve->ipc->replay.resting) {
        Worker spent = session->worker;
        session->worker = *reserve;
        *reserve = spent;
    }
    if (!reserve->ipc)
        begin(session, reserve);
    worker_kill(reserve);
    post(reserve->ipc, &(Job){0}, 0);
    reserve->ipc->replay.resting = reserve->ipc->replay.running = false;
    reserve->ipc->replay.runs_begun = 0;
    worker_start(reserve);
}

static void prepare_worker(Session *session, const Job *job) {
    Worker *worker = &session->worker;
    session_expect(session, job->program);
    if (!worker->ipc) {
        begin(session, worker);
        return;
    }
    /* A worker that died between jobs is no failure of this job. */
    if (job->fresh || worker_look(worker) != EVENT_NONE)
        worker_kill(worker);
    if (!worker->pid && session->keeps_reserve && !gpu_fault_is_held())
        replace_worker(session);
}

bool session_run(Session *session, const Job *job, ReplayResult *result, Error *error) {
    Progress progress = {session, job, result, .last_failed_run = UINT64_MAX};
    bool sound = true;
    if (session_is_over(session))
        return true;
    prepare_worker(session, job);
    SharedState *ipc = session->worker.ipc;
    post(ipc, job, result->runs);
    if (session->runner)
        replay_run(ipc, session->runner, count, is_interrupted, &progress);
    else
        sound = run_in_worker(&progress, error);
    result->runs = MAX(ipc->counters.programs, result->failures);
    times_add(&result->times, &ipc->replay.times);
    return sound;
}

static bool run_for_experiment(void *context, const Job *job, ReplayResult *result) {
    Session *session = context;
    /* More runs would only confuse someone in a debugger. */
    return !session->runner && session_run(session, job, result, &(Error){0}) &&
           !session_is_over(session);
}

JobRunner session_job_runner(Session *session) {
    return (JobRunner){run_for_experiment, session};
}

void session_end(Session *session) {
    if (session->worker.ipc)
        worker_free(&session->worker);
    if (session->reserve.ipc)
        worker_free(&session->reserve);
    session->worker = session->reserve = (Worker){0};
}
