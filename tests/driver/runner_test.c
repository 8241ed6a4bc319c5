/* What the runner and the back ends leave behind when something goes wrong. */
#include "base/clock.h"
#include "driver/cl/sharing.h"
#include "driver/dispatch/call_counts.h"
#include "runner/replay_server.h"
#include "tests/driver/drivers.h"

#include <stdlib.h>
#include <string.h>

static void keep_signature(void *signature, const Finding *finding) {
    text_add(signature, finding->signature);
}

static const char *refused_call;

/* Its first argument is then no target, width or mode that the call takes. */
static Word spoil(Dispatch *dispatch, const Call *call, Word *arguments) {
    if (dispatch->breadcrumb->place.phase == PHASE_STEPS && strcmp(call->name, refused_call) == 0)
        arguments[strcmp(call->name, "glReadPixels") == 0 ? 2 : 0] = (Word)-1;
    return call->invoke(arguments);
}

static void a_gl_error_leaves_no_state_for_the_next_program(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"glReadPixels", "gl0 copy t[0:2,0:2] -> b[0:8,2@64] via=pack"},
        {"glTexSubImage2D", "gl0 copy b[0:8,2@64] -> t[0:2,0:2]"},
        {"glClearBufferuiv", "gl0 fill t[0:1,0:1] via=clear-attachment"}};
    Runner *runner = runner_with(ONLY(GL_GL));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *body = string_format("buffer b 256\nimage t rgba8ui 2d 8x8\n%s\n", cases[i][1]);
        TestCase *trials[] = {written_trial(body),
                              written_trial("image t rgba8ui 2d 8x8\nimage u rgba8ui 2d 8x8\n"
                                            "gl0 copy t -> u via=blit\n")};
        Text signatures[2] = {0};
        refused_call = cases[i][0];
        for (size_t run = 0; run < 2; run++) {
            runner->dispatch.intercept = run ? NULL : spoil;
            runner_run(runner, trials[run], keep_signature, &signatures[run]);
            test_case_free(trials[run]);
        }
        assert_non_null(strstr(text_string(&signatures[0]), refused_call));
        assert_string_equal(text_string(&signatures[1]), "");
        text_free(&signatures[0]);
        free(body);
    }
}

static Word fail_always(Dispatch *dispatch __attribute__((unused)),
                        const Call *call __attribute__((unused)),
                        Word *arguments __attribute__((unused))) {
    return (Word)CL_INVALID_VALUE;
}

static void a_call_that_fails_its_trial_is_not_counted(void **state) {
    (void)state;
    static CallCounts counts;
    Dispatch *dispatch = &runner_with(ONLY(CL_HOST))->dispatch;
    size_t flush = 0;
    call_counts_keep_in(&counts);
    while (strcmp(counts.names[flush], "clFlush") != 0)
        flush++;
    dispatch->intercept = fail_always;
    for (Phase phase = PHASE_OPEN; phase <= PHASE_SETUP; phase++) {
        dispatch_move(dispatch, phase, NO_STEP);
        call_clFlush(dispatch, NULL);
        assert_true(dispatch_recover(dispatch));
        assert_int_equal(call_counts_total(&counts, flush), phase == PHASE_SETUP);
    }
    dispatch->intercept = NULL;
    dispatch_move(dispatch, PHASE_IDLE, NO_STEP);
}

static size_t held;

static Word count_leak_monitor(Dispatch *dispatch __attribute__((unused)), const Call *call,
                               Word *arguments __attribute__((unused))) {
    bool creates = string_starts_with(call->name, "clCreate");
    held += creates;
    held -= string_starts_with(call->name, "clRelease");
    return creates;
}

static void a_context_that_is_trimmed_takes_its_queues_along(void **state __attribute__((unused))) {
    enum { CONTEXTS = 12, QUEUES = 3 };
    static ClDevice cl;
    static Breadcrumb breadcrumb;
    Dispatch dispatch = {.breadcrumb = &breadcrumb, .intercept = count_leak_monitor};
    Device device = {.dispatch = &dispatch, .cl = &cl};
    GlContext gl = {.display = &(GlDisplay){0}};
    cl_int status = 0;
    for (size_t i = 0; i < CONTEXTS; i++) {
        ClContext *context = cl_context_from_gl(&device, &gl, i);
        cl_command_queue *queues[QUEUES] = {&context->queues[0], &context->helpers[1],
                                            &context->out_of_order[2]};
        for (size_t j = 0; j < QUEUES; j++)
            *queues[j] = call_clCreateCommandQueue(&dispatch, context->handle, NULL, 0, &status);
    }
    cl_trim_gl_contexts(&device);
    assert_int_equal(held, 8 * (1 + QUEUES));
}

static void a_long_first_run_counts_towards_the_time(void **state __attribute__((unused))) {
    double now = clock_now();
    ReplayTask slow = {.seconds = 10, .began = now - 60};
    ReplayTask compiling = {.seconds = 10, .began = now - 2};
    replay_start_clock(&slow);
    replay_start_clock(&compiling);
    assert_true(slow.deadline < now);
    assert_true(compiling.deadline >= now + 3 && compiling.deadline <= clock_now() + 10);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_gl_error_leaves_no_state_for_the_next_program),
        cmocka_unit_test(a_call_that_fails_its_trial_is_not_counted),
        cmocka_unit_test(a_context_that_is_trimmed_takes_its_queues_along),
        cmocka_unit_test(a_long_first_run_counts_towards_the_time)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
