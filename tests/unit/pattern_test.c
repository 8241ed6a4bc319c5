/* The data that programs write. */
#include "oracle/model/pattern.h"
#include "tests/unit/support.h"

#define SALT 0x0123456789abcdefU

/* A stored finding keeps only its salt. If these bytes change, it no longer replays as it ran. */
static void the_patterns_are_pinned(void **state) {
    (void)state;
    Program program = legal_program("buffer b 11\ngl0 fill b seed=7\n"
                                    "gl0 fill b[0:6] seed=9 type=u16 via=clear\n");
    uint8_t bytes[11];
    pattern_initial(SALT, 3, bytes, sizeof bytes);
    expect_hex(bytes, sizeof bytes, "ad7dd7a73947a3825fe5a5");
    pattern_poison(SALT, 2, bytes, sizeof bytes);
    expect_hex(bytes, sizeof bytes, "1ecf1ee245e785fe3ca7bc");
    pattern_fill(SALT, &program, &(Operation){.step = program.steps[0]}, bytes, sizeof bytes);
    expect_hex(bytes, sizeof bytes, "73846b5da83c70b55fa287");
    pattern_fill(SALT, &program, &(Operation){.step = program.steps[0], .round = 5}, bytes,
                 sizeof bytes);
    expect_hex(bytes, sizeof bytes, "ed4579bcbef9b4c5445c6c");
    pattern_fill(SALT, &program, &(Operation){.step = program.steps[1]}, bytes, 6);
    expect_hex(bytes, 6, "652e 652e 652e");
    program_free(&program);
}

/* Short data takes the portable path, and long data the fastest that the processor has. */
static void long_data_begins_as_short_data_does(void **state) {
    (void)state;
    uint8_t whole[1024];
    uint8_t part[sizeof whole + 1];
    pattern_initial(SALT, 3, whole, sizeof whole);
    for (size_t size = 1; size < sizeof whole; size++) {
        pattern_initial(SALT, 3, part + 1, size);
        assert_memory_equal(part + 1, whole, size);
    }
}

static int compare_blocks(const void *a, const void *b) {
    return memcmp(a, b, sizeof(uint64_t));
}

static void no_data_passes_for_other_data(void **state) {
    (void)state;
    enum { SIZE = 1024, WRITERS = 8, SALTS = 4, KINDS = 4 };
    Program program = legal_program("buffer b 1024\ngl0 fill b\n");
    uint8_t *all = memory_zeroed((size_t)SALTS * WRITERS * KINDS, SIZE);
    size_t used = 0;
    for (uint32_t i = 0; i < SALTS * WRITERS; i++) {
        uint64_t salt = i / WRITERS;
        uint8_t writer = i % WRITERS;
        Operation by_seed = {.step = program.steps[0]};
        Operation by_round = {.step = program.steps[0], .round = writer + 1};
        by_seed.step.amount = writer;
        pattern_initial(salt, writer, all + used, SIZE);
        pattern_poison(salt, writer, all + (used += SIZE), SIZE);
        pattern_fill(salt, &program, &by_seed, all + (used += SIZE), SIZE);
        pattern_fill(salt, &program, &by_round, all + (used += SIZE), SIZE);
        used += SIZE;
    }
    qsort(all, used / sizeof(uint64_t), sizeof(uint64_t), compare_blocks);
    for (size_t i = sizeof(uint64_t); i < used; i += sizeof(uint64_t))
        assert_int_not_equal(compare_blocks(all + i - sizeof(uint64_t), all + i), 0);
    free(all);
    program_free(&program);
}

static void the_staging_area_holds_each_fill_at_its_offset(void **state) {
    (void)state;
    Program program = legal_program("buffer b 64\ngl0 fill b[0:5] value=0102\n"
                                    "gl0 fill b value=aabb via=clear\n");
    Plan plan;
    plan_build(&plan, &program, CHECK_END);
    uint8_t staging[32] = {0};
    assert_int_equal(plan.staging_size, sizeof staging);
    pattern_stage(SALT, &plan, staging);
    expect_hex(staging, sizeof staging,
               "01020102 01000000 00000000 00000000 aabbaabb 00000000 00000000 00000000");
    plan_free(&plan);
    program_free(&program);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_patterns_are_pinned),
        cmocka_unit_test(long_data_begins_as_short_data_does),
        cmocka_unit_test(no_data_passes_for_other_data),
        cmocka_unit_test(the_staging_area_holds_each_fill_at_its_offset),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
