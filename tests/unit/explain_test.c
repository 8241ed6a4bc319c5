/* Plants each kind of wrong bytes in what a check saw, and expects the cause and the steps. */
#include "oracle/explain/explain.h"
#include "oracle/model/contents.h"
#include "oracle/model/pattern.h"
#include "program/surface.h"
#include "tests/unit/support.h"

enum { SALT = 11, SIZE = 256, NO_LINE = 0 };

/* Each step is commented with its line. */
static const char handoff[] = "check end\nbuffer b 256\nbuffer c 256\n"
                              "cu0 fill b\n"            /* 5 */
                              "cu0 fill b\n"            /* 6 */
                              "cu0 signal e\n"          /* 7 */
                              "cu1 wait e\n"            /* 8 */
                              "cu1 launch add b -> c\n" /* 9 */
                              "cu1 check b\n"           /* 10 */
                              "cu1 check c\n"           /* 11 */
                              "cu1 signal e\n"          /* 12 */
                              "cu0 wait e\n"            /* 13 */
                              "cu0 fill b\n";           /* 14 */

typedef struct {
    Program program;
    Plan plan;
    uint8_t bytes[SIZE];
    Observation seen;
} Scene;

/* The first `count` operations, less the one on line `skipped`, then a look at a region. */
static void model(const Scene *scene, uint32_t count, uint32_t skipped, Region region,
                  uint8_t *bytes) {
    Contents contents;
    contents_init(&contents, &scene->program, SALT);
    for (uint32_t i = 0; i < count; i++)
        if (scene->plan.operations[i].step.line != skipped)
            contents_apply(&contents, &scene->plan.operations[i], NULL);
    contents_pack(&scene->program, region, contents.objects[region.object], bytes);
    contents_free(&contents);
}

/* Starts with the right bytes for the check on this line, or for the witness of its write. */
static void observe(Scene *scene, const char *body, uint32_t line) {
    scene->program = legal_program(body);
    plan_build(&scene->plan, &scene->program, scene->program.check);
    uint32_t time = operation_on_line(&scene->plan, line);
    time += action_writes(scene->plan.operations[time].step.action);
    scene->seen = (Observation){time, scene->plan.operations[time].step.source, scene->bytes, true};
    model(scene, time, NO_LINE, scene->seen.region, scene->bytes);
}

static void lose(Scene *scene, uint32_t line, uint8_t *bytes) {
    model(scene, scene->seen.time, line, scene->seen.region, bytes);
}

static uint32_t line_of(const Scene *scene, uint32_t operation) {
    return operation == NO_STEP ? NO_LINE : scene->plan.operations[operation].step.line;
}

/* Ends the scene. */
static Explanation expect_verdict(Scene *scene, Cause cause, uint32_t blamed, uint32_t other,
                                  uint32_t edge) {
    Explanation explanation = explain(&scene->plan, SALT, &scene->seen);
    assert_string_equal(cause_names[explanation.cause], cause_names[cause]);
    assert_int_equal(line_of(scene, explanation.blamed), blamed);
    assert_int_equal(line_of(scene, explanation.other), other);
    assert_int_equal(line_of(scene, explanation.edge), edge);
    plan_free(&scene->plan);
    program_free(&scene->program);
    return explanation;
}

static void a_missed_write_is_stale(void **state) {
    (void)state;
    Scene scene;
    observe(&scene, handoff, 10);
    lose(&scene, 6, scene.bytes);
    expect_verdict(&scene, CAUSE_STALE, 10, 6, 8);
}

static void stale_bytes_are_followed_back_through_a_kernel(void **state) {
    (void)state;
    Scene scene;
    observe(&scene, handoff, 11);
    lose(&scene, 6, scene.bytes);
    expect_verdict(&scene, CAUSE_STALE, 9, 6, 8);
}

static void a_log_that_was_never_written_is_stale(void **state) {
    (void)state;
    Scene scene;
    observe(&scene, handoff, 10);
    pattern_poison(SALT, scene.plan.operations[scene.seen.time].step.timeline, scene.bytes, SIZE);
    expect_verdict(&scene, CAUSE_STALE, 10, 10, NO_LINE);
}

static void a_lost_write_is_no_race_with_one_elsewhere(void **state) {
    (void)state;
    Scene scene;
    observe(&scene,
            "check end\nbuffer b 256\n"
            "cu0 fill b[224:256]\ncu0 finish\n"
            "cu1 fill b[32:256]\n" /* 6 */
            "cu1 check b\n",
            7);
    lose(&scene, 6, scene.bytes);
    expect_verdict(&scene, CAUSE_STALE, 6, 6, NO_LINE);
}

static void a_later_write_is_early(void **state) {
    (void)state;
    Scene scene;
    observe(&scene, handoff, 10);
    model(&scene, (uint32_t)scene.plan.count, NO_LINE, scene.seen.region, scene.bytes);
    expect_verdict(&scene, CAUSE_EARLY, 10, 14, 13);
}

static void a_write_from_far_ahead_is_early(void **state) {
    (void)state;
    Scene scene;
    observe(&scene,
            "check end\nbuffer b 256\n"
            "cu0 check b\n" /* 4 */
            "repeat 30\ncu0 fill b\ndone\n"
            "cu0 signal e\n"
            "cu1 wait e\n"          /* 9 */
            "cu1 fill b seed=99\n", /* 10 */
            4);
    model(&scene, (uint32_t)scene.plan.count, NO_LINE, scene.seen.region, scene.bytes);
    expect_verdict(&scene, CAUSE_EARLY, 4, 10, 9);
}

