/* Telling a soak's leaks from caches and noise, on made-up readings. */
#include "stress/soak/leak_monitor.h"
#include "stress/soak/schedule.h"
#include "stress/soak/turn_times.h"
#include "tests/unit/support.h"

#include <math.h>

#define MIB 1048576.0

static const unsigned lengths[] = {16, 17, 23, 40, 100, 256, 257, 700, 5000};

/* `part` runs from 0 to 1. */
typedef double Shape(double part);

static double rate_of(Shape *shape, unsigned length, double least) {
    Trend trend = {0};
    for (unsigned i = 0; i < length; i++)
        trend_add(&trend, 500 + 100 * shape((double)i / length));
    return trend_lasting_rate(&trend, least) * length;
}

static double line(double part) {
    return part;
}

static double late_line(double part) {
    return MAX(part - 0.45, 0);
}

static double line_and_step(double part) {
    return part + (part > 0.7 ? 10 : 0) + (part > 0.2 ? 10 : 0);
}

static double levels_off(double part) {
    return MIN(part, 0.7);
}

static double logarithm(double part) {
    return log1p(100 * part);
}

static double one_step(double part) {
    return part > 0.8;
}

static double two_steps(double part) {
    return (part > 0.55) + (part > 0.8) + part / 2000;
}

static double three_steps(double part) {
    return two_steps(part) + (part > 0.3);
}

static void a_leak_is_found_with_its_rate(void **state) {
    (void)state;
    Shape *const leaks[] = {line, late_line, line_and_step};
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        for (size_t j = 0; j < COUNT_OF(leaks); j++)
            EXPECT(fabs(rate_of(leaks[j], lengths[i], 10) - 100) < 1, "shape %zu, %u readings", j,
                   lengths[i]);
        assert_true(rate_of(line, lengths[i], 90) == 0);
    }
    assert_true(rate_of(line, TREND_LEAST_READINGS - 1, 1) == 0);
}

static void caches_and_steps_are_none(void **state) {
    (void)state;
    Shape *const others[] = {levels_off, sqrt, logarithm, one_step, two_steps, three_steps};
    for (size_t i = 0; i < COUNT_OF(lengths); i++)
        for (size_t j = 0; j < COUNT_OF(others); j++)
            EXPECT(rate_of(others[j], lengths[i], 0.1) == 0, "shape %zu, %u readings", j,
                   lengths[i]);
}

static void nor_is_noise_which_in_time_hides_no_leak(void **state) {
    (void)state;
    Random random = {1};
    Trend leaking = {0};
    for (unsigned trial = 0; trial < 20000; trial++) {
        Trend trend = {0};
        for (unsigned i = 0; i < 16 + trial % 32; i++)
            trend_add(&trend, random_below(&random, 1000));
        EXPECT(trend_lasting_rate(&trend, 1) == 0, "trial %u", trial);
    }
    for (unsigned i = 0; i < 1000; i++)
        trend_add(&leaking, 0.1 * i + 250 * random_below(&random, 3));
    assert_true(fabs(trend_lasting_rate(&leaking, 2) - 0.1) < 0.01);
}

static void repeats_are_of_editions_that_have_run(void **state) {
    (void)state;
    SoakSchedule schedule = {true};
    SoakSchedule fixed = {false};
    uint64_t editions = 0;
    uint64_t late_editions = 0;
    for (unsigned cycle = 0; cycle < 4786; cycle++) {
        Cycle edition = schedule_next(&schedule);
        assert_true(edition.is_new ? edition.number == editions : edition.number < editions);
        editions += edition.is_new;
        late_editions += schedule_next(&fixed).is_new && cycle >= 2;
        if (cycle == 20)
            schedule_settle(&schedule);
    }
    assert_int_equal(editions, 2 + 3 + 32 + 128 + 512 + 13);
    assert_int_equal(late_editions, 0);
}

/* A process with three workloads. */
typedef struct {
    double cached;  /* bytes for each new cycle */
    double leaked;  /* bytes in each turn of the last workload */
    double carried; /* that the first workload leaves for the second to free */
    unsigned onset; /* the cycle in which the leak begins */
} Driver;

