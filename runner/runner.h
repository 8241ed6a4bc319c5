/* Runs programs on the drivers of this process, and turns their failures into findings. */
#pragma once

#include "finding/finding.h"
#include "finding/results.h"

#include <stdio.h>

typedef struct Runner {
    Dispatch dispatch;
    Device device;
    /* If set, it is asked after an error whether the drivers still work. It may run programs. */
    bool (*still_works)(struct Runner *runner);
    /* If set, it is asked after every run. True poisons the runner, so that nothing runs again. */
    bool (*has_gpu_fault)(void);
    /* If set, it is told of a failure before the runs that look into it. */
    void (*hold)(const Finding *finding);
    /* If set, it is told of each plan before it runs. */
    void (*watch)(const Plan *plan);
    Executor *executor;
    Times *times;       /* that runs add to, except for the second run of a failure; or NULL */
    bool poisoned;      /* an error has left a driver unusable until the process ends */
    const Stops *stops; /* for the same runs as `times`; or NULL */
    bool tracing;       /* print every call, to this stream or else to standard output: */
    FILE *trace_stream;
    /* If set, it is asked before a measurement of leaks, and before each of its runs. */
    bool (*may_measure)(bool begins);
    Growth sought_leak; /* as Job.leak */
    bool has_leaked;
    unsigned runs_since_look; /* see runner_is_worn_out */
} Runner;

/* A program with its plan. It must stay where it is, since the plan points into it. */
typedef struct {
    Program program;
    Plan plan;
    bool is_credited; /* a campaign has counted its features, and these: */
    size_t handoffs;
    Executor *persistent_executor; /* or NULL: see runner_keep_objects */
} TestCase;

typedef void FindingHandler(void *context, const Finding *finding);
/* Runs a test case now, as a part of a campaign. */
typedef void TestCaseRunner(TestCase *test);

/* Takes the program over; it is legal and has its salt. test_case_free frees the result. */
TestCase *test_case_new(Program *program);
void test_case_free(TestCase *test);
/* Whether it is to keep its objects, and has none at present. */
bool test_case_awaits_objects(const TestCase *test);
/* The steps that get a verdict of their own, and not only through later steps. */
size_t test_case_steps_checked(const TestCase *test);

/* `log` is NULL, except in a probe: see device_open. */
bool runner_open(Runner *runner, Breadcrumb *breadcrumb, const Selection *selection,
                 unsigned wanted, BridgeSet shared, StartupLog *log, Error *error);
/* A test case that fails is run again with a wait after every step, which finds the step at fault
 * or shows that it is a race. The handler gets its findings, which is seldom more than one. */
void runner_run(Runner *runner, TestCase *test, FindingHandler *handle, void *context);
/* From now on the test case's objects last from one run to the next until one
 * fails or it is freed. Its program then says so. False, and nothing changes, if its steps do not
 * allow that. */
bool runner_keep_objects(Runner *runner, TestCase *test);
/* Only that second kind of run, as after an error or a crash. A failure fills in the finding. */
Outcome runner_isolate(Runner *runner, const TestCase *test, Finding *finding);
/* Makes a job's runs here and now, with no watchdog. It takes only their number and `failures`. */
JobRunner runner_job_runner(Runner *runner);
/* Whether the process should be replaced: a driver that leaks descriptors would in the end fail
 * calls that have done nothing wrong. It only looks now and then. */
bool runner_is_worn_out(Runner *runner);
