/* Leaks and caches, as curves with no driver. */
#include "finding/leak_rate.h"
#include "runner/ipc/leak_budget.h"
#include "tests/unit/support.h"

#include <math.h>

typedef struct {
    Resource resource;
    double leak, cache, pace; /* a cache fills at first by `pace` a round */
    bool is_pool;             /* and goes on so until it is full */
    uint32_t noise, round, failing_round;
    Random random;
} Curve;

static const ResourceUsage ample = {{512, INT32_MAX, 256 << 20, 256 << 20, 1 << 30}};

static bool follow(void *context, uint32_t count, ResourceUsage *after) {
    Curve *curve = context;
    curve->round += count;
    double filled = curve->pace * curve->round;
    double cached = curve->is_pool     ? fmin(filled, curve->cache)
                    : curve->cache > 0 ? curve->cache * filled / (filled + curve->cache)
                                       : 0;
    *after = (ResourceUsage){{0}};
    after->held[curve->resource] = (int64_t)(curve->leak * curve->round + cached) +
                                   random_below(&curve->random, curve->noise + 1);
    return !curve->failing_round || curve->round < curve->failing_round;
}

static void a_flat_curve_costs_ten_rounds(void **state) {
    (void)state;
    Curve curve = {RESOURCE_HEAP};
    assert_false(leak_rate_find(follow, &curve, &ample, &(Growth){0}));
    assert_int_equal(curve.round, 10);
}

static void each_resource_can_leak(void **state) {
    (void)state;
    static const double leaks[RESOURCE_COUNT] = {1, 1, 32, 4096, 4096};
    for (Resource resource = 0; resource < RESOURCE_COUNT; resource++) {
        Curve curve = {resource, leaks[resource]};
        Growth growth = {0};
        assert_true(leak_rate_find(follow, &curve, &ample, &growth));
        assert_int_equal(growth.resource, resource);
        assert_true(growth.rate == leaks[resource]);
        assert_true(curve.leak * curve.round <= (double)ample.held[resource]);
    }
}

/* The first shape is that of the allocator's caches under Rusticl. */
static void a_cache_is_no_leak(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 500; seed++) {
        Curve slowing = {RESOURCE_HEAP,   0, 40e3 + 400 * (double)seed, 4000, .noise = 4096,
                         .random = {seed}};
        Curve pool = {RESOURCE_REFERENCES, 0, (double)seed * 1.5, 1, true};
        assert_false(leak_rate_find(follow, &slowing, &ample, &(Growth){0}));
        assert_false(leak_rate_find(follow, &pool, &ample, &(Growth){0}));
    }
}

static void a_small_leak_shows_beside_a_cache(void **state) {
    (void)state;
    Curve curve = {RESOURCE_HEAP, 32, 60e3, 4000, .noise = 1024};
    Growth growth = {0};
    assert_true(leak_rate_find(follow, &curve, &ample, &growth));
    assert_in_range((uint64_t)growth.rate, 30, 36);
    for (uint64_t seed = 0; seed < 100; seed++) {
        assert_true(leak_rate_recurs(
            follow, &(Curve){RESOURCE_HEAP, 32, .noise = 4096, .random = {seed}}, &growth));
        assert_false(leak_rate_recurs(
            follow, &(Curve){RESOURCE_HEAP, 0, .noise = 4096, .random = {seed}}, &growth));
        Growth halved = {RESOURCE_HEAP, 128};
        assert_true(leak_rate_remains(
            follow, &(Curve){RESOURCE_HEAP, 64, .noise = 1024, .random = {seed}}, &halved));
        assert_in_range((uint64_t)halved.rate, 48, 72);
        assert_false(leak_rate_remains(
            follow, &(Curve){RESOURCE_HEAP, 0, .noise = 4096, .random = {seed}}, &halved));
    }
}

static void a_faint_growth_that_ends_is_no_leak(void **state) {
    (void)state;
    Curve pool = {RESOURCE_HEAP, 0, 20 * 1500, 20, true};
    assert_false(leak_rate_find(follow, &pool, &ample, &(Growth){0}));
}

static void too_few_rounds_decide_nothing(void **state) {
    (void)state;
    Curve cramped = {RESOURCE_DESCRIPTORS, 20};
    Curve failing = {RESOURCE_HEAP, 64, .failing_round = 900};
    assert_false(leak_rate_find(follow, &cramped, &ample, &(Growth){0}));
    assert_true(cramped.leak * cramped.round <= 600);
    assert_false(leak_rate_find(follow, &failing, &ample, &(Growth){0}));
}

/* Every measurement wants 3,000 runs, and one program in 128 asks for one. */
static void a_long_measurement_gets_its_runs_within_a_share(void **state) {
    (void)state;
    LeakBudget leak_budget = {0};
    uint64_t programs = 0;
    uint64_t spent = 0;
    for (uint64_t runs = 0; runs < 3000; spent += runs) {
        programs += 128;
        assert_true(programs < 30000);
        runs = 0;
        for (bool goes_on = leak_budget_begin(&leak_budget, programs); goes_on && runs < 3000;
             runs += goes_on)
            goes_on = leak_budget_take(&leak_budget, programs);
        assert_true(spent + runs <= programs / 2 + 32);
    }
}

static void short_measurements_are_never_refused(void **state) {
    (void)state;
    LeakBudget leak_budget = {0};
    for (uint64_t programs = 1; programs < 10000; programs += 128) {
        assert_true(leak_budget_begin(&leak_budget, programs));
        for (int run = 0; run < 11; run++)
            assert_true(leak_budget_take(&leak_budget, programs));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_flat_curve_costs_ten_rounds),
        cmocka_unit_test(each_resource_can_leak),
        cmocka_unit_test(a_cache_is_no_leak),
        cmocka_unit_test(a_small_leak_shows_beside_a_cache),
        cmocka_unit_test(a_faint_growth_that_ends_is_no_leak),
        cmocka_unit_test(too_few_rounds_decide_nothing),
        cmocka_unit_test(a_long_measurement_gets_its_runs_within_a_share),
        cmocka_unit_test(short_measurements_are_never_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
