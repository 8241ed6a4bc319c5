/* Where witnesses go, and what else a plan tells the executor and the triage. */
#include "tests/unit/support.h"

typedef struct {
    Program program;
    Plan plan;
} Planned;

static void plan_text(Planned *planned, const char *body) {
    planned->program = legal_program(body);
    plan_build(&planned->plan, &planned->program, planned->program.check);
}

static void planned_free(Planned *planned) {
    plan_free(&planned->plan);
    program_free(&planned->program);
}

/* `shape` has a '.' for each step and a 'w' for each witness. */
static void expect_witnesses(const char *body, const char *shape) {
    Planned planned;
    Text actual = {0};
    plan_text(&planned, body);
    for (size_t i = 0; i < planned.plan.count; i++) {
        const Operation *operation = &planned.plan.operations[i];
        text_add(&actual, operation->witness ? "w" : ".");
        if (operation->witness)
            assert_int_equal(operation->step.timeline, operation[-1].step.timeline);
    }
    assert_string_equal(text_string(&actual), shape);
    text_free(&actual);
    planned_free(&planned);
}

#define ROUND_TRIP                                                                                 \
    "buffer b 16 bridge=cuda-gl\n"                                                                 \
    "gl0 fill b\ngl0 fill b\ncu0 acquire b\ncu0 launch add b\ncu0 release b\ngl0 fill b\n"

static void a_write_before_a_handoff_is_checked_through_its_consumer(void **state) {
    (void)state;
    expect_witnesses("check step\n" ROUND_TRIP, ".w.....w");
    expect_witnesses("check step witnesses=dense\n" ROUND_TRIP, ".w.w..w..w");
    expect_witnesses("check sync\n" ROUND_TRIP, "......");
    expect_witnesses("check end witnesses=dense\n" ROUND_TRIP, "......");
}

static void a_witness_never_adds_synchronization(void **state) {
    (void)state;
    expect_witnesses("check step witnesses=dense\nbuffer b 16 bridge=cl-host\n"
                     "host fill b\ngl0 launch add b\ngl0 barrier buffer-update\ngl0 fill b\n",
                     "....w");
    Planned planned;
    plan_text(&planned, "buffer b 16\ngl0 launch add b\n");
    assert_int_equal(planned.plan.checked_count, 0);
    assert_false(planned.plan.rules >> RULE_GL_4 & 1U);
    planned_free(&planned);
}

static void a_witness_has_a_margin_inside_its_object(void **state) {
    (void)state;
    Planned planned;
    plan_text(&planned, "buffer b 1000\nimage t r8ui 2d 16x16\n"
                        "cl0 fill b[100:110]\ncl0 fill b[10:990]\ncl0 fill t[1:5,8:15]\n");
    const Operation *operations = planned.plan.operations;
    assert_true(region_equal(operations[1].step.source, (Region){0, 36, 0, 138, 1}));
    assert_true(region_equal(operations[3].step.source, (Region){0, 0, 0, 1000, 1}));
    assert_true(region_equal(operations[5].step.source, (Region){1, 0, 6, 7, 10}));
    /* Slots in the log follow one another, each aligned for the widest texel. */
    assert_int_equal(operations[3].offset, 144);
    assert_int_equal(operations[5].offset, 144 + 1008);
    assert_int_equal(planned.plan.log_sizes[operations[0].step.timeline], 144 + 1008 + 80);
    planned_free(&planned);
}

static void witnesses_can_be_sparse_and_their_log_is_bounded(void **state) {
    (void)state;
    Planned planned;
    plan_text(&planned, "check step witnesses=sparse\nbuffer b 4\nrepeat 400\ncl0 fill b\ndone\n");
    assert_int_equal(planned.plan.writes_count, 400);
    assert_in_range(planned.plan.checked_count, 70, 130);
    planned_free(&planned);
    plan_text(&planned, "buffer b 1048576\nrepeat 400\ncl0 launch add b\ndone\n");
    assert_int_equal(planned.plan.checked_count, 64);
    planned_free(&planned);
}

static void each_run_of_a_step_has_its_own_round(void **state) {
    (void)state;
    Planned planned;
    Text rounds = {0};
    plan_text(&planned, "repeat 2\ngl0 flush\nrepeat 3\ngl1 flush\ndone\ngl2 flush\ndone\n");
    for (size_t i = 0; i < planned.plan.count; i++)
        text_format(&rounds, "%u:%u ", planned.plan.operations[i].index,
                    planned.plan.operations[i].round);
    assert_string_equal(text_string(&rounds), "1:0 3:0 3:1 3:2 5:0 1:1 3:3 3:4 3:5 5:1 ");
    text_free(&rounds);
    planned_free(&planned);
}

static void edges_events_and_consumers_are_found(void **state) {
    (void)state;
    Planned planned;
    plan_text(&planned, "check step witnesses=dense\nbuffer b 16\n"
                        "cl0 stall 1ms\ncl0 fill b\ncl0 signal e via=last-command\ncl0 flush\n"
                        "cl1 wait e via=list\ncl1 check b\n");
    const Plan *plan = &planned.plan;
    uint32_t fill = operation_on_line(plan, 5);
    uint32_t wait = operation_on_line(plan, 8);
    uint32_t check = operation_on_line(plan, 9);
    assert_true(plan->has_stalls);
    assert_int_equal(plan->operations[0].consumer, check);
    assert_int_equal(plan->operations[check].source_edge, wait);
    assert_int_equal(plan_edge_between(plan, 0, fill, check), wait);
    /* The event must cover the witness too, or a later writer could overtake it. */
    assert_false(plan->operations[fill].wants_event);
    assert_true(plan->operations[fill + 1].wants_event);
    assert_int_equal(plan->rules, (RuleSet)1 << RULE_CL_2 | (RuleSet)1 << RULE_MOD_5);
    planned_free(&planned);
}

static void a_converting_path_relies_on_exact_unorm_values(void **state) {
    (void)state;
    Planned planned;
    plan_text(&planned, "image t r8 2d 4x4\ngl0 fill t\n");
    assert_int_equal(planned.plan.rules, (RuleSet)1 << RULE_FMT_6);
    planned_free(&planned);
    plan_text(&planned, "image t r8ui 2d 4x4\ngl0 fill t\n");
    assert_int_equal(planned.plan.rules, 0);
    planned_free(&planned);
}

static void a_later_wait_is_not_taken_for_the_edge(void **state) {
    (void)state;
    Planned planned;
    plan_text(&planned, "buffer b 8 bridge=cl-host\n"
                        "cl0 acquire b\n"
                        "cl0 fill b\n" /* 4 */
                        "cl0 release b\n"
                        "cl0 finish\n" /* 6 */
                        "gl1 check b\n"
                        "gl1 finish\n"
                        "gl0 fill b\n"); /* 9 */
    const Plan *plan = &planned.plan;
    assert_int_equal(
        plan_edge_between(plan, 0, operation_on_line(plan, 4), operation_on_line(plan, 9)),
        operation_on_line(plan, 6));
    planned_free(&planned);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_write_before_a_handoff_is_checked_through_its_consumer),
        cmocka_unit_test(a_witness_never_adds_synchronization),
        cmocka_unit_test(a_witness_has_a_margin_inside_its_object),
        cmocka_unit_test(witnesses_can_be_sparse_and_their_log_is_bounded),
        cmocka_unit_test(each_run_of_a_step_has_its_own_round),
        cmocka_unit_test(edges_events_and_consumers_are_found),
        cmocka_unit_test(a_later_wait_is_not_taken_for_the_edge),
        cmocka_unit_test(a_converting_path_relies_on_exact_unorm_values),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
