/* Shrinking with predicates that only read the program; and merging, which may come first. */
#include "generator/generate.h"
#include "program/overrun.h"
#include "program/validate.h"
#include "tests/unit/support.h"
#include "triage/minimize/concatenate.h"
#include "triage/minimize/passes.h"

typedef struct {
    bool (*holds)(const Program *program, Action action);
    Action action;
    ModelDevice device;
    size_t offers, most_offers;
} Judge;

static ShrinkAnswer judge(void *context, const Program *candidate) {
    Judge *how = context;
    if (how->most_offers && how->offers == how->most_offers)
        return SHRINK_STOP;
    how->offers++;
    EXPECT(validate_program(candidate, NULL) && legality_holds(candidate) &&
               capabilities_suffice(&how->device.capabilities, candidate, NULL, NULL),
           "this cannot be run:\n%s", text_of(candidate));
    return how->holds(candidate, how->action) ? SHRINK_ACCEPT : SHRINK_REFUSE;
}

static bool shrink_by(Program *program, Judge *how) {
    return shrink(program, &(ShrinkOptions){judge, how, &how->device.capabilities});
}

static Program shrunk(const char *body, bool (*holds)(const Program *, Action), Action action) {
    Program program = legal_program(body);
    Judge how = {holds, action, {"unlimited", capabilities_unlimited()}};
    assert_true(shrink_by(&program, &how));
    assert_true(holds(&program, action));
    return program;
}

static const Step *find(const Program *program, Action action) {
    for (size_t i = 0; i < program->step_count; i++)
        if (program->steps[i].action == action)
            return &program->steps[i];
    return NULL;
}

static bool has(const Program *program, Action action) {
    return find(program, action) != NULL;
}

static void generated_programs_shrink_to_one_access_on_every_device(void **state) {
    (void)state;
    Random random = {1};
    size_t before = 0;
    size_t after = 0;
    for (size_t round = 0; round < (size_t)4 * DEVICE_COUNT; round++) {
        Judge how = {has, .device = device_number(round % DEVICE_COUNT)};
        uint8_t bytes[600];
        Program program;
        /* A restricted device may be unable to make any of a program's objects. */
        program_init(&program);
        while (!program.step_count) {
            program_free(&program);
            fill_randomly(&random, bytes, sizeof bytes);
            generate_from_bytes(bytes, sizeof bytes, &how.device.capabilities, &program);
        }
        do
            how.action = program.steps[random_below(&random, program.step_count)].action;
        while (!action_is_access(how.action));
        before += program.step_count;
        assert_true(shrink_by(&program, &how));
        after += program.step_count;
        size_t accesses = 0;
        for (size_t i = 0; i < program.step_count; i++)
            accesses += action_is_access(program.steps[i].action);
        EXPECT(has(&program, how.action) && program.step_count <= 6 &&
                   accesses == 1U + action_has(how.action, TRAIT_WITH_NEXT) &&
                   validate_cost(&program).traffic <= 256,
               "on %s this is left:\n%s", how.device.name, text_of(&program));
        expect_runnable(&program, &how.device);
        program_free(&program);
    }
    assert_true(before > 10 * after);
}

static void a_wait_that_nothing_needs_can_be_what_fails(void **state) {
    (void)state;
    Program program =
        shrunk("buffer a 64\ncl0 fill a\ncl0 signal e\ncl1 wait e via=host\ncl1 fill a\n", has,
               CL_WAIT_HOST);
    assert_int_equal(program.step_count, 2);
    assert_int_equal(program.timeline_count, 2);
    program_free(&program);
}

static bool runs_five_times(const Program *program, Action action) {
    return has(program, action) && validate_cost(program).steps >= 5 * (program->step_count - 2) &&
           has(program, ACTION_REPEAT);
}

static void blocks_lose_their_rounds(void **state) {
    (void)state;
    static const char body[] =
        "buffer a 64\nrepeat 100000\ngl0 fill a\ngl0 fill a via=clear\ndone\n";
    Program program = shrunk(body, has, GL_FILL_BUFFER);
    assert_int_equal(program.step_count, 1);
    program_free(&program);
    program = shrunk(body, runs_five_times, GL_FILL_BUFFER);
    assert_int_equal(program.step_count, 3);
    assert_int_equal(program.steps[0].amount, 5);
    program_free(&program);
}

static bool has_both_ends(const Program *program, Action action) {
    return has(program, action) && has(program, CUDA_MEMSET);
}

static bool is_overwritten(const Program *program, Action action) {
    const Step *step = find(program, action);
    for (const Step *later = step; step && later < program->steps + program->step_count; later++)
        if (later != step && step_conflicts(step, later))
            return true;
    return false;
}

static void an_api_that_any_other_could_replace_is_dropped(void **state) {
    (void)state;
    Program program = shrunk("buffer a 64 bridge=cl-host\ncl0 acquire a\ncl0 launch add a\ncl0 "
                             "release a\ncl0 finish\ngl0 fill a\n",
                             is_overwritten, CL_LAUNCH_BUFFER);
    EXPECT(program.step_count == 2 && program.timeline_count == 2 && !program.objects[0].bridges,
           "%s", text_of(&program));
    program_free(&program);
}

