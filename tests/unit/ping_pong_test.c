/* PingPongs on model devices, and which programs can run again on their objects. */
#include "generator/coverage/features.h"
#include "generator/ping_pong.h"
#include "oracle/model/contents.h"
#include "oracle/rerunnable.h"
#include "program/surface.h"
#include "tests/unit/simulator.h"
#include "tests/unit/support.h"

static bool can_recur(const Program *program) {
    Plan plan;
    plan_build(&plan, program, program->check);
    bool can = plan_is_rerunnable(&plan);
    plan_free(&plan);
    return can;
}

static void every_bridge_has_legal_ping_pongs(void **state) {
    (void)state;
    static const PingPong shapes[] = {{0, 1, 4, 1},
                                      {0, 5, 4096, 3},
                                      {0, 5, 4096, 3, .images = true},
                                      {0, 2, 64, 3, MAX_THREADS},
                                      {0, MAX_PING_PONG_WIDTH, 16, 1}};
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++) {
        ModelDevice device = device_number(bridge);
        for (size_t i = 0; i < COUNT_OF(shapes); i++) {
            PingPong ping_pong = shapes[i];
            Program program;
            ping_pong.bridge = bridge;
            /* A stream has one thread. */
            if (bridge == BRIDGE_EGL_STREAM && ping_pong.threads)
                continue;
            EXPECT(ping_pong_build(ping_pong, &device.capabilities, &program),
                   "%s has no rally %zu", device.name, i);
            expect_runnable(&program, &device);
            assert_int_equal(program_bridges(&program), 1U << bridge);
            EXPECT(can_recur(&program) == (bridge != BRIDGE_EGL_STREAM), "%s", text_of(&program));
            program_free(&program);
        }
    }
}

static void a_device_gets_only_what_it_can_run(void **state) {
    (void)state;
    ModelDevice restricted = device_number(DEVICE_COUNT - 1);
    ModelDevice other = device_number(BRIDGE_CUDA_GL);
    Program program;
    size_t built = 0;
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++) {
        if (!ping_pong_build((PingPong){bridge, 2, 16, 3}, &restricted.capabilities, &program))
            continue;
        expect_runnable(&program, &restricted);
        program_free(&program);
        built++;
    }
    assert_true(built > 0);
    assert_false(
        ping_pong_build((PingPong){BRIDGE_CL_HOST, 2, 16, 3}, &other.capabilities, &program));
}

static void the_simulator_agrees_and_each_round_is_a_round_trip(void **state) {
    (void)state;
    static uint8_t hits[FEATURE_COUNT];
    Capabilities capabilities = capabilities_unlimited();
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++) {
        enum { WIDTH = 2, ROUNDS = 3 };
        Program program;
        Plan plan;
        assert_true(
            ping_pong_build((PingPong){bridge, WIDTH, 16, ROUNDS}, &capabilities, &program));
        plan_build(&plan, &program, program.check);
        EXPECT(simulate_plan(&plan, bridge, 8) == SIMULATION_AGREES, "%s", text_of(&program));
        if (bridge != BRIDGE_EGL_STREAM)
            assert_true(features_collect(&plan, hits) >= (size_t)WIDTH * (2 * ROUNDS - 1));
        plan_free(&plan);
        program_free(&program);
    }
}

/* Spoils a byte that one operation has written, or else leaves that write out. */
static bool shows_at_the_end(const Plan *plan, size_t faulty, bool is_lost) {
    const Program *program = plan->program;
    Contents right;
    Contents wrong;
    bool differs = false;
    contents_init(&right, program, 1);
    contents_init(&wrong, program, 1);
    for (size_t i = 0; i < plan->count; i++) {
        Region target = plan->operations[i].step.target;
        contents_apply(&right, &plan->operations[i], NULL);
        if (i != faulty || !is_lost)
            contents_apply(&wrong, &plan->operations[i], NULL);
        if (i == faulty && !is_lost)
            wrong.objects[target.object][region_offset_of(program, target, i % 16)] ^= 1;
    }
    for (size_t i = 0; i < program->object_count; i++)
        differs |=
            memcmp(right.objects[i], wrong.objects[i], object_size(&program->objects[i])) != 0;
    contents_free(&right);
    contents_free(&wrong);
    return differs;
}

static void a_fault_in_any_round_shows_at_the_end(void **state) {
    (void)state;
    Capabilities capabilities = capabilities_unlimited();
    for (uint32_t i = 0; i < 2 * BRIDGE_COUNT; i++) {
        Program program;
        Plan plan;
        size_t writes = 0;
        if (i / 2 == BRIDGE_EGL_STREAM)
            continue;
        assert_true(
            ping_pong_build((PingPong){i / 2, 2, 16, 5, .images = i % 2}, &capabilities, &program));
        plan_build(&plan, &program, program.check);
        for (size_t j = 0; j < plan.count; j++) {
            if (!action_writes(plan.operations[j].step.action))
                continue;
            EXPECT(shows_at_the_end(&plan, j, false) && shows_at_the_end(&plan, j, true),
                   "operation %zu of\n%s", j, text_of(&program));
            writes++;
        }
        assert_int_equal(writes, 2 * 2 * 5);
        plan_free(&plan);
        program_free(&program);
    }
}

static void only_a_program_that_leaves_things_as_it_found_them_recurs(void **state) {
    (void)state;
#define SHARED "check end\nbuffer b 8 bridge=cuda-gl\n"
#define ROUND "cu0 acquire b\ncu0 launch add b\ncu0 release b\n"
    static const struct {
        const char *body;
        bool can;
    } cases[] = {
        {SHARED ROUND, true},
        {SHARED "cu0 acquire b\ncu0 launch add b\n", false},
        {SHARED ROUND "gl0 fill b\n", false},
        {SHARED ROUND "gl0 check b\n", false},
        {SHARED "cu0 stall 1ms\n" ROUND, false},
        {"leaks measured\n" SHARED ROUND, false},
        {"check sync\nbuffer b 8\ncl0 launch add b\n", false},
        /* Its witness's log would keep the last run's bytes. */
        {"check step\nbuffer b 8\ncl0 launch add b\ncl0 launch add b\n", false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Program program = legal_program(cases[i].body);
        EXPECT(can_recur(&program) == cases[i].can, "%s", cases[i].body);
        program_free(&program);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_bridge_has_legal_ping_pongs),
        cmocka_unit_test(a_device_gets_only_what_it_can_run),
        cmocka_unit_test(the_simulator_agrees_and_each_round_is_a_round_trip),
        cmocka_unit_test(a_fault_in_any_round_shows_at_the_end),
        cmocka_unit_test(only_a_program_that_leaves_things_as_it_found_them_recurs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
