#include "runner/supervisor/startup_failure.h"

#include "base/memory.h"
#include "finding/describe.h"
#include "oracle/legality/legality.h"
#include "program/print.h"
#include "runner/startup_program.h"
#include "runner/supervisor/crash_analysis.h"
#include "runner/supervisor/footprint.h"

#include <stdio.h>
#include <string.h>

static void keep_evidence(StartupFailure *failure, const Worker *worker, const Program *program) {
    Text text = {0};
    print_program(program, &text);
    snprintf(failure->program, sizeof failure->program, "%s", text_string(&text));
    text_clear(&text);
    worker_output(worker, sizeof failure->output - 1, &text);
    snprintf(failure->output, sizeof failure->output, "%s", text_string(&text));
    text_free(&text);
    crash_add_traces(worker, &failure->finding);
    stack_copy(&failure->stack, &worker->stack);
}

static void describe(StartupFailure *failure, const Worker *worker, const StartupError *error,
                     FindingKind kind) {
    const Capabilities *capabilities = &worker->ipc->description.capabilities;
    Program program;
    Plan plan;
    failure->trial = error->trial;
    startup_program(&error->trial, &program);
    plan_build(&plan, &program, program.check);
    finding_from_startup(&failure->finding, kind, error, &plan, capabilities);
    keep_evidence(failure, worker, &program);
    plan_free(&plan);
    program_free(&program);
}

void startup_failure_of_error(StartupFailure *failure, const Worker *worker,
                              const StartupError *error) {
    describe(failure, worker, error, FINDING_ERROR);
    failure->stack.count = 0;
}

bool startup_failure_of_ending(StartupFailure *failure, const Worker *worker, Event event) {
    const SharedState *ipc = worker->ipc;
    const Breadcrumb *breadcrumb = &ipc->breadcrumb;
    StartupError error = ipc->startup_error;
    if (event == EVENT_FINISHED) {
        bool is_bug = ipc->refused && startup_is_bug(&error.trial, &error.failure);
        if (is_bug)
            startup_failure_of_error(failure, worker, &error);
        return is_bug;
    }
    error = (StartupError){startup_checked(breadcrumb->trial)};
    bool is_ours = strcmp(worker->ending, "exit-3") == 0 && !breadcrumb->in_call;
    bool was_killed =
        strcmp(worker->ending, "SIGKILL") == 0 || strcmp(worker->ending, OUT_OF_MEMORY) == 0;
    if (error.trial.claim == CLAIM_NONE || !*breadcrumb->call ||
        (event == EVENT_DIED && (is_ours || was_killed)))
        return false;
    memcpy(error.failure.call, breadcrumb->call, sizeof error.failure.call - 1);
    snprintf(error.failure.error, sizeof error.failure.error, "%s",
             event == EVENT_HUNG ? "timeout" : worker->ending);
    describe(failure, worker, &error, event == EVENT_HUNG ? FINDING_HANG : FINDING_CRASH);
    return true;
}

void startup_failure_of_finding(StartupFailure *failure, const Worker *worker, StartupTrial trial,
                                const Finding *finding) {
    Program program;
    failure->trial = trial;
    failure->finding = *finding;
    shared_get_program(worker->ipc, &program);
    keep_evidence(failure, worker, &program);
    program_free(&program);
}

bool startup_failure_program(const StartupFailure *failure, Program *program) {
    return legality_parse(failure->program, strlen(failure->program), program, &(Error){0});
}

void startup_failure_restore(const StartupFailure *failure, Worker *worker) {
    Program program;
    worker_init(worker, &(Request){0}, DEFAULT_TIMEOUT_SECONDS);
    if (legality_parse(failure->program, strlen(failure->program), &program, &(Error){0})) {
        shared_put_program(worker->ipc, &program);
        program_free(&program);
    }
    stack_copy(&worker->stack, &failure->stack);
    dprintf(worker->output, "%s", failure->output);
}
