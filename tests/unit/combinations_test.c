/* The combinations of producer, sync and consumer that a report lists. */
#include "generator/coverage/sync_matrix.h"
#include "generator/generate.h"
#include "tests/unit/support.h"

static void add_program(Combinations *table, Program program) {
    Plan plan;
    plan_build(&plan, &program, program.check);
    combinations_add_plan(table, &plan);
    plan_free(&plan);
    program_free(&program);
}

/* The program has these combinations, `times` each, and no other. */
static void expect_only(const char *body, uint64_t times, const Combination *wanted, size_t count) {
    Combinations *table = memory_zeroed(1, sizeof *table);
    add_program(table, legal_program(body));
    uint64_t total = 0;
    for (size_t slot = 0; slot < COMBINATION_SLOTS; slot++)
        total += combinations_at(table, slot, &(Combination){0});
    for (size_t i = 0; i < count; i++)
        assert_int_equal(combinations_count(table, wanted[i]), times);
    assert_int_equal(total, times * count);
    free(table);
}

static void a_round_trip_through_cuda_is_two(void **state) {
    (void)state;
    const Combination wanted[] = {
        {BRIDGE_CUDA_GL, GL_FILL_BUFFER, CUDA_ACQUIRE_GL, CUDA_LAUNCH_BUFFER},
        {BRIDGE_CUDA_GL, CUDA_LAUNCH_BUFFER, CUDA_RELEASE_GL, GL_CHECK_BUFFER}};
    expect_only("buffer b 64 bridge=cuda-gl\nrepeat 3\ngl0 fill b\ncu0 acquire b\n"
                "cu0 launch add b\ncu0 release b\ngl0 check b\ndone\n",
                3, wanted, COUNT_OF(wanted));
}

static void the_sync_is_the_wait_that_orders_the_two(void **state) {
    (void)state;
    const Combination wanted = {ROUTE_CL, CL_FILL_BUFFER, CL_WAIT_LIST, CL_CHECK_BUFFER};
    expect_only("buffer b 64\ncl0 fill b via=clear\ncl0 signal e\ncl0 flush\ncl2 finish\n"
                "cl1 wait e via=list\ncl1 check b\ncl1 check b\n",
                1, &wanted, 1);
}

static void a_write_after_a_read_is_one(void **state) {
    (void)state;
    const Combination wanted = {ROUTE_CUDA, CUDA_CHECK_BUFFER, CUDA_FINISH, CUDA_MEMSET};
    expect_only("buffer b 64\ncu0 check b\ncu0 finish\ncu1 fill b via=clear\n", 1, &wanted, 1);
}

static void two_reads_or_one_timeline_are_none(void **state) {
    (void)state;
    expect_only("buffer b 64\ncl0 check b\ncl0 finish\ncl1 check b\n", 0, NULL, 0);
    expect_only("buffer b 64\ncl0 fill b\ncl0 finish\ncl0 check b\n", 0, NULL, 0);
}

static void every_part_has_a_name_of_its_own(void **state) {
    (void)state;
    for (size_t a = 0; a < ACTION_COUNT; a++)
        for (size_t b = 0; b < a; b++)
            EXPECT(strcmp(combination_part_name((Action)a).text,
                          combination_part_name((Action)b).text) != 0,
                   "two are named %s", combination_part_name((Action)a).text);
}

/* Returns how many the route and the sync have. */
static size_t expect_some_tried(const Combinations *table, Route route, Action sync) {
    size_t count = 0;
    bool tried = false;
    for (size_t i = 0; i < (size_t)ACTION_COUNT * ACTION_COUNT; i++) {
        Combination one = {route, (Action)(i / ACTION_COUNT), sync, (Action)(i % ACTION_COUNT)};
        if (combination_exists(one)) {
            count++;
            tried |= combinations_count(table, one) > 0;
        }
    }
    EXPECT(tried || !count, "no program has %s on %s", combination_part_name(sync).text,
           route_name(route));
    return count;
}

/* Or a report would list as not tried what no campaign can try. */
static void the_generator_reaches_every_sync_of_every_route(void **state) {
    (void)state;
    Combinations *table = memory_zeroed(1, sizeof *table);
    Capabilities capabilities = capabilities_unlimited();
    /* Its objects seldom pass between two streams with no semaphore in between. */
    Capabilities imports = capabilities_restrict(capabilities, ONLY(OPAQUE_FD));
    for (uint64_t seed = 0; seed < 3600; seed++) {
        Program program;
        generate_from_seed(seed, seed < 3000 ? &capabilities : &imports, &program);
        add_program(table, program);
    }
    size_t count = 0;
    for (size_t route = 0; route < ROUTE_COUNT; route++)
        for (size_t sync = 0; sync < ACTION_COUNT; sync++)
            count += expect_some_tried(table, (Route)route, (Action)sync);
    assert_in_range(count, 1, COMBINATION_SLOTS / 2);
    free(table);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_round_trip_through_cuda_is_two),
        cmocka_unit_test(the_sync_is_the_wait_that_orders_the_two),
        cmocka_unit_test(a_write_after_a_read_is_one),
        cmocka_unit_test(two_reads_or_one_timeline_are_none),
        cmocka_unit_test(every_part_has_a_name_of_its_own),
        cmocka_unit_test(the_generator_reaches_every_sync_of_every_route),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
