/* Triggers as text, finding them in programs, curing programs of them, and the sweep. */
#include "generator/filter/cure.h"
#include "generator/filter/guess.h"
#include "generator/filter/sweep.h"
#include "generator/generate.h"
#include "program/breach.h"
#include "tests/unit/support.h"

static Trigger trigger_from(const char *text) {
    Trigger trigger;
    Error error;
    EXPECT(trigger_parse(text, &trigger, &error), "%s: %s", text, error.message);
    return trigger;
}

/* The caller frees the text. */
static char *text_of_trigger(const Trigger *trigger) {
    Text text = {0};
    trigger_print(trigger, &text);
    return text_take(&text);
}

static void expect_round_trip(const Trigger *trigger) {
    char *text = text_of_trigger(trigger);
    Trigger read = trigger_from(text);
    EXPECT(read.count == trigger->count && read.same_object == trigger->same_object &&
               memcmp(read.steps, trigger->steps, read.count * sizeof *read.steps) == 0,
           "%s reads back as another trigger", text);
    free(text);
}

static void what_is_printed_reads_back(void **state) {
    (void)state;
    static const char *const texts[] = {
        "clEnqueueFillBuffer+over-1k",
        "object+cl-host+not-image",
        "cl+image+fill|check+breach=target-x",
        "glCopyImageSubData|glBlitFramebuffer+two-formats",
        "fill+same-object then clFinish THEN gl + check+Same-Object+not-whole",
        "fill then copy then launch then signal then wait then check",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        Trigger trigger = trigger_from(texts[i]);
        expect_round_trip(&trigger);
    }
}

static void a_wrong_trigger_is_refused_with_its_cause(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"", "a word is missing"},
        {"fill then ", "a word is missing"},
        {"fill then chek", "the nearest is 'check'"},
        {"fill+copy then check", "no step is all of"},
        {"fill then fill then fill then fill then fill then fill then fill", "at most 6 steps"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Trigger trigger;
        Error error;
        assert_false(trigger_parse(cases[i][0], &trigger, &error));
        EXPECT(strstr(error.message, cases[i][1]), "case %zu: %s", i, error.message);
    }
}

static void a_trigger_needs_its_steps_in_order_and_on_one_object(void **state) {
    (void)state;
    static const struct {
        const char *text;
        bool is_in;
    } cases[] = {
        {"fill then copy then launch", true},
        {"launch then fill", false},
        {"fill then fill", true},
        {"copy then copy", false},
        /* The first fill is of another object, so a later one has to be taken. */
        {"fill+same-object then copy+same-object", true},
        {"fill+over-64+same-object then copy+same-object", false},
        {"fill+over-64 then copy+same-object then launch+same-object", true},
        {"fill+same-object then launch+same-object", false},
        {"fill+not-up-to-64 then fill+not-over-64", true},
        {"object+buffer", true},
        {"object+image", false},
    };
    Program program = legal_program("check end\nbuffer a 256\nbuffer b 64\nbuffer c 64\n"
                                    "cl0 fill a\ncl0 fill b\ncl0 copy b -> c\ncl0 launch add c\n");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Trigger trigger = trigger_from(cases[i].text);
        EXPECT(trigger_is_in(&trigger, &program) == cases[i].is_in, "%s", cases[i].text);
    }
    program_free(&program);
}

static void a_guess_is_in_its_own_program_and_reads_back(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < (uint64_t)10 * DEVICE_COUNT; seed++) {
        ModelDevice device = device_number(seed % DEVICE_COUNT);
        Program program;
        generate_from_seed(seed, &device.capabilities, &program);
        Trigger guess = guess_trigger(&program);
        if (program.object_count) {
            EXPECT(trigger_is_in(&guess, &program), "%s is not in\n%s", text_of_trigger(&guess),
                   text_of(&program));
            expect_round_trip(&guess);
        }
        program_free(&program);
    }
}

static size_t count_steps(const Program *program, bool (*is_counted)(Action)) {
    size_t count = 0;
    for (size_t i = 0; i < program->step_count; i++)
        count += is_counted(program->steps[i].action);
    return count;
}

/* Returns whether anything is left. */
static bool expect_cure(const Program *program, const Triggers *triggers,
                        const ModelDevice *device) {
    Program cured;
    program_copy(&cured, program);
    bool is_left = cure_all(&cured, triggers, &device->capabilities);
    if (is_left) {
        expect_runnable(&cured, device);
        EXPECT(!trigger_is_in(triggers->items, &cured), "%s is still in\n%s",
               text_of_trigger(triggers->items), text_of(&cured));
        EXPECT(count_steps(&cured, action_is_wait) <= count_steps(program, action_is_wait),
               "for %s,\n%sgained a wait:\n%s", text_of_trigger(triggers->items), text_of(program),
               text_of(&cured));
        assert_true(cured.salt == program->salt);
    }
    program_free(&cured);
    return is_left;
}

static void a_cure_leaves_a_legal_program_with_no_trigger_and_no_more_waits(void **state) {
    (void)state;
    static const char *const texts[] = {
        "fill+over-64", "copy+hand-off", "check+image",
        "launch",       "object+image",  "fill+same-object then copy+same-object",
        "breach",       "churn",         "copy+threads",
    };
    static Triggers triggers = {.count = 1};
    size_t tried = 0;
    size_t left = 0;
    for (uint64_t seed = 0; seed < (uint64_t)4 * DEVICE_COUNT; seed++) {
        ModelDevice device = device_number(seed % DEVICE_COUNT);
        Program program;
        generate_from_seed(seed, &device.capabilities, &program);
        program.salt = seed;
        program.has_salt = true;
        for (size_t i = 0; i < COUNT_OF(texts); i++) {
            triggers.items[0] = trigger_from(texts[i]);
            if (!trigger_is_in(triggers.items, &program))
                continue;
            tried++;
            left += expect_cure(&program, &triggers, &device);
        }
        program_free(&program);
    }
    EXPECT(tried > 100 && left * 10 > tried * 8, "%zu of %zu are left", left, tried);
}