/* No single missed or early write gives these bytes: each copy reads what the other has not
 * written. */
static void two_copies_that_swapped_are_a_race(void **state) {
    (void)state;
    Scene scene;
    Contents contents;
    observe(&scene,
            "check end\nbuffer b 256\nbuffer c 256\n"
            "cu0 launch add b -> c k=1\n" /* 5 */
            "cu0 signal e\n"
            "cu1 wait e\n"                /* 7 */
            "cu1 launch add c -> b k=2\n" /* 8 */
            "cu1 check c\n",
            9);
    contents_init(&contents, &scene.program, SALT);
    contents_apply(&contents, &scene.plan.operations[operation_on_line(&scene.plan, 8)], NULL);
    contents_apply(&contents, &scene.plan.operations[operation_on_line(&scene.plan, 5)], NULL);
    memcpy(scene.bytes, contents.objects[1], SIZE);
    contents_free(&contents);
    expect_verdict(&scene, CAUSE_STALE, 8, 5, 7);
}

static void half_of_a_write_is_torn(void **state) {
    (void)state;
    Scene scene;
    uint8_t old[SIZE];
    observe(&scene, handoff, 10);
    lose(&scene, 6, old);
    memcpy(scene.bytes + SIZE / 2, old + SIZE / 2, SIZE / 2);
    assert_int_equal(expect_verdict(&scene, CAUSE_TORN, 10, 6, 8).first_offset, SIZE / 2);
}

static void bytes_from_elsewhere_are_misplaced(void **state) {
    (void)state;
    Scene scene;
    uint8_t other[SIZE];
    observe(&scene, handoff, 10);
    model(&scene, scene.seen.time, NO_LINE, region_whole(&scene.program, 1), other);
    memcpy(scene.bytes + 32, other + 100, 64);
    Explanation explanation = expect_verdict(&scene, CAUSE_MISPLACED, 6, NO_LINE, NO_LINE);
    assert_int_equal(explanation.first_offset, 32);
    assert_int_equal(explanation.from_object, 1);
    assert_int_equal(explanation.from_offset, 100);
}

static void a_change_in_the_margin_is_a_bystander(void **state) {
    (void)state;
    Scene scene;
    observe(&scene, "buffer b 256\ncl0 fill b[100:120]\n", 3);
    scene.bytes[region_index_of(&scene.program, scene.seen.region, 120)] ^= 0xffU;
    assert_int_equal(expect_verdict(&scene, CAUSE_BYSTANDER, 3, NO_LINE, NO_LINE).first_offset,
                     120);
}

static void in_sync_mode_the_last_step_is_blamed_for_another_object(void **state) {
    (void)state;
    Scene scene;
    observe(&scene, handoff, 10);
    scene.seen.logged = false;
    scene.seen.serial = true;
    scene.bytes[7] ^= 0xffU;
    expect_verdict(&scene, CAUSE_BYSTANDER, 9, NO_LINE, NO_LINE);
}

static void only_unorm_values_are_off_by_one(void **state) {
    (void)state;
    Scene scene;
    observe(&scene, "image t r16 2d 4x4\ngl0 fill t value=ff01\n", 3);
    memcpy(scene.bytes + 6, (uint8_t[]){0x00, 0x02}, 2);
    expect_verdict(&scene, CAUSE_OFF_BY_ONE, 3, NO_LINE, NO_LINE);
    observe(&scene, "image t r16ui 2d 4x4\ngl0 fill t value=ff01\n", 3);
    memcpy(scene.bytes + 6, (uint8_t[]){0x00, 0x02}, 2);
    expect_verdict(&scene, CAUSE_GARBAGE, 3, NO_LINE, NO_LINE);
}

static void anything_else_is_garbage(void **state) {
    (void)state;
    Scene scene;
    observe(&scene, "buffer b 64\ncl0 fill b value=11\n", 3);
    memset(scene.bytes + 58, 0xcd, 4);
    Explanation explanation = expect_verdict(&scene, CAUSE_GARBAGE, 3, NO_LINE, NO_LINE);
    assert_int_equal(explanation.wrong_count, 4);
    expect_hex(explanation.expected, explanation.window_size, "11111111 1111");
    expect_hex(explanation.actual, explanation.window_size, "cdcdcdcd 1111");
    assert_false(explanation.only_zeros);
    observe(&scene, "buffer b 64\ncl0 fill b value=11\n", 3);
    memset(scene.bytes + 58, 0, 4);
    assert_true(expect_verdict(&scene, CAUSE_GARBAGE, 3, NO_LINE, NO_LINE).only_zeros);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_missed_write_is_stale),
        cmocka_unit_test(stale_bytes_are_followed_back_through_a_kernel),
        cmocka_unit_test(a_log_that_was_never_written_is_stale),
        cmocka_unit_test(a_lost_write_is_no_race_with_one_elsewhere),
        cmocka_unit_test(a_later_write_is_early),
        cmocka_unit_test(a_write_from_far_ahead_is_early),
        cmocka_unit_test(two_copies_that_swapped_are_a_race),
        cmocka_unit_test(half_of_a_write_is_torn),
        cmocka_unit_test(bytes_from_elsewhere_are_misplaced),
        cmocka_unit_test(a_change_in_the_margin_is_a_bystander),
        cmocka_unit_test(in_sync_mode_the_last_step_is_blamed_for_another_object),
        cmocka_unit_test(only_unorm_values_are_off_by_one),
        cmocka_unit_test(anything_else_is_garbage),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
