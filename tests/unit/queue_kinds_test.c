/* The generator reaches every kind of queue, every way to order one, deep runs and ping-pongs;
 * repair leaves to the driver what it owes; and feedback tells these apart. */
#include "generator/coverage/features.h"
#include "generator/generate.h"
#include "generator/repair/repair.h"
#include "program/queues.h"
#include "tests/unit/support.h"

enum { PROGRAMS = 2000, REPAIRS = 200 };

/* The most accesses in a row by one timeline before another conflicts, and the most hand-offs. */
static void measure(const Plan *plan, uint32_t object, uint32_t *deepest, uint32_t *handoffs) {
    uint32_t depth = 0;
    uint32_t passes = 0;
    uint8_t holder = NO_TIMELINE;
    for (size_t i = 0; i < plan->count; i++) {
        const Step *step = &plan->operations[i].step;
        if (!action_is_access(step->action) || !step_touches(step, object))
            continue;
        if (step->timeline != holder) {
            *deepest = MAX(*deepest, depth);
            passes += holder != NO_TIMELINE && action_writes(step->action);
            depth = 0;
        }
        holder = step->timeline;
        depth++;
    }
    *handoffs = MAX(*handoffs, passes);
}

static void every_kind_deep_runs_and_ping_pongs_are_generated(void **state) {
    (void)state;
    Capabilities capabilities = capabilities_unlimited();
    size_t kinds[QUEUE_KIND_COUNT] = {0};
    size_t deep = 0;
    size_t very_deep = 0;
    size_t ping_pongs = 0;
    for (uint64_t seed = 0; seed < PROGRAMS; seed++) {
        Program program;
        Plan plan;
        uint32_t deepest = 0;
        uint32_t handoffs = 0;
        generate_from_seed(seed, &capabilities, &program);
        plan_build(&plan, &program, CHECK_END);
        for (size_t i = 0; i < program.timeline_count; i++)
            kinds[program.timelines[i].kind] += program_used_timelines(&program) >> i & 1U;
        for (uint32_t i = 0; i < program.object_count; i++)
            measure(&plan, i, &deepest, &handoffs);
        deep += deepest >= 16;
        very_deep += deepest >= 200;
        ping_pongs += handoffs >= 16;
        plan_free(&plan);
        program_free(&program);
    }
    print_message(
        "# of %d programs, %zu hand over after 16 steps, %zu after 200, and %zu do so 16 times\n",
        PROGRAMS, deep, very_deep, ping_pongs);
    for (size_t kind = 0; kind < QUEUE_KIND_COUNT; kind++)
        EXPECT(kinds[kind] >= PROGRAMS / 50, "%zu timelines of kind %zu", kinds[kind], kind);
    assert_true(deep >= PROGRAMS / 100 && very_deep > 0 && ping_pongs >= PROGRAMS / 200);
}

static Program repaired(const char *body, uint64_t seed) {
    Capabilities capabilities = capabilities_unlimited();
    Program program = valid_program(body);
    repair(&program, &capabilities, capabilities_gl_config(&capabilities, &program), seed);
    return program;
}

static void repair_orders_one_queue_in_every_way(void **state) {
    (void)state;
    static const Action ways[][2] = {
        {CL_BARRIER, CL_CHECK_BUFFER},       {CL_FINISH, CL_CHECK_BUFFER},
        {CL_SIGNAL_MARKER, CL_WAIT_LIST},    {CL_SIGNAL_EVENT, CL_WAIT_LIST},
        {CL_SIGNAL_MARKER, CL_WAIT_BARRIER}, {CL_SIGNAL_EVENT, CL_WAIT_BARRIER},
        {CL_SIGNAL_MARKER, CL_WAIT_HOST},    {CL_SIGNAL_EVENT, CL_WAIT_HOST},
    };
    unsigned chosen = 0;
    for (uint64_t seed = 0; seed < REPAIRS; seed++) {
        Program program =
            repaired("timeline cl0 order=any\nbuffer b 4\ncl0 fill b\ncl0 check b\n", seed);
        size_t way = 0;
        while (way < COUNT_OF(ways) &&
               (program.steps[1].action != ways[way][0] || program.steps[2].action != ways[way][1]))
            way++;
        EXPECT(way < COUNT_OF(ways) && program.step_count == 4U - (ways[way][1] == CL_CHECK_BUFFER),
               "this has steps to spare:\n%s", text_of(&program));
        chosen |= 1U << way;
        program_free(&program);
    }
    assert_int_equal(chosen, (1U << COUNT_OF(ways)) - 1);
}