/* Returns the cycle after which a leak was found, or 0. */
static unsigned soak(Driver driver, unsigned cycles, Growth *growth, size_t *guilty) {
    static LeakMonitor leak_monitor;
    SoakSchedule schedule = {true};
    ResourceUsage usage = {{50, 0, 100 << 20, 900 << 20}};
    leak_monitor_init(&leak_monitor, &(ResourceUsage){{256, 0, 1 << 30, 1 << 30}}, &usage);
    for (unsigned cycle = 1; cycle <= cycles; cycle++) {
        Cycle edition = schedule_next(&schedule);
        double gains[] = {driver.carried, edition.is_new * driver.cached - driver.carried,
                          cycle >= driver.onset ? driver.leaked : 0};
        for (size_t workload = 0; workload < COUNT_OF(gains); workload++) {
            usage.held[RESOURCE_HEAP] += (int64_t)gains[workload];
            leak_monitor_note_turn(&leak_monitor, workload, edition.is_new, &usage);
        }
        leak_monitor_note_cycle(&leak_monitor, edition.is_new);
        if (leak_monitor_needs_repeats(&leak_monitor))
            schedule_settle(&schedule);
        if (leak_monitor_find_leak(&leak_monitor, cycle == cycles, growth)) {
            *guilty = leak_monitor_blame(&leak_monitor, growth->resource, COUNT_OF(gains));
            return cycle;
        }
    }
    return 0;
}

static void a_cache_that_every_new_program_adds_to_is_no_leak(void **state) {
    (void)state;
    Growth growth;
    size_t guilty = 0;
    for (unsigned cycles = 1; cycles < 1500; cycles += 1 + cycles / 30)
        EXPECT(!soak((Driver){7 * MIB}, cycles, &growth, &guilty), "after %u cycles", cycles);
}

static void a_far_smaller_leak_beside_it_is_found_and_traced(void **state) {
    (void)state;
    for (unsigned cycles = 18; cycles < 1500; cycles += 1 + cycles / 30) {
        Growth growth;
        size_t guilty = 0;
        EXPECT(soak((Driver){7 * MIB, MIB / 2, 250 * MIB}, cycles, &growth, &guilty) == cycles,
               "after %u cycles", cycles);
        assert_int_equal(growth.resource, RESOURCE_HEAP);
        assert_true(fabs(growth.rate - MIB / 2) < 1);
        assert_int_equal(guilty, 2);
    }
}

static void a_large_leak_does_not_wait_for_the_end(void **state) {
    (void)state;
    Growth growth;
    size_t guilty = 0;
    assert_in_range(soak((Driver){.leaked = 400 * MIB}, 1000, &growth, &guilty), 3, 6);
    assert_in_range(soak((Driver){.leaked = 400 * MIB, .onset = 400}, 1000, &growth, &guilty), 402,
                    406);
    assert_in_range(soak((Driver){.leaked = 8 * MIB}, 1000, &growth, &guilty), 128, 300);
}

/* Descriptors that a driver takes at random times, in a soak with new programs now and then. */
typedef struct {
    Shape *shape;    /* how many of the events have come, on average, by each part of the repeats */
    unsigned events; /* in all, on average */
    unsigned burst;  /* each takes from one to this many */
    int64_t room;
    bool flickers; /* one cycle in 20 ends with one more held, for the moment */
} Taker;

enum { SEEDS = 400, CHANCES = 128, AMPLE_ROOM = 1 << 20 };

/* Returns how many descriptors had been taken when a leak was found, or 0. Each set of new programs
 * also takes some for good. */
static int64_t soak_at_random(Taker taker, unsigned repeats, uint64_t seed) {
    static LeakMonitor leak_monitor;
    SoakSchedule schedule = {true};
    Random random = {seed};
    Growth growth;
    int64_t taken = 0;
    int64_t cached = 50;
    leak_monitor_init(&leak_monitor, &(ResourceUsage){{taker.room, 0, 1 << 30, 1 << 30, 1 << 30}},
                      &(ResourceUsage){{cached}});
    while (schedule.repeats < repeats) {
        double before = taker.shape((double)schedule.repeats / repeats);
        Cycle edition = schedule_next(&schedule);
        double share = taker.shape((double)schedule.repeats / repeats) - before;
        for (unsigned i = 0; i < CHANCES; i++)
            if (random_below(&random, 1 << 30) < share * taker.events / CHANCES * (1 << 30))
                taken += random_between(&random, 1, taker.burst);
        cached += edition.is_new ? random_below(&random, 4) : 0;
        ResourceUsage usage = {{cached + taken + (taker.flickers && random_one_in(&random, 20))}};
        leak_monitor_note_turn(&leak_monitor, 0, edition.is_new, &usage);
        leak_monitor_note_cycle(&leak_monitor, edition.is_new);
        if (leak_monitor_find_leak(&leak_monitor, schedule.repeats == repeats, &growth))
            return MAX(taken, 1);
    }
    return 0;
}

