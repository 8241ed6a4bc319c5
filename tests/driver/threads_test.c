/* Programs with host threads, on real drivers. tests/e2e/threads_test runs this again under
 * ThreadSanitizer, and with an argument that plants a race for that to find. */
#include "base/clock.h"
#include "generator/generate.h"
#include "generator/threads.h"
#include "tests/driver/drivers.h"

#include <pthread.h>
#include <stdio.h>

enum { PROGRAMS = 40 };
/* Only a failure waits this long. */
#define PATIENCE_SECONDS 20.0

static bool racy;

static void run(Runner *runner, const TestCase *trial, Interceptor *intercept, void *context,
                Run *result) {
    *result = (Run){&trial->plan, trial->program.salt};
    runner->dispatch.intercept = intercept;
    runner->dispatch.intercept_context = context;
    executor_run(runner->executor, result);
    runner->dispatch.intercept = NULL;
}

typedef struct {
    const char *calls;
    _Atomic int inside;
    _Atomic int met;
    int unguarded;
} Meeting;

/* Neither call goes on until both have begun. */
static Word meet(Dispatch *dispatch, const Call *call, Word *arguments) {
    Meeting *meeting = dispatch->intercept_context;
    if (dispatch->breadcrumb->place.phase == PHASE_STEPS && is_in(meeting->calls, call->name)) {
        if (racy)
            meeting->unguarded++;
        meeting->inside++;
        for (double deadline = clock_now() + PATIENCE_SECONDS;
             meeting->inside < 2 && clock_now() < deadline;)
            clock_sleep(1e-4);
        meeting->met += meeting->inside == 2;
    }
    return call->invoke(arguments);
}

static void expect_meeting(BridgeSet needed, const char *body, const char *calls) {
    Runner *runner = runner_with(needed);
    TestCase *trial = written_trial(body);
    Meeting meeting = {calls};
    Run result;
    run(runner, trial, meet, &meeting, &result);
    assert_int_equal(result.verdict.outcome, OUTCOME_PASS);
    assert_int_equal(meeting.met, 2);
    test_case_free(trial);
}

static void two_threads_are_in_the_driver_at_once(void **state) {
    (void)state;
    expect_meeting(ONLY(GL_GL), "buffer a 64\nbuffer b 64\ngl0 fill a\ngl1 fill b thread=1\n",
                   " glBufferSubData ");
}

/* A step with no source has object 0 in its place. ThreadSanitizer would see that read. */
static void a_fill_leaves_other_objects_alone(void **state) {
    (void)state;
    expect_meeting(ONLY(CL_HOST),
                   "check end\nbuffer a 64\nbuffer b 64\n"
                   "cl0 fill a via=recreate thread=1\ncl1 fill b via=clear\n",
                   " clEnqueueWriteBuffer clEnqueueFillBuffer ");
}

static Word note_thread(Dispatch *dispatch, const Call *call, Word *arguments) {
    pthread_t *threads = dispatch->intercept_context;
    if (dispatch->breadcrumb->place.phase == PHASE_STEPS &&
        strcmp(call->name, "glBufferSubData") == 0)
        threads[dispatch->breadcrumb->place.operation] = pthread_self();
    return call->invoke(arguments);
}

static void a_context_moves_between_threads(void **state) {
    (void)state;
    Runner *runner = runner_with(ONLY(GL_GL));
    TestCase *trial =
        written_trial("check end\nbuffer a 64\ngl0 fill a[0:48] thread=1\n"
                      "gl0 fill a[8:40] thread=3\ngl0 fill a[16:32]\ngl0 fill a[20:24] thread=1\n");
    pthread_t threads[4] = {0};
    Run result;
    run(runner, trial, note_thread, threads, &result);
    assert_int_equal(result.verdict.outcome, OUTCOME_PASS);
    assert_true(pthread_equal(threads[2], pthread_self()) && pthread_equal(threads[0], threads[3]));
    assert_false(pthread_equal(threads[0], threads[1]) || pthread_equal(threads[0], threads[2]));
    test_case_free(trial);
}

static Word refuse_upload(Dispatch *dispatch, const Call *call, Word *arguments) {
    if (dispatch->breadcrumb->place.phase == PHASE_STEPS &&
        strcmp(call->name, "clEnqueueWriteBuffer") == 0)
        return (Word)-5;
    return call->invoke(arguments);
}

static void an_error_on_one_thread_stops_the_others(void **state) {
    (void)state;
    Runner *runner = runner_with(ONLY(CL_HOST));
    TestCase *trial =
        written_trial("check end\nbuffer a 64\nbuffer b 64\ngl0 fill b thread=1\n"
                      "cl0 fill a thread=2\ncl0 check a thread=1\ngl0 check b thread=1\n");
    Run result;
    run(runner, trial, refuse_upload, NULL, &result);
    assert_int_equal(result.verdict.outcome, OUTCOME_ERROR);
    assert_int_equal(result.verdict.failure.place.operation, 1);
    run(runner, trial, NULL, NULL, &result);
    assert_int_equal(result.verdict.outcome, OUTCOME_PASS);
    test_case_free(trial);
}

static void refuse_finding(void *program, const Finding *finding) {
    EXPECT(false, "%s in\n%s", finding->signature, text_of(program));
}

static void generated_programs_run(void **state) {
    Capabilities within;
    Runner *runner = runner_for(*state, &within);
    for (uint64_t seed = 0; seed < PROGRAMS; seed++) {
        Program program;
        generate_for_driver(&within, seed, &program);
        threads_spread(&program, &(Random){seed});
        if (meets_known_bug(&program))
            threads_gather(&program);
        program.measures_leaks = false;
        TestCase *trial = test_case_new(&program);
        runner_run(runner, trial, refuse_finding, &trial->program);
        test_case_free(trial);
    }
}

int main(int argc, char **argv __attribute__((unused))) {
    enum { WRITTEN = 4 };
    struct CMUnitTest tests[WRITTEN + CASE_COUNT] = {
        cmocka_unit_test(two_threads_are_in_the_driver_at_once),
        cmocka_unit_test(a_fill_leaves_other_objects_alone),
        cmocka_unit_test(a_context_moves_between_threads),
        cmocka_unit_test(an_error_on_one_thread_stops_the_others),
    };
    add_cases(tests + WRITTEN, "generated programs run", generated_programs_run);
    racy = argc > 1;
    if (racy)
        cmocka_set_test_filter("two_threads*");
    return cmocka_run_group_tests(tests, NULL, NULL);
}
