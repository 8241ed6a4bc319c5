/* Churn: which steps take it, and that every kind is generated. */
#include "generator/churn.h"
#include "generator/generate.h"
#include "program/churn.h"
#include "tests/unit/support.h"

static void churn_that_does_not_fit_is_refused(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"gl0 fill a churn=queue", "which takes context"},
        {"gl0 fill s churn=context", "which takes none"},
        {"cl0 acquire h churn=share", "which takes none"},
        {"cl1 fill c churn=queue", "which takes early-event, late-event, callback, early-failure"},
        {"cl0 fill c via=map churn=late-event", "which takes queue, early-event, callback"},
        {"cl0 fill c churn=view", "which takes queue, early-event"},
        {"gl0 launch add w churn=view", "which takes context"},
        {"gl0 fill a churn=butter", "butter"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *text = string_format("fencepost 1\ntimeline cl1 order=any\n"
                                   "buffer a 64 bridge=gl-gl\nbuffer s 64 bridge=cuda-gl\n"
                                   "buffer h 64 bridge=cl-host\nbuffer c 64 on=cl0\n"
                                   "view w buffer-texture a r32ui\n%s\nend\n",
                                   cases[i][0]);
        Program program;
        Error error;
        assert_false(legality_parse(text, strlen(text), &program, &error));
        EXPECT(strstr(error.message, cases[i][1]), "%s: %s", cases[i][0], error.message);
        free(text);
    }
}

static void an_edit_can_end_churn(void **state) {
    (void)state;
    Program program = legal_program("buffer a 64\ncl0 fill a churn=queue\n");
    program.timelines[program.steps->timeline].kind = QUEUE_OUT_OF_ORDER;
    Plan plan;
    plan_build(&plan, &program, CHECK_END);
    assert_int_equal(plan.operations[0].step.churn, CHURN_NONE);
    plan_free(&plan);
    program_free(&program);
}

static void every_kind_is_generated(void **state) {
    (void)state;
    Capabilities capabilities = capabilities_unlimited();
    size_t counts[CHURN_COUNT] = {0};
    for (uint64_t seed = 0; seed < 1500; seed++) {
        Program program;
        generate_from_seed(seed, &capabilities, &program);
        churn_add(&program, &capabilities, CHURN_NONE, &(Random){seed});
        for (const Step *step = program.steps; step < program.steps + program.step_count; step++) {
            counts[step->churn]++;
            assert_int_equal(step_churn(&program, step), step->churn);
        }
        program_free(&program);
    }
    for (size_t churn = 0; churn < CHURN_COUNT; churn++)
        EXPECT(counts[churn], "no step has churn=%s", churn_names[churn]);
}

static void churn_makes_no_call_that_is_withheld(void **state) {
    (void)state;
    Capabilities capabilities = capabilities_unlimited();
    Program program = legal_program("buffer a 64\ncl0 fill a\n");
    size_t counts[2] = {0};
    for (size_t withheld = 0; withheld < 2; withheld++) {
        for (uint64_t seed = 0; seed < 50; seed++) {
            churn_remove(&program);
            churn_add(&program, &capabilities, CHURN_QUEUE, &(Random){seed});
            counts[withheld] += program.steps->churn == CHURN_QUEUE;
        }
        action_set_add(&capabilities.withheld, CL_FLUSH);
    }
    assert_int_not_equal(counts[0], 0);
    assert_int_equal(counts[1], 0);
    program_free(&program);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(churn_that_does_not_fit_is_refused),
        cmocka_unit_test(an_edit_can_end_churn),
        cmocka_unit_test(every_kind_is_generated),
        cmocka_unit_test(churn_makes_no_call_that_is_withheld),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
