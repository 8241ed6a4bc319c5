/* Set-ups, and the steps of applications: what is refused, and what the model makes of them. */
#include "oracle/model/contents.h"
#include "tests/unit/support.h"

#define DISCARDED "buffer b 64 bridge=cuda-gl setup=write-discard\n"

static void a_set_up_that_does_not_fit_is_refused(void **state) {
    (void)state;
    static const char *const bodies[] = {
        "buffer b 64 on=gl0 setup=parameters-last\n",
        "image t r8ui 2d 4x4 on=gl0 setup=default-parameters\n",
        "image t r8 2d 4x4 levels=2 on=gl0 setup=levels-reversed\n",
        "image t r8 2d 4x4 storage=mutable on=gl0 setup=by-name\n",
        "buffer b 64 on=gl0 setup=unwritten,written-first\n",
        DISCARDED "cu0 acquire b\ncu0 release b\n",
        DISCARDED "cu0 acquire b\ncu0 fill b[0:32]\n",
        DISCARDED "cu0 acquire b\ncu0 launch add b\n",
        DISCARDED "cu0 acquire b\ncu0 fill b\ncu0 check b\n",
        DISCARDED "cu0 acquire b\ncu0 fill b churn=discard\n",
    };
    for (size_t i = 0; i < COUNT_OF(bodies); i++)
        expect_invalid(bodies[i], 2, "setup=");
}

static size_t count_operations(const char *body) {
    Program program = legal_program(body);
    Plan plan;
    plan_build(&plan, &program, CHECK_STEP);
    size_t count = plan.count;
    plan_free(&plan);
    program_free(&program);
    return count;
}

static void no_witness_reads_a_mapping_that_discards(void **state) {
    (void)state;
#define WRITE "check step witnesses=dense\ncu0 acquire b\ncu0 fill b\n"
    assert_int_equal(count_operations("buffer b 64 bridge=cuda-gl\n" WRITE), 3);
    assert_int_equal(count_operations(DISCARDED WRITE), 2);
}

/* Whether the model accepts a wrong first byte and a wrong last byte in the last object. */
static void expect_undefined(const char *body, bool first, bool last) {
    Program program = legal_program(body);
    Plan plan;
    Contents contents;
    plan_build(&plan, &program, CHECK_END);
    contents_init(&contents, &program, 1);
    for (size_t i = 0; i < plan.count; i++)
        contents_apply(&contents, &plan.operations[i], NULL);
    Region whole = region_whole(&program, (uint32_t)program.object_count - 1);
    for (size_t end = 0; end < 2; end++) {
        uint8_t *bytes = memory_copy(contents.objects[whole.object], whole.width);
        bytes[end * (whole.width - 1)] ^= 0x80;
        assert_int_equal(contents_match(&contents, (Reading){whole, bytes}), end ? last : first);
        free(bytes);
    }
    contents_free(&contents);
    plan_free(&plan);
    program_free(&program);
}

static void only_what_was_never_written_is_undefined(void **state) {
    (void)state;
#define UNWRITTEN "buffer a 8 on=gl0 setup=unwritten\n"
    expect_undefined(UNWRITTEN, true, true);
    expect_undefined(UNWRITTEN "gl0 fill a[0:4]\n", false, true);
    expect_undefined(UNWRITTEN "buffer b 8\ngl0 copy a[0:4] -> b[0:4]\n", true, false);
    expect_undefined(UNWRITTEN "buffer b 8\ngl0 fill a[4:8]\ngl0 launch add a -> b\n", true, false);
}

static void a_sample_takes_one_texel_and_its_channels(void **state) {
    (void)state;
    static const char *const timelines[] = {"gl0", "cl0", "cu0"};
    for (size_t i = 0; i < COUNT_OF(timelines); i++) {
        char *body = string_format("image t r8ui 2d 2x2\nimage s rg8ui 2d 4x1\n"
                                   "%s fill s value=0102030405060708\n"
                                   "%s launch add s -> t k=16 via=sample channel=1\n",
                                   timelines[i], timelines[i]);
        expect_contents(body, "1216 1216");
        free(body);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_set_up_that_does_not_fit_is_refused),
        cmocka_unit_test(no_witness_reads_a_mapping_that_discards),
        cmocka_unit_test(only_what_was_never_written_is_undefined),
        cmocka_unit_test(a_sample_takes_one_texel_and_its_channels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