static Program cured_of(const char *text, const char *body) {
    Capabilities capabilities = capabilities_unlimited();
    Trigger trigger = trigger_from(text);
    Program program = legal_program(body);
    assert_true(trigger_is_in(&trigger, &program));
    assert_true(cure_each(&program, &trigger, 1, &capabilities));
    assert_true(legality_holds(&program));
    assert_false(trigger_is_in(&trigger, &program));
    return program;
}

static void a_cure_takes_as_little_as_it_can(void **state) {
    (void)state;
    static const struct {
        const char *trigger, *body;
        size_t accesses;
    } cases[] = {
        {"fill+bad-bounds", "buffer a 64\ncl0 fill a breach=target-x\n", 1},
        {"fill+over-16", "buffer a 64\ncl0 fill a\ncl0 fill a[0:8]\n", 1},
        {"fill then copy", "buffer a 64\nbuffer b 64\ncl0 fill a\ncl0 copy a -> b\n", 1},
        {"clEnqueueCopyBuffer", "check step\nbuffer a 64\ncl0 fill a\ncl0 launch add a\n", 2},
        {"fill then clWaitForEvents+wait then launch",
         "buffer a 64\ncl0 fill a\ncl0 signal e\ncl1 wait e via=host\ncl1 launch add a\n", 2},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Program program = cured_of(cases[i].trigger, cases[i].body);
        EXPECT(count_steps(&program, action_is_access) == cases[i].accesses, "case %zu:\n%s", i,
               text_of(&program));
        program_free(&program);
    }
}

static void a_program_with_no_trigger_is_left_alone(void **state) {
    (void)state;
    static Triggers triggers = {.count = 1};
    Capabilities capabilities = capabilities_unlimited();
    Program program = legal_program("buffer a 64\ncl0 fill a\ncl0 finish\ncl0 finish\n");
    char *before = text_of(&program);
    triggers.items[0] = trigger_from("launch");
    assert_true(cure_all(&program, &triggers, &capabilities));
    char *after = text_of(&program);
    assert_string_equal(before, after);
    free(before);
    free(after);
    program_free(&program);
}

static const Step *only_breach(const Program *program) {
    const Step *found = NULL;
    for (const Step *step = program->steps; step < program->steps + program->step_count; step++) {
        EXPECT(!found || !step->breach, "there are two invalid calls in\n%s", text_of(program));
        found = step->breach ? step : found;
    }
    return found;
}

/* Every step is on one kind of operand, so an entry is an action and a condition. */
static void the_sweep_tries_each_invalid_call_once_and_alone(void **state) {
    (void)state;
    static const char body[] = "buffer a 64\nbuffer b 64\ncl0 fill a[0:8] via=clear\n"
                               "cl0 copy a[0:8] -> b[0:8]\ncl0 fill b[0:8] breach=target-x\n";
    static bool tried[ACTION_COUNT][BREACH_COUNT];
    uint8_t *swept = memory_zeroed(SWEEP_SIZE, 1);
    ModelDevice device = device_number(BRIDGE_COUNT);
    Random random = {1};
    Program program = legal_program(body);
    for (;; program = legal_program(body)) {
        sweep_take_turn(&program, &device.capabilities, swept, &random);
        expect_runnable(&program, &device);
        const Step *step = only_breach(&program);
        if (!step)
            break;
        assert_false(tried[step->action][step->breach]);
        tried[step->action][step->breach] = true;
        assert_int_equal(count_steps(&program, action_is_access), 1);
        program_free(&program);
    }
    /* With no entry left, it keeps its steps and loses its invalid call. */
    assert_int_equal(program.step_count, 3);
    for (const Step *step = program.steps; step < program.steps + 3; step++)
        for (int breach = BREACH_NONE + 1; breach < BREACH_COUNT; breach++)
            EXPECT(tried[step->action][breach] || !breach_fits(&program, step, (Breach)breach),
                   "%s was not tried with %s", actions[step->action].call, breach_names[breach]);
    assert_true(tried[CL_WRITE_BUFFER][BREACH_TARGET_X]);
    program_free(&program);
    free(swept);
}

static void the_sweep_leaves_a_valid_program_alone(void **state) {
    (void)state;
    uint8_t *swept = memory_zeroed(SWEEP_SIZE, 1);
    Capabilities capabilities = capabilities_unlimited();
    Program program = legal_program("buffer a 64\ncl0 fill a\ncl0 launch add a\n");
    sweep_take_turn(&program, &capabilities, swept, &(Random){1});
    assert_int_equal(program.step_count, 2);
    assert_null(only_breach(&program));
    program_free(&program);
    free(swept);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_printed_reads_back),
        cmocka_unit_test(a_wrong_trigger_is_refused_with_its_cause),
        cmocka_unit_test(a_trigger_needs_its_steps_in_order_and_on_one_object),
        cmocka_unit_test(a_guess_is_in_its_own_program_and_reads_back),
        cmocka_unit_test(a_cure_leaves_a_legal_program_with_no_trigger_and_no_more_waits),
        cmocka_unit_test(a_cure_takes_as_little_as_it_can),
        cmocka_unit_test(a_program_with_no_trigger_is_left_alone),
        cmocka_unit_test(the_sweep_tries_each_invalid_call_once_and_alone),
        cmocka_unit_test(the_sweep_leaves_a_valid_program_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