/* From the shortest soak that is judged, to one of ten minutes; some end just after new programs.
 */
static void expect_flagged(Taker taker, unsigned least, unsigned most) {
    static const unsigned soaks[] = {16, 18, 23, 50, 78, 130};
    for (size_t i = 0; i < COUNT_OF(soaks); i++) {
        unsigned flagged = 0;
        for (uint64_t seed = 0; seed < SEEDS; seed++)
            flagged += soak_at_random(taker, soaks[i], random_mix(seed, i)) > 0;
        EXPECT(flagged >= least && flagged <= most,
               "%u events of up to %u, in %u repeats: %u of %d flagged", taker.events, taker.burst,
               soaks[i], flagged, SEEDS);
    }
}

static void irregular_leaks_are_found(void **state) {
    (void)state;
    expect_flagged((Taker){line, 150, 1, AMPLE_ROOM, true}, SEEDS, SEEDS);
    expect_flagged((Taker){line, 150, 32, AMPLE_ROOM, true}, SEEDS, SEEDS);
    expect_flagged((Taker){late_line, 150, 8, AMPLE_ROOM, true}, SEEDS, SEEDS);
    /* With so few events, the last quarter may have none. */
    expect_flagged((Taker){line, 40, 32, AMPLE_ROOM}, SEEDS * 96 / 100, SEEDS);
    expect_flagged((Taker){line, 20, 1, AMPLE_ROOM}, SEEDS * 85 / 100, SEEDS);
}

static double nothing(double part) {
    (void)part;
    return 0;
}

static double full_at_two_thirds(double part) {
    return MIN(1.5 * part, 1);
}

/* As a cache fills whose keys come at random. */
static double saturates(double part) {
    return 1 - exp(-8 * part);
}

static void irregular_caches_are_none(void **state) {
    (void)state;
    expect_flagged((Taker){nothing, 0, 1, AMPLE_ROOM, true}, 0, 0);
    for (unsigned events = 10; events <= 250; events *= 5) {
        expect_flagged((Taker){full_at_two_thirds, events, 1, AMPLE_ROOM}, 0, 0);
        expect_flagged((Taker){full_at_two_thirds, events, 32, AMPLE_ROOM}, 0, 0);
        /* This one may well take its last few at the very end. */
        expect_flagged((Taker){saturates, events, 1, AMPLE_ROOM}, 0, SEEDS * 5 / 100);
    }
}

/* The room is a quarter of the limit. */
static void fast_bursts_are_found_before_the_limit(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < SEEDS; seed++)
        assert_in_range(soak_at_random((Taker){line, 120, 64, 256}, 40, seed), 1, 1023);
}

static void a_slow_profile_starves_no_other(void **state) {
    (void)state;
    const TurnTime turns[] = {{WORKLOAD_PING_PONG, 0.01},
                              {WORKLOAD_PING_PONG, 0.1},
                              {WORKLOAD_PRESSURE, 1},
                              {WORKLOAD_PRESSURE, 1},
                              {WORKLOAD_GENERATED, 0.25}};
    const double shares[2][COUNT_OF(turns)] = {{1.125, 1.125, 1, 1, 0.25}, {2, 2, 1, 1, 2}};
    for (int is_unhurried = 0; is_unhurried < 2; is_unhurried++)
        for (size_t i = 0; i < COUNT_OF(turns); i++)
            assert_float_equal(MAX(turn_times_allowance(turns, COUNT_OF(turns), i, is_unhurried),
                                   turns[i].seconds),
                               shares[is_unhurried][i], 0.001);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_leak_is_found_with_its_rate),
        cmocka_unit_test(caches_and_steps_are_none),
        cmocka_unit_test(nor_is_noise_which_in_time_hides_no_leak),
        cmocka_unit_test(repeats_are_of_editions_that_have_run),
        cmocka_unit_test(a_cache_that_every_new_program_adds_to_is_no_leak),
        cmocka_unit_test(a_far_smaller_leak_beside_it_is_found_and_traced),
        cmocka_unit_test(a_large_leak_does_not_wait_for_the_end),
        cmocka_unit_test(irregular_leaks_are_found),
        cmocka_unit_test(irregular_caches_are_none),
        cmocka_unit_test(fast_bursts_are_found_before_the_limit),
        cmocka_unit_test(a_slow_profile_starves_no_other),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
