/* Which results the model allows of a conversion, and which uses of a format are refused. */
#include "oracle/explain/explain.h"
#include "oracle/model/contents.h"
#include "tests/unit/support.h"

/* Whether the first object, of at most 4 bytes, may hold `value` after the steps. */
static bool allows(const char *body, bool converted, uint32_t value) {
    Program program = legal_program(body);
    Plan plan;
    Contents contents;
    plan_build(&plan, &program, CHECK_END);
    contents_init(&contents, &program, 1);
    for (size_t i = 0; i < plan.count; i++)
        contents_apply(&contents, &plan.operations[i], NULL);
    bool allowed = contents_match(
        &contents, (Reading){region_whole(&program, 0), (const uint8_t *)&value, converted});
    contents_free(&contents);
    plan_free(&plan);
    program_free(&program);
    return allowed;
}

/* Expects the values from `least` to `most` to pass, and their neighbours not to. */
static void expect_range(const char *body, uint32_t least, uint32_t most) {
    for (uint32_t value = least - 1; value != most + 2; value++)
        EXPECT(allows(body, false, value) == (value - least <= most - least), "%#x after:\n%s",
               value, body);
}

static void expect_anything(const char *body) {
    EXPECT(allows(body, false, 0x12345678) && allows(body, false, 0xfedcba98), "%s", body);
}

#define IMAGE(format) "image t " format " 2d 1x1\n"

static void fragile_values_are_exact_only_on_raw_paths(void **state) {
    (void)state;
    expect_range(IMAGE("r32f") "cl0 fill t value=0100c07f\n", 0x7fc00001, 0x7fc00001);
    expect_range(IMAGE("r32f") "cu0 fill t value=0100c07f\ncu0 launch add t\n", 0x7fc00002,
                 0x7fc00002);
    expect_range(IMAGE("r8_snorm") "cl0 fill t value=80\n", 0x80, 0x80);
    expect_anything(IMAGE("r32f") "gl0 fill t value=0100c07f\n");
    expect_anything(IMAGE("r32f") "gl0 fill t value=ffff7f00\n");
    expect_anything(IMAGE("r32f") "cl0 fill t value=00000080 via=clear\n");
    expect_anything(IMAGE("r16f") "gl0 fill t value=007c\n");
    expect_range(IMAGE("r8_snorm") "gl0 fill t value=80\n", 0x80, 0x81);
    expect_range(IMAGE("r16_snorm") "cl0 fill t value=0080 via=clear\n", 0x8000, 0x8001);
    assert_true(allows(IMAGE("r8_snorm") "cl0 fill t value=80\n", true, 0x81));
    assert_false(allows(IMAGE("r8_snorm") "cl0 fill t value=81\n", true, 0x82));
}

static void other_values_are_exact_everywhere(void **state) {
    (void)state;
    expect_range(IMAGE("r32f") "gl0 fill t value=00\n", 0, 0);
    expect_range(IMAGE("r32f") "gl0 fill t value=00008000\n", 0x00800000, 0x00800000);
    expect_range(IMAGE("r16f") "gl0 fill t value=ff7b\n", 0x7bff, 0x7bff);
    expect_range(IMAGE("r8_snorm") "gl0 fill t value=81\n", 0x81, 0x81);
    expect_range(IMAGE("rg16f") "gl0 fill t value=003c0040\ngl0 barrier all\ngl0 launch add t\n",
                 0x40013c01, 0x40013c01);
    /* A NaN spoils its own channel alone. */
    assert_true(allows(IMAGE("rg16f") "gl0 fill t value=003cffff\n", false, 0x12343c00));
    assert_false(allows(IMAGE("rg16f") "gl0 fill t value=003cffff\n", false, 0xffff3c01));
}

static void each_api_rounds_as_its_specification_says(void **state) {
    (void)state;
    expect_range(IMAGE("r8") "gl0 fill t value=10 excess=0.25 via=clear-attachment\n", 0x10, 0x11);
    expect_range(IMAGE("r8") "gl0 fill t value=10 excess=0.75 via=clear-attachment\n", 0x10, 0x11);
    expect_range(IMAGE("r8") "gl0 fill t value=ff excess=0.75 via=clear-attachment\n", 0xff, 0xff);
    expect_range(IMAGE("r8") "cl0 fill t value=10 excess=0.25 via=clear\n", 0x10, 0x10);
    expect_range(IMAGE("r8") "cl0 fill t value=10 excess=0.5 via=clear\n", 0x10, 0x11);
    expect_range(IMAGE("r16") "cl0 fill t value=ff10 excess=0.75 via=clear\n", 0x1100, 0x1100);
    expect_range(IMAGE("r8_snorm") "cl0 fill t value=7f excess=0.75 via=clear\n", 0x7f, 0x7f);
    expect_range(IMAGE("r8_snorm") "cl0 fill t value=ff excess=0.5 via=clear\n", 0xff, 0x100);
    expect_range(IMAGE("r16f") "cl0 fill t value=003c excess=0.25 via=clear\n", 0x3c00, 0x3c00);
    expect_range(IMAGE("r16f") "cl0 fill t value=003c excess=0.75 via=clear\n", 0x3c00, 0x3c01);
    expect_anything(IMAGE("r16f") "cl0 fill t value=ff7b excess=0.5 via=clear\n");
}

