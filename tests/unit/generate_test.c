/* Any bytes give a runnable program, and near bytes give near programs. */
#include "fuzzers/parser/round_trip.h"
#include "generator/generate.h"
#include "tests/unit/support.h"

enum { RECORD_SIZE = 8, DECLARATION_RECORDS = 3, LONG_INPUT = 512 };

static void expect_runnable_from(const uint8_t *bytes, size_t size, const ModelDevice *device) {
    /* An exact copy lets the sanitizer see a read past the end. */
    uint8_t *exact = memory_copy(bytes, size);
    Program program;
    generate_from_bytes(exact, size, &device->capabilities, &program);
    expect_runnable(&program, device);
    program_free(&program);
    free(exact);
}

static void random_bytes_give_runnable_programs(void **state) {
    (void)state;
    Random random = {1};
    for (size_t i = 0; i < 1000; i++) {
        ModelDevice device = device_number(i % DEVICE_COUNT);
        uint8_t bytes[LONG_INPUT];
        fill_randomly(&random, bytes, sizeof bytes);
        expect_runnable_from(bytes, random_below(&random, i % 7 ? 256 : sizeof bytes), &device);
    }
}

static void every_short_length_and_constant_bytes_do_too(void **state) {
    (void)state;
    uint8_t inputs[3][LONG_INPUT] = {{0}};
    memset(inputs[1], 0xff, LONG_INPUT);
    fill_randomly(&(Random){2}, inputs[2], LONG_INPUT);
    for (size_t i = 0; i < DEVICE_COUNT * COUNT_OF(inputs); i++) {
        ModelDevice device = device_number(i % DEVICE_COUNT);
        for (size_t size = 0; size <= 72; size++)
            expect_runnable_from(inputs[i / DEVICE_COUNT], size, &device);
        expect_runnable_from(inputs[i / DEVICE_COUNT], LONG_INPUT, &device);
    }
}

static void a_device_with_no_bridge_gets_an_empty_program(void **state) {
    (void)state;
    Capabilities none = capabilities_restrict(capabilities_unlimited(), 0);
    Program program;
    generate_from_seed(1, &none, &program);
    assert_int_equal(program.step_count + program.object_count, 0);
    program_free(&program);
}

static void a_seed_always_gives_the_same_program(void **state) {
    (void)state;
    Capabilities capabilities = capabilities_unlimited();
    Program programs[3];
    for (size_t i = 0; i < COUNT_OF(programs); i++)
        generate_from_seed(7 + i % 2, &capabilities, &programs[i]);
    assert_true(programs_equal(&programs[0], &programs[2]));
    assert_false(programs_equal(&programs[0], &programs[1]));
    for (size_t i = 0; i < COUNT_OF(programs); i++)
        program_free(&programs[i]);
}

/* The steps in the longest common subsequence. Fences are renumbered freely, so names are left out
 * of the comparison. */
static size_t count_common_steps(const Program *a, const Program *b) {
    size_t *row = memory_zeroed(b->step_count + 1, sizeof *row);
    for (size_t i = 0; i < a->step_count; i++) {
        size_t diagonal = 0;
        for (size_t j = 0; j < b->step_count; j++) {
            Step step = a->steps[i];
            step.sync = b->steps[j].sync;
            size_t above = row[j + 1];
            row[j + 1] = steps_equal(&step, &b->steps[j]) ? diagonal + 1 : MAX(above, row[j]);
            diagonal = above;
        }
    }
    size_t common = row[b->step_count];
    free(row);
    return common;
}

static void changing_one_record_changes_little(void **state) {
    (void)state;
    enum { STEP_RECORDS = 24, TRIALS = 400 };
    Random random = {3};
    size_t steps = 0;
    size_t kept = 0;
    size_t changed_programs = 0;
    for (size_t trial = 0; trial < TRIALS; trial++) {
        Capabilities capabilities = device_number(trial % DEVICE_COUNT).capabilities;
        uint8_t bytes[(DECLARATION_RECORDS + STEP_RECORDS) * RECORD_SIZE];
        Program before;
        Program after;
        fill_randomly(&random, bytes, sizeof bytes);
        generate_from_bytes(bytes, sizeof bytes, &capabilities, &before);
        bytes[random_between(&random, DECLARATION_RECORDS * RECORD_SIZE, sizeof bytes - 1)] ^= 1U;
        generate_from_bytes(bytes, sizeof bytes, &capabilities, &after);
        assert_int_equal(before.object_count, after.object_count);
        steps += MAX(before.step_count, after.step_count);
        kept += count_common_steps(&before, &after);
        changed_programs += !programs_equal(&before, &after);
        program_free(&before);
        program_free(&after);
    }
    print_message("# one changed record of %d leaves %zu of %zu steps as they were\n", STEP_RECORDS,
                  kept, steps);
    assert_true(kept * 100 > steps * 75);
    assert_true(changed_programs * 100 > (size_t)TRIALS * 95);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_bytes_give_runnable_programs),
        cmocka_unit_test(every_short_length_and_constant_bytes_do_too),
        cmocka_unit_test(a_device_with_no_bridge_gets_an_empty_program),
        cmocka_unit_test(a_seed_always_gives_the_same_program),
        cmocka_unit_test(changing_one_record_changes_little),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