static void repair_adds_nothing_between_legacy_and_blocking_streams(void **state) {
    (void)state;
    Program program = repaired("timeline cu0 kind=legacy\ntimeline cu1 kind=blocking\n"
                               "timeline cu2 kind=per-thread\nbuffer b 4\n"
                               "cu1 fill b\ncu0 launch add b\ncu2 launch add b\ncu0 check b\n",
                               1);
    assert_int_equal(program.step_count, 4);
    program_free(&program);
}

/* Repair puts reads of its own in a block that uses frames, and takes them out again. */
static void repair_leans_on_no_step_that_it_removes(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < REPAIRS; seed++) {
        Program program = repaired("timeline cu0 kind=blocking\ntimeline cu2 kind=legacy\n"
                                   "stream s argb 2x2 from=cu0 to=cu1\nframe u s\nframe v s\n"
                                   "repeat 3\ncu1 check v\ndone\ncu2 check v\n",
                                   seed);
        EXPECT(legality_holds(&program), "not legal:\n%s", text_of(&program));
        program_free(&program);
    }
}

static void threads_keep_the_order_of_legacy_and_blocking_work(void **state) {
    (void)state;
    Program program = legal_program(
        "check end\ntimeline cu0 kind=legacy\ntimeline cu1 kind=blocking\n"
        "buffer a 4\nbuffer b 4\nbuffer c 4\n"
        "cu1 fill a thread=1\ncu0 fill b\ncu2 fill c thread=2\ncu1 fill a thread=1\n");
    static const uint32_t after[][MAX_THREADS] = {{0}, {0, 1}, {0}, {2}};
    Plan plan;
    plan_build(&plan, &program, program.check);
    for (size_t i = 0; i < plan.count; i++)
        assert_memory_equal(plan.operations[i].after, after[i], sizeof after[i]);
    plan_free(&plan);
    program_free(&program);
}

/* Adds the program's features to the counters, and says whether any is new. */
static bool brings_features(uint8_t *counters, const char *option, int depth, int rounds) {
    char *body =
        string_format("timeline cu0 %s\nbuffer b 4 bridge=cuda-gl\nrepeat %d\ncu0 acquire b\n"
                      "repeat %d\ncu0 launch add b\ndone\ncu0 release b\ngl0 fill b\ndone\n",
                      option, rounds, depth);
    Program program = legal_program(body);
    uint8_t *before = memory_copy(counters, FEATURE_COUNT);
    Plan plan;
    plan_build(&plan, &program, CHECK_END);
    features_collect(&plan, counters);
    bool brings = memcmp(before, counters, FEATURE_COUNT) != 0;
    plan_free(&plan);
    program_free(&program);
    free(before);
    free(body);
    return brings;
}

static void feedback_rewards_kinds_depth_and_hand_offs(void **state) {
    (void)state;
    uint8_t *counters = memory_zeroed(FEATURE_COUNT, 1);
    assert_true(brings_features(counters, "", 4, 4));
    assert_false(brings_features(counters, "", 5, 5));
    assert_true(brings_features(counters, "", 300, 4));
    assert_true(brings_features(counters, "", 4, 40));
    assert_true(brings_features(counters, "kind=priority", 4, 4));
    free(counters);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_deep_runs_and_ping_pongs_are_generated),
        cmocka_unit_test(repair_orders_one_queue_in_every_way),
        cmocka_unit_test(repair_adds_nothing_between_legacy_and_blocking_streams),
        cmocka_unit_test(repair_leans_on_no_step_that_it_removes),
        cmocka_unit_test(threads_keep_the_order_of_legacy_and_blocking_work),
        cmocka_unit_test(feedback_rewards_kinds_depth_and_hand_offs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