static void timelines_and_threads_are_merged(void **state) {
    (void)state;
    Program program = shrunk("timeline cu1 kind=priority\nbuffer a 64\nbuffer unused 64 on=gl3\n"
                             "cu0 fill a via=clear thread=1\ncu0 signal e thread=1\n"
                             "cu1 wait e thread=2\ncu1 launch add a thread=2\n",
                             has_both_ends, CUDA_LAUNCH_BUFFER);
    assert_int_equal(program.step_count, 2);
    assert_int_equal(program.object_count, 1);
    assert_int_equal(program.timeline_count, 2);
    assert_int_equal(program.timelines[1].kind, QUEUE_PLAIN);
    assert_int_equal(program.steps[0].thread | program.steps[1].thread, 0);
    program_free(&program);
}

static bool covers_row_40(const Program *program, Action action) {
    const Step *step = find(program, action);
    return step && step->target.y <= 40 && step->target.y + step->target.height > 40;
}

static void geometry_shrinks_around_what_matters(void **state) {
    (void)state;
    Program program = shrunk("buffer a 65536\nimage t rgba8ui 2d 100x100\n"
                             "gl0 copy a[4096:20480] -> t[10:74,3:67]\n",
                             covers_row_40, GL_UNPACK);
    assert_int_equal(object_size(&program.objects[0]), 16);
    assert_in_range(program.objects[1].width, 1, 4);
    assert_in_range(program.objects[1].height, 41, 44);
    program_free(&program);
}

static bool can_overrun(const Program *program, Action action) {
    const Step *step = find(program, action);
    return step && step->target.x + step->target.width + 4 <= program->objects[0].width;
}

static void room_for_an_overrun_is_kept(void **state) {
    (void)state;
    Program program =
        shrunk("buffer a 100000\ncl0 fill a[400:800]\n", can_overrun, CL_WRITE_BUFFER);
    assert_in_range(program.objects[0].width, 20, 32);
    program_free(&program);
}

static const char three_fills[] = "buffer a 64\nbuffer b 64\ngl0 fill a\ngl0 fill b via=clear\n"
                                  "gl0 fill a via=map\n";

static void a_suspect_is_tried_alone_first(void **state) {
    (void)state;
    Program program = legal_program(three_fills);
    Judge how = {
        has, GL_CLEAR_BUFFER_RANGE, {"unlimited", capabilities_unlimited()}, .most_offers = 1};
    assert_false(shrink(&program, &(ShrinkOptions){judge, &how, &how.device.capabilities, {2}}));
    assert_int_equal(program.step_count, 1);
    assert_int_equal(program.object_count, 1);
    program_free(&program);
}

static void nothing_changes_if_nothing_is_accepted(void **state) {
    (void)state;
    Program program = legal_program(three_fills);
    char *before = text_of(&program);
    Judge how = {has, GL_DRAW, {"unlimited", capabilities_unlimited()}};
    assert_true(shrink_by(&program, &how));
    char *after = text_of(&program);
    assert_true(how.offers > 0);
    assert_string_equal(before, after);
    free(before);
    free(after);
    program_free(&program);
}

static void merged_programs_can_run_and_keep_their_steps(void **state) {
    (void)state;
    Random random = {2};
    size_t done = 0;
    for (size_t number = 0; number < DEVICE_COUNT; number++) {
        ModelDevice device = device_number(number);
        Program programs[5];
        for (size_t i = 0; i < COUNT_OF(programs); i++) {
            uint8_t bytes[300];
            fill_randomly(&random, bytes, sizeof bytes);
            generate_from_bytes(bytes, sizeof bytes, &device.capabilities, &programs[i]);
        }
        for (size_t i = 1; i < COUNT_OF(programs); i++) {
            size_t steps = programs[0].step_count;
            bool merged = concatenate_programs(&programs[0], &programs[i], &device.capabilities) ==
                          MERGE_DONE;
            assert_int_equal(programs[0].step_count, steps + (merged ? programs[i].step_count : 0));
            done += merged;
            program_free(&programs[i]);
        }
        expect_runnable(&programs[0], &device);
        program_free(&programs[0]);
    }
    assert_true(done > (size_t)2 * DEVICE_COUNT);
}

static bool has_a_breach(const Program *program, Action action __attribute__((unused))) {
    bool found = false;
    for (size_t i = 0; i < program->step_count; i++)
        found |= step_breach(program, &program->steps[i]) != BREACH_NONE;
    return found;
}

static void a_breach_keeps_what_contains_it_on_hardware(void **state) {
    (void)state;
    for (int on_cpu = 0; on_cpu < 2; on_cpu++) {
        Program program = legal_program(
            "buffer b 64 on=cl0\nview w sub-buffer b[0:32]\ncl0 fill w breach=target-x\n");
        Judge how = {has_a_breach, .device = {"one device", capabilities_unlimited()}};
        how.device.capabilities.asked_breaches = 0;
        how.device.capabilities.apis[API_CL].software = on_cpu;
        assert_true(shrink_by(&program, &how));
        assert_int_equal(overrun_escapes(&program, program.steps), on_cpu);
        program_free(&program);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(generated_programs_shrink_to_one_access_on_every_device),
        cmocka_unit_test(a_wait_that_nothing_needs_can_be_what_fails),
        cmocka_unit_test(blocks_lose_their_rounds),
        cmocka_unit_test(an_api_that_any_other_could_replace_is_dropped),
        cmocka_unit_test(timelines_and_threads_are_merged),
        cmocka_unit_test(geometry_shrinks_around_what_matters),
        cmocka_unit_test(room_for_an_overrun_is_kept),
        cmocka_unit_test(a_suspect_is_tried_alone_first),
        cmocka_unit_test(nothing_changes_if_nothing_is_accepted),
        cmocka_unit_test(merged_programs_can_run_and_keep_their_steps),
        cmocka_unit_test(a_breach_keeps_what_contains_it_on_hardware),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
