/* What the tests on real drivers share: a runner with every bridge that works here. */
#pragma once

#include "runner/runner.h"
#include "tests/unit/support.h"

/* Skips the running test, saying why, unless these bridges work. */
Runner *runner_with(BridgeSet needed);
TestCase *written_trial(const char *body);
/* Whether the list, which has a space on each side of every name, has this one. */
bool is_in(const char *list, const char *name);

typedef struct {
    Bridge bridge;
    Profile profile;
    char name[96];
} Case;

enum { CASE_COUNT = (size_t)BRIDGE_COUNT * PROFILE_COUNT };

/* Fills in a test for each bridge and profile, whose state is its Case. Call it once. */
void add_cases(struct CMUnitTest tests[CASE_COUNT], const char *name, CMUnitTestFunction test);
/* As runner_with. `within` gets the capabilities that have only this bridge and profile. */
Runner *runner_for(const Case *wanted, Capabilities *within);
/* Whether the action sets off a known bug of this driver by itself, on ordinary operands. */
bool is_known_to_fail(Action action);
/* A test that opens a runner of its own calls this before it generates programs. */
void avoid_known_bugs(const Description *description);
/* Whether it has the trigger of a known bug. */
bool meets_known_bug(const Program *program);
/* A program that does not. The caller frees it. */
void generate_for_driver(const Capabilities *within, uint64_t seed, Program *program);
/* The same as a trial, with its seed as its salt. */
TestCase *generated_trial(const Capabilities *within, uint64_t seed);

/* A stall's user event is released through the stall thread's dispatcher, and any other through
 * this.
 */
static inline bool makes_own_user_event(const Dispatch *dispatch, const Call *call,
                                        const Plan *plan) {
    return strcmp(call->name, "clCreateUserEvent") == 0 &&
           dispatch->breadcrumb->place.phase == PHASE_STEPS &&
           plan->operations[dispatch->breadcrumb->place.operation].step.churn;
}

/* The callback releases it, and not through the dispatcher of the run. */
static inline bool leaves_event_to_callback(const Dispatch *dispatch, const Call *call,
                                            const Plan *plan) {
    return strcmp(call->name, "clSetEventCallback") == 0 &&
           plan->operations[dispatch->breadcrumb->place.operation].step.churn ==
               CHURN_CALLBACK_EVENT;
}
