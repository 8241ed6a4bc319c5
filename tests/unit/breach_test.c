/* Breaches: which steps take them, that they are only just invalid, and that they are generated. */
#include "base/file.h"
#include "generator/generate.h"
#include "program/breach.h"
#include "program/surface.h"
#include "program/validate.h"
#include "tests/unit/support.h"

static void an_operand_moves_by_as_little_as_it_can(void **state) {
    (void)state;
    static const struct {
        const char *step;
        int64_t start;
    } cases[] = {
        {"cl0 fill a[4:20] breach=target-x", 87},
        {"cl0 fill a[4:20] via=clear breach=target-x", 88},
        {"cl0 fill a[4:20] via=clear breach=target-before", -4},
        {"cl0 fill a[0:4,3@10] via=rect breach=target-x", 79},
        {"cl0 copy a[0:8] -> t[0:2,0:1] breach=source-x", 96},
        {"cl0 copy a[0:8] -> t[0:2,0:1] breach=target-x", 7},
        {"cl0 check t[0:2,1:3] breach=source-y", 4},
        {"cl0 check t.layer1 breach=source-layer", 3},
        {"cu0 acquire c breach=mapped-layer", 6},
        {"cu0 acquire c breach=mapped-level", 2},
        {"cu0 acquire m breach=mapped-level", 4},
        {"cl0 check w[0:8] breach=source-x", 9},
        {"cl0 copy a[0:10] -> a[50:60] breach=overlap", 9},
        {"cl0 copy a[90:100] -> a[50:60] breach=overlap", 81},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *body =
            string_format("buffer a 102 on=cl0\nview w sub-buffer a[0:16]\n"
                          "image t rg16ui 2d-array 8x5 layers=3\n"
                          "image c r8 cube 8x8 levels=2 bridge=cuda-gl\n"
                          "image m r8 2d 8x8 levels=2 storage=mutable bridge=cuda-gl\n%s\n",
                          cases[i].step);
        Program program = legal_program(body);
        int64_t start = breach_start(&program, program.steps, program.steps->breach);
        EXPECT(start == cases[i].start, "%s starts at %lld", cases[i].step, (long long)start);
        program_free(&program);
        free(body);
    }
}

static void a_breach_that_does_not_fit_is_refused(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"cl0 fill a breach=overlap", "which takes target-x, target-before, wait-list"},
        {"cl0 fill a via=clear type=u8 breach=alignment", "does not fit"},
        {"gl0 copy a[0:4] -> a[8:12] breach=source-x", "which takes size, overlap"},
        {"gl0 finish breach=flags", "which takes none"},
        {"gl0 fill a breach=luck", "luck"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *text = string_format("fencepost 1\nbuffer a 64\n%s\nend\n", cases[i][0]);
        expect_refused(text, strlen(text), 3, cases[i][1]);
        free(text);
    }
}

static void an_edit_can_end_a_breach(void **state) {
    (void)state;
    Program program = legal_program("buffer a 64\ncl0 fill a via=clear breach=alignment\n");
    program.steps[0].element = 1;
    char *text = text_of(&program);
    Plan plan;
    plan_build(&plan, &program, CHECK_END);
    assert_null(strstr(text, "breach"));
    assert_int_equal(plan.operations[0].step.breach, BREACH_NONE);
    plan_free(&plan);
    free(text);
    program_free(&program);
}

static void expect_outside(const Program *program, const Step *step) {
    const BreachInfo *info = &breaches[step->breach];
    Region region = info->of_target ? step->target : step->source;
    uint32_t start = (uint32_t)breach_start(program, step, step->breach);
    if (info->axis == AXIS_LAYER)
        region.layer = (uint16_t)start;
    else
        *(info->axis == AXIS_X ? &region.x : &region.y) = start;
    if (info->class == BREACH_OF_BOUNDS)
        assert_false(validate_bounds(program, region, 0, NULL));
    if (info->class != BREACH_OF_OVERLAP)
        return;
    region.y = step->source.y;
    assert_true(validate_bounds(program, region, 0, NULL));
    assert_true(region_overlaps(region, step->source));
}

static void every_breach_is_generated_and_is_invalid(void **state) {
    (void)state;
    const ModelDevice devices[] = {device_number(BRIDGE_CL_HOST), device_number(BRIDGE_GL_GL),
                                   device_number(BRIDGE_CL_HOST), device_number(BRIDGE_GL_GL),
                                   device_number(BRIDGE_CUDA_GL), device_number(BRIDGE_CL_GL)};
    size_t counts[BREACH_COUNT] = {0};
    for (uint64_t seed = 0; seed < 3000; seed++) {
        Program program;
        generate_from_seed(seed, &devices[seed % COUNT_OF(devices)].capabilities, &program);
        for (const Step *step = program.steps; step < program.steps + program.step_count; step++) {
            counts[step->breach]++;
            assert_int_equal(step_breach(&program, step), step->breach);
            if (step->breach)
                expect_outside(&program, step);
        }
        program_free(&program);
    }
    for (size_t breach = 0; breach < BREACH_COUNT; breach++)
        EXPECT(counts[breach], "no step has breach=%s", breach_names[breach]);
}

static void the_manual_has_every_breach(void **state) {
    (void)state;
    Text page = {0};
    assert_true(file_read("docs/breaches.md", MAX_TEXT_SIZE, &page, NULL));
    for (size_t breach = BREACH_NONE + 1; breach < BREACH_COUNT; breach++) {
        char *quoted = string_format("`%s`", breach_names[breach]);
        EXPECT(strstr(page.bytes, quoted), "it lacks %s", quoted);
        free(quoted);
    }
    text_free(&page);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_operand_moves_by_as_little_as_it_can),
        cmocka_unit_test(a_breach_that_does_not_fit_is_refused),
        cmocka_unit_test(an_edit_can_end_a_breach),
        cmocka_unit_test(every_breach_is_generated_and_is_invalid),
        cmocka_unit_test(the_manual_has_every_breach),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
