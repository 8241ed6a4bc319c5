/* Where the generator puts stalls, and that the plan finds the races that they were put for. */
#include "generator/generate.h"
#include "generator/stalls.h"
#include "oracle/race.h"
#include "tests/unit/support.h"

enum { SEEDS = 48, PROGRAMS = 1500 };

/* Expects that, over many seeds, stalls go before exactly the steps on these lines. */
static void expect_places_on(const Capabilities *capabilities, const char *body,
                             const char *expected) {
    uint64_t lines = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        Program program = legal_program(body);
        stalls_add(&program, capabilities, &(Random){seed});
        assert_true(legality_holds(&program));
        for (size_t i = 0; i < program.step_count; i++)
            if (actions[program.steps[i].action].verb == VERB_STALL)
                lines |= (uint64_t)1 << program.steps[i + 1].line;
        program_free(&program);
    }
    Text found = {0};
    for (; lines; lines &= lines - 1)
        text_format(&found, "%s%d", found.size ? " " : "", __builtin_ctzll(lines));
    assert_string_equal(text_string(&found), expected);
    text_free(&found);
}

static void expect_places(const char *body, const char *expected) {
    Capabilities capabilities = capabilities_unlimited();
    expect_places_on(&capabilities, body, expected);
}

#define HAND_OFF "cu0 signal e\ncu1 wait e\n"

static void only_a_race_that_changes_bytes_gets_one(void **state) {
    (void)state;
    expect_places("buffer b 16\ncu0 fill b[0:8]\n" HAND_OFF "cu1 check b[4:8]\n", "3");
    expect_places("buffer b 16\ncu0 check b[0:8]\n" HAND_OFF "cu1 fill b[4:8]\n", "3");
    expect_places("buffer b 16\ncu0 fill b[0:8]\n" HAND_OFF "cu1 fill b[4:8]\n", "3");
    expect_places("buffer b 16\ncu0 fill b[0:8]\n" HAND_OFF "cu1 fill b[8:16]\n", "");
    expect_places("buffer b 16\ncu0 check b\ncu1 check b\n", "");
    expect_places("buffer b 16\ncu0 launch add b\n" HAND_OFF "cu1 launch add b\n", "");
    expect_places("buffer b 16\ncu0 launch add b\n" HAND_OFF "cu1 launch xor b\n", "3");
}

static void the_consumer_need_not_be_the_next_use(void **state) {
    (void)state;
    expect_places("buffer b 16\ncu0 fill b\ncu0 check b\n" HAND_OFF "cu1 check b\n", "3");
    expect_places("buffer b 16\nrepeat 3\ncu0 fill b\n" HAND_OFF
                  "cu1 check b\ncu1 signal f\ncu0 wait f\ndone\n",
                  "4 7");
}

static void a_deep_run_has_one_stall_before_it(void **state) {
    (void)state;
    Capabilities capabilities = capabilities_unlimited();
    Program program =
        legal_program("buffer b 16\nrepeat 400\ncu0 launch add b\ndone\n" HAND_OFF "cu1 check b\n");
    stalls_add(&program, &capabilities, &(Random){1});
    assert_int_equal(actions[program.steps[0].action].verb, VERB_STALL);
    assert_int_equal(program.steps[0].timeline, program.steps[2].timeline);
    for (CheckMode mode = CHECK_STEP; mode <= CHECK_END; mode += CHECK_END - CHECK_STEP) {
        Plan plan;
        plan_build(&plan, &program, mode);
        assert_int_equal(plan.operations[0].consumer, operation_on_line(&plan, 8));
        plan_free(&plan);
    }
    program_free(&program);
}

static void a_finish_of_another_context_guards_nothing(void **state) {
    (void)state;
    for (int context = 0; context < 2; context++) {
        char *body = string_format("timeline cu2 context=%d\nbuffer b 16 on=cu0\ncu0 fill b\n"
                                   "cu2 finish via=context\n" HAND_OFF "cu1 check b\n",
                                   context);
        Program program = legal_program(body);
        const Step *steps[5];
        for (size_t i = 0; i < COUNT_OF(steps); i++)
            steps[i] = &program.steps[i];
        assert_int_equal(race_find(&program, steps, COUNT_OF(steps)).guarded, context == 0);
        program_free(&program);
        free(body);
    }
}

