/* --exclude promises that a call is not made, or says that it still is. These tests hold the tables
 * behind that promise against the dispatcher's record of real runs. */
#include "program/churn.h"
#include "program/step_calls.h"
#include "tests/driver/drivers.h"

enum { PROGRAMS = 40 };

static void expect_listed(const CallRecord *call_record, const Plan *plan) {
    const char *call = call_record->call->name;
    ActionSet makers = {0};
    bool can_be_named = false;
    for (size_t row = 0; row < ACTION_COUNT; row++) {
        if (step_makes_call((Action)row, call)) {
            action_set_add(&makers, (Action)row);
            can_be_named = true;
        }
    }
    if (!can_be_named || call_is_made_unasked(call))
        return;
    /* What a draw has left bound is unbound at the end. */
    for (size_t i = 0; i < plan->count && call_record->place.phase > PHASE_STEPS; i++)
        if (action_keeps_binding(plan->operations[i].step.action) &&
            action_set_has(&makers, plan->operations[i].step.action))
            return;
    EXPECT(call_record->place.phase == PHASE_STEPS, "%s is made outside the steps, in phase %d",
           call, call_record->place.phase);
    const Step *step = &plan->operations[call_record->place.operation].step;
    const ActionInfo *info = &actions[step->action];
    EXPECT(action_set_has(&makers, step->action) ||
               churn_calls_any(step->churn, info->api, &makers),
           "%s is made by a %s through %s", call, verb_names[info->verb], info->call);
}

static void every_call_is_listed(void **state) {
    Capabilities within;
    Runner *runner = runner_for(*state, &within);
    size_t seen = 0;
    for (uint64_t seed = 0; seed < PROGRAMS; seed++) {
        TestCase *trial = generated_trial(&within, seed);
        Record record = {0};
        Run run = {&trial->plan, seed};
        runner->dispatch.record = &record;
        executor_run(runner->executor, &run);
        runner->dispatch.record = NULL;
        for (size_t i = 0; i < record.count; i++)
            expect_listed(&record.call_records[i], &trial->plan);
        seen += record.count;
        free(record.call_records);
        test_case_free(trial);
    }
    assert_true(seen > PROGRAMS);
}

int main(void) {
    struct CMUnitTest tests[CASE_COUNT];
    add_cases(tests, "every call that names a step is listed", every_call_is_listed);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
