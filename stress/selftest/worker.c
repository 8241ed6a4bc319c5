#include "stress/selftest/worker.h"

#include "base/clock.h"
#include "base/dir.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/status.h"
#include "finding/input.h"
#include "generator/stalls.h"

#include <stdlib.h>
#include <string.h>

/* Behind a stall a lost wait shows nearly every time, but the first run is slowed by compiling. */
enum { DIRECTED_RUNS = 10 };

static Planter planters[MAX_PLANTED];
/* A search for a fault has only that one. */
static Planter *const planter = planters;
static Technique technique;

static void watch(const Plan *plan) {
    planter_watch(planters, plan);
}

void selftest_worker_plant(SharedState *ipc, Runner *runner) {
    const Selection *selection = &ipc->request.selection;
    if (!selection->planted_count)
        return;
    for (uint32_t i = 0; i < selection->planted_count; i++)
        planters[i] = (Planter){&faults[selection->planted[i]], &ipc->planted.injections[i],
                                ipc->request.seed,
                                .next = i + 1 < selection->planted_count ? &planters[i + 1] : NULL};
    planter_attach(planters, &runner->dispatch);
    runner->watch = watch;
}

TestCase *selftest_worker_adapt(TestCase *test) {
    if (technique < TECHNIQUE_NO_STALLS)
        return test;
    Program program;
    program_copy(&program, &test->program);
    test_case_free(test);
    if (technique == TECHNIQUE_NO_STALLS)
        stalls_remove(&program);
    else
        program.check = (CheckMode)(technique - TECHNIQUE_STEP);
    return test_case_new(&program);
}

/* After a misread the bytes were right, so the fault had no part in it. */
static void note_failure(void *failed, const Finding *finding) {
    *(bool *)failed |= strcmp(finding->cause, MISREAD) != 0;
}

/* A slow draw holds back only other draws on some GPUs, and a wait holds back nothing on others. */
static void stall_gl_by(Program *program, Action how) {
    for (Step *step = program->steps; step < program->steps + program->step_count; step++)
        if (step->action == GL_STALL_DRAW)
            step->action = how;
}

static bool fails(Runner *runner, const Program *directed, uint64_t run) {
    Program program;
    bool failed = false;
    program_copy(&program, directed);
    program.salt = run;
    stall_gl_by(&program, run % 2 ? GL_STALL_WAIT : GL_STALL_DRAW);
    TestCase *test = test_case_new(&program);
    runner_run(runner, test, note_failure, &failed);
    test_case_free(test);
    return failed;
}

/* Any other failure counts as an effect, so that a doubt makes a fault missed and never excuses it.
 */
static Directed try_directed(SharedState *ipc, Runner *runner) {
    Program program;
    Error error;
    bool failed = false;
    if (!fault_directed(planter->fault, &runner->device.description.capabilities, &program, &error))
        return DIRECTED_UNFIRED;
    shared_put_program(ipc, &program);
    planter->certain = true;
    for (uint64_t run = 0; run < DIRECTED_RUNS && !failed; run++)
        failed = fails(runner, &program, run);
    planter->certain = false;
    program_free(&program);
    return failed                                        ? DIRECTED_SHOWS
           : planter->injections->fired >= DIRECTED_RUNS ? DIRECTED_NO_EFFECT
                                                         : DIRECTED_UNFIRED;
}

static void note_directed(SharedState *ipc, Runner *runner) {
    Request *request = &ipc->request;
    Planted *planted = &ipc->planted;
    if (planted->directed != DIRECTED_NOT_RUN)
        return;
    planted->directed = DIRECTED_SHOWS;
    planted->directed = try_directed(ipc, runner);
    planter->injections->chances = planter->injections->fired = 0;
    if (planted->directed == DIRECTED_NO_EFFECT)
        request->runs = (request->runs + BRIEF_ONE_IN - 1) / BRIEF_ONE_IN;
}

static void run_scenario(const char *path, const Runner *runner, uint64_t salt,
                         TestCaseRunner *run) {
    Input input;
    if (!input_load(path, &input))
        fatal("a scenario is damaged");
    if (capabilities_suffice(&runner->device.description.capabilities, &input.program, NULL,
                             NULL)) {
        input.program.salt = salt;
        TestCase *test = test_case_new(&input.program);
        run(test);
        test_case_free(test);
    }
    input_free(&input);
}

/* Every round makes the same calls, so one shows whether the fault can fire. */
static bool can_fire(void) {
    return planter->fault &&
           (planter->fault->one_in ? planter->injections->chances : planter->injections->fired);
}

static void run_scenarios(SharedState *ipc, const Runner *runner, TestCaseRunner *run) {
    char *folder = file_find_shipped("corpus/scenarios");
    Names names = folder ? dir_list(folder, "*.fp") : (Names){0};
    if (!names.count)
        fatal("corpus/scenarios/ is neither beside the build nor in ../share/fencepost/");
    uint64_t salt = ipc->request.seed;
    do {
        for (size_t i = 0; i < names.count && !shared_is_over(ipc); i++) {
            char *path = string_format("%s/%s", folder, names.items[i]);
            run_scenario(path, runner, salt++, run);
            free(path);
        }
    } while (!shared_is_over(ipc) && can_fire());
    names_free(&names);
    free(folder);
    ipc->planted.exhausted = true;
    /* If this worker ended now, the campaign would start another. */
    while (!shared_is_over(ipc))
        clock_sleep(0.001);
}

bool selftest_worker_begin(SharedState *ipc, Runner *runner, TestCaseRunner *run) {
    Planting planting = ipc->fuzz.planting;
    if (!planting.wanted)
        return true;
    technique = planting.technique;
    if (planting.tries_directed)
        note_directed(ipc, runner);
    if (runner->poisoned)
        return false;
    if (ipc->planted.start == 0)
        ipc->planted.start = clock_now();
    if (technique == TECHNIQUE_SCENARIOS)
        run_scenarios(ipc, runner, run);
    return technique != TECHNIQUE_SCENARIOS;
}