static void a_race_that_the_host_guards_is_chosen_less(void **state) {
    (void)state;
    Capabilities capabilities = capabilities_unlimited();
    size_t guarded = 0;
    size_t open = 0;
    for (uint64_t seed = 0; seed < 200; seed++) {
        Program program = legal_program("buffer a 16\nbuffer b 16\ncu0 fill a\ncu0 finish\n"
                                        "cu0 fill b\n" HAND_OFF "cu1 check b\ncu1 check a\n");
        stalls_add(&program, &capabilities, &(Random){seed});
        guarded += actions[program.steps[0].action].verb == VERB_STALL;
        open += actions[program.steps[2].action].verb == VERB_STALL;
        program_free(&program);
    }
    EXPECT(guarded && open > 3 * guarded, "%zu guarded and %zu open", guarded, open);
}

static void gl_on_the_cpu_is_stalled_only_before_draws(void **state) {
    (void)state;
    static const char body[] =
        "image s r8ui 2d 4x4 bridge=gl-gl\nimage t r8ui 2d 4x4 bridge=gl-gl\n"
        "gl0 fill s\ngl0 launch add s -> t via=draw\ngl0 finish\n"
        "gl1 check t\ngl1 check s\n";
    Capabilities capabilities = capabilities_unlimited();
    expect_places_on(&capabilities, body, "4 5");
    capabilities.apis[API_GL].defers_only_draws = true;
    expect_places_on(&capabilities, body, "5");
}

typedef struct {
    unsigned hazards[API_COUNT];
    bool ways[ACTION_COUNT];
} Seen;

static void note_stalls(const Plan *plan, Seen *seen) {
    for (size_t i = 0; i < plan->count; i++) {
        const Operation *stall = &plan->operations[i];
        if (actions[stall->step.action].verb != VERB_STALL || stall->round)
            continue;
        EXPECT(stall->consumer != NO_STEP, "step %u has no consumer in\n%s", stall->index + 1,
               text_of(plan->program));
        seen->ways[stall->step.action] = true;
        seen->hazards[actions[stall->step.action].api] |=
            race_hazards(&stall[1].step, &plan->operations[stall->consumer].step);
    }
}

static void every_hazard_is_stalled_on_every_bridge_and_api(void **state) {
    (void)state;
    const unsigned all = (1U << HAZARD_COUNT) - 1;
    Seen total = {0};
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++) {
        ModelDevice device = device_number(bridge);
        unsigned wanted = bridge_set_apis(1U << bridge) & ~(1U << API_HOST);
        Seen seen = {0};
        for (uint64_t seed = 0; seed < PROGRAMS / BRIDGE_COUNT; seed++) {
            Program program;
            Plan plan;
            generate_from_seed(seed, &device.capabilities, &program);
            stalls_remove(&program);
            stalls_add(&program, &device.capabilities, &(Random){seed});
            plan_build(&plan, &program, program.check);
            note_stalls(&plan, &seen);
            note_stalls(&plan, &total);
            plan_free(&plan);
            program_free(&program);
        }
        for (Api api = API_GL; api < API_COUNT; api++)
            EXPECT(!(wanted >> api & 1U) || bridge == BRIDGE_EGL_STREAM || seen.hazards[api] == all,
                   "%s has the hazards %#x on %s", apis[api].title, seen.hazards[api], device.name);
        /* A stream's end in GL only reads, so there only CUDA has every hazard. */
        EXPECT(bridge != BRIDGE_EGL_STREAM || seen.hazards[API_CUDA] == all,
               "the frames have the hazards %#x", seen.hazards[API_CUDA]);
    }
    for (size_t action = 0; action < ACTION_COUNT; action++)
        EXPECT(actions[action].verb != VERB_STALL || total.ways[action], "no stall called %s",
               actions[action].call);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_race_that_changes_bytes_gets_one),
        cmocka_unit_test(the_consumer_need_not_be_the_next_use),
        cmocka_unit_test(a_deep_run_has_one_stall_before_it),
        cmocka_unit_test(a_finish_of_another_context_guards_nothing),
        cmocka_unit_test(a_race_that_the_host_guards_is_chosen_less),
        cmocka_unit_test(gl_on_the_cpu_is_stalled_only_before_draws),
        cmocka_unit_test(every_hazard_is_stalled_on_every_bridge_and_api),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
