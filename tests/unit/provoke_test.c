/* Where the stall goes that makes a race certain. */
#include "tests/unit/support.h"
#include "triage/provoke.h"

static const char race[] = "buffer a 8\nbuffer b 8\n"
                           "cu0 stall 1ms\n"
                           "cu0 fill a\n" /* step 2 */
                           "cu0 fill b\n"
                           "cu0 signal e\n"
                           "cu1 wait e\n"  /* step 5 */
                           "cu1 fill a\n"; /* step 6 */

/* A driver on which only a stall directly before the write to this object shows the race. */
static bool fails_behind(void *object, const Program *program, Finding *finding) {
    for (size_t i = 0; i + 1 < program->step_count; i++) {
        const Step *next = &program->steps[i + 1];
        if (program->steps[i].action == CUDA_STALL && next->timeline == 1 &&
            next->target.object == *(uint32_t *)object) {
            finding->step = 99;
            return true;
        }
    }
    return false;
}

static void the_one_stall_that_works_is_kept(void **state) {
    (void)state;
    for (uint32_t object = 0; object < 2; object++) {
        Program program = legal_program(race);
        Finding finding = {.race = true, .step = 6, .wait_step = 5};
        assert_true(provoke(&program, &finding, fails_behind, &object));
        assert_int_equal(finding.step, 99);
        assert_int_equal(program.step_count, 6);
        assert_int_equal(program.steps[object].action, CUDA_STALL);
        assert_int_equal(program.steps[object].amount, 20000);
        program_free(&program);
    }
}

static bool fails_at_once(void *unused __attribute__((unused)),
                          const Program *program __attribute__((unused)),
                          Finding *finding __attribute__((unused))) {
    return true;
}

static void gl_is_stalled_by_a_draw_on_the_same_thread(void **state) {
    (void)state;
    Program program =
        legal_program("buffer a 8 bridge=gl-gl\ngl0 fill a\ngl0 finish\ngl1 check a\n");
    Finding finding = {.race = true, .step = 3, .other_step = 1, .wait_step = 2};
    program.steps[0].thread = 1;
    assert_true(provoke(&program, &finding, fails_at_once, NULL));
    assert_int_equal(program.steps[0].action, GL_STALL_DRAW);
    assert_int_equal(program.steps[0].thread, 1);
    program_free(&program);
}

static void nothing_changes_if_none_works(void **state) {
    (void)state;
    Program program = legal_program(race);
    Finding finding = {.race = true, .step = 6, .wait_step = 5};
    assert_false(provoke(&program, &finding, fails_behind, &(uint32_t){2}));
    assert_int_equal(finding.step, 6);
    assert_int_equal(program.steps[0].amount, 1000);
    program_free(&program);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_one_stall_that_works_is_kept),
        cmocka_unit_test(gl_is_stalled_by_a_draw_on_the_same_thread),
        cmocka_unit_test(nothing_changes_if_none_works),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