#define RAW_MINIMUMS                                                                               \
    "image t r8_snorm 2d 4x1\nimage u r8ui 2d 4x1\ngl0 fill u value=80\ngl0 copy u -> t\n"

static void rendering_converts_all_of_a_layer(void **state) {
    (void)state;
    const char *rendered = RAW_MINIMUMS "gl0 fill t[3:4,0:1] value=05 via=clear-attachment\n";
    expect_range(rendered, 0x05808080, 0x05808081);
    expect_range(RAW_MINIMUMS "gl0 fill t[3:4,0:1] value=05 via=upload\n", 0x05808080, 0x05808080);
}

#define ROUNDED "buffer b 4\nimage t rgba8 2d 1x1\ncl0 fill t value=10 excess=0.5 via=clear\n"

static void slack_goes_where_its_bytes_go(void **state) {
    (void)state;
    expect_range(ROUNDED "cl0 copy t -> b\n", 0x10101010, 0x10101011);
    expect_range(ROUNDED "cl0 copy t -> b\ncl0 fill b[0:1] value=33\n", 0x10101033, 0x10101033);
    expect_anything(ROUNDED "cl0 copy t -> b\ncl0 fill b[0:3] value=33\ncl0 launch add b\n");
    const char *bytewise =
        ROUNDED "cl0 copy t -> b\ncl0 fill b[0:3] value=33\ncl0 launch add b type=u8\n";
    expect_range(bytewise, 0x99343434, 0x99343434);
}

/* Bytes that the driver was free to change are neither wrong nor evidence against a cause. */
static void allowed_changes_do_not_cloud_an_explanation(void **state) {
    (void)state;
    Program program = legal_program("check end\nimage t r16f 2d 4x1\n"
                                    "gl0 fill t value=1111ffff22223333\n"
                                    "gl0 fill t value=44445555ffff6666\n");
    Plan plan;
    plan_build(&plan, &program, CHECK_END);
    const uint16_t seen[] = {0x1111, 0x7e00, 0x2222, 0x3333};
    Explanation explanation =
        explain(&plan, 1, &(Observation){2, region_whole(&program, 0), (const uint8_t *)seen});
    assert_int_equal(explanation.cause, CAUSE_STALE);
    assert_int_equal(explanation.wrong_count, 6);
    plan_free(&plan);
    program_free(&program);
}

static void snorm_is_off_by_one_across_zero(void **state) {
    (void)state;
    Program program = legal_program("check end\nimage t rgba8_snorm 2d 1x1\n"
                                    "cl0 fill t value=ff102030 via=clear\n");
    Plan plan;
    plan_build(&plan, &program, CHECK_END);
    const uint8_t seen[] = {0x00, 0x10, 0x20, 0x30};
    assert_int_equal(explain(&plan, 1, &(Observation){1, region_whole(&program, 0), seen}).cause,
                     CAUSE_OFF_BY_ONE);
    plan_free(&plan);
    program_free(&program);
}

static void uses_with_no_defined_result_are_refused(void **state) {
    (void)state;
    expect_invalid(IMAGE("srgb8_alpha8") "gl0 launch add t\n", 3, "rule FMT-8");
    expect_invalid(IMAGE("srgb8_alpha8") "cl0 fill t via=clear\n", 3, "rule FMT-8");
    expect_invalid(IMAGE("r8_snorm") "cu0 fill t\n", 2, "CUDA has no r8_snorm");
    expect_invalid("image t bgra8 2d 1x1 bridge=dma-buf\ngl0 fill t\n", 2, "no bridge but gl-gl");
    expect_invalid(IMAGE("bgra8") "image u rgba8 2d 1x1\ngl0 copy t -> u\n", 4, "both or neither");
    expect_invalid("image t bgra8 2d 1x1 on=gl0\nview w texture-view t rgba8\n", 3,
                   "if and only if");
    expect_invalid("buffer b 64 on=gl0\nview w buffer-texture b[0:64] r8_snorm\n", 3,
                   "no buffer textures");
    expect_invalid(IMAGE("r32f") "cl0 fill t excess=0.5 via=clear\n", 3, "excess= is for");
    expect_invalid(IMAGE("r8") "gl0 fill t excess=0.5\n", 3, "excess= is for");
    expect_invalid(IMAGE("r8") "cl0 fill t excess=0.3 via=clear\n", 3, "0.25");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fragile_values_are_exact_only_on_raw_paths),
        cmocka_unit_test(other_values_are_exact_everywhere),
        cmocka_unit_test(each_api_rounds_as_its_specification_says),
        cmocka_unit_test(rendering_converts_all_of_a_layer),
        cmocka_unit_test(snorm_is_off_by_one_across_zero),
        cmocka_unit_test(slack_goes_where_its_bytes_go),
        cmocka_unit_test(allowed_changes_do_not_cloud_an_explanation),
        cmocka_unit_test(uses_with_no_defined_result_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
