/* Intervals and bounds against their definitions and published values, and the rate's note. */
#include "finding/failure_rate.h"
#include "tests/unit/support.h"

#include <math.h>

static void expect_near(double value, double expected) {
    EXPECT(fabs(value - expected) <= 1e-3 * expected, "%g is not %g", value, expected);
}

static void intervals_are_exact(void **state) {
    (void)state;
    static const struct {
        Rate rate;
        double low, high;
    } cases[] = {
        {{0, 10}, 0, 0.30850},
        {{1, 10}, 0.0025286, 0.44502},
        {{5, 10}, 0.18709, 0.81291},
        {{10, 10}, 0.69150, 1},
        /* So rare a failure is Poisson's, whose bounds for one event are 0.02532 and 5.572. */
        {{1, 1000000}, 2.532e-8, 5.572e-6},
        /* So many are normal: 1.96 times a deviation of 0.0005. */
        {{500000, 1000000}, 0.49902, 0.50098},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        expect_near(rate_low(cases[i].rate), cases[i].low);
        expect_near(rate_high(cases[i].rate), cases[i].high);
    }
}

static void the_runs_that_rule_out_a_rate_are_just_enough(void **state) {
    (void)state;
    static const double rates[] = {0.5, 0.02, 1e-4, 1e-9};
    assert_int_equal(rate_runs_to_rule_out(1e-4), 29956);
    for (size_t i = 0; i < COUNT_OF(rates); i++) {
        uint64_t runs = rate_runs_to_rule_out(rates[i]);
        assert_true(rate_ruled_out(runs) <= rates[i]);
        assert_true(rate_ruled_out(runs - 1) > rates[i]);
    }
}

static void a_loop_is_sized_for_the_low_end(void **state) {
    (void)state;
    assert_int_equal(rate_runs_to_show((Rate){0, 100}), 0);
    assert_int_equal(rate_runs_to_show((Rate){40, 40}), 3);
    assert_in_range(rate_runs_to_show((Rate){20, 200000}), 100000, 120000);
}

static void rates_are_readable_and_never_rounded_to_certainty(void **state) {
    (void)state;
    Text text = {0};
    rate_print((Rate){37, 2000}, &text);
    assert_string_equal(text.bytes, "37 of 2000 runs: 1.8% (95% confidence: 1.3% to 2.5%)");
    text_clear(&text);
    rate_print_value(1e-4, &text);
    rate_print_value(0.99999, &text);
    assert_string_equal(text.bytes, "1 in 1000099.9%");
    text_free(&text);
}

static void the_note_survives_saving_and_is_replaced(void **state) {
    (void)state;
    Program program = legal_program("symptom crash:glFinish:SIGSEGV: it died\nbuffer a 8\n");
    assert_int_equal(rate_of_program(&program).runs, 0);
    rate_annotate((Rate){1, 2}, &program);
    rate_annotate((Rate){37, 2000}, &program);
    char *text = text_of(&program);
    program_free(&program);
    assert_true(legality_parse(text, strlen(text), &program, &(Error){0}));
    assert_int_equal(program.note_count, 2);
    assert_int_equal(rate_of_program(&program).failures, 37);
    assert_int_equal(rate_of_program(&program).runs, 2000);
    free(text);
    program_free(&program);
}

static void impossible_rates_are_unmeasured(void **state) {
    (void)state;
    static const char *const notes[] = {"symptom failed in 3 of 2 runs\n",
                                        "symptom failed in a jiffy\n",
                                        "symptom failed in 1 of 18446744073709551615 runs\n"};
    for (size_t i = 0; i < COUNT_OF(notes); i++) {
        Program program = legal_program(notes[i]);
        assert_int_equal(rate_of_program(&program).runs, 0);
        program_free(&program);
    }
    json_t *value = rate_to_json((Rate){3, 7});
    assert_int_equal(rate_from_json(value).runs, 7);
    json_object_set_new(value, "failures", json_integer(-1));
    assert_int_equal(rate_from_json(value).runs, 0);
    json_decref(value);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(intervals_are_exact),
        cmocka_unit_test(the_runs_that_rule_out_a_rate_are_just_enough),
        cmocka_unit_test(a_loop_is_sized_for_the_low_end),
        cmocka_unit_test(rates_are_readable_and_never_rounded_to_certainty),
        cmocka_unit_test(the_note_survives_saving_and_is_replaced),
        cmocka_unit_test(impossible_rates_are_unmeasured),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
