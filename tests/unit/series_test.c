/* A soak's percentiles, time series and slow-downs, on made-up times. */
#include "stress/soak/cpu_contention.h"
#include "stress/soak/slowdown.h"
#include "stress/soak/time_series.h"
#include "tests/unit/support.h"

#include <math.h>

static void expect_within_a_quarter(double measured, double seconds) {
    EXPECT(measured >= seconds * 0.999 && measured <= seconds * 1.251, "%g for %g", measured,
           seconds);
}

static void percentiles_are_at_most_a_quarter_too_high(void **state) {
    (void)state;
    Times times = {0};
    Times doubled = {0};
    assert_true(times_percentile(times.latencies, 0.5) == 0);
    for (int i = 1; i <= 1000; i++)
        times_note(&times, CL_LAUNCH_BUFFER, i * 1e-6);
    times_add(&doubled, &times);
    times_add(&doubled, &times);
    assert_int_equal(doubled.counts[CL_LAUNCH_BUFFER], 2000);
    expect_within_a_quarter(times_percentile(doubled.latencies, 0.5), 500e-6);
    expect_within_a_quarter(times_percentile(doubled.latencies, 0.99), 990e-6);
    for (int i = 0; i < 90; i++) {
        Times one = {0};
        double seconds = 1e-8 * pow(1.35, i);
        times_note(&one, CL_LAUNCH_BUFFER, 0);
        times_note(&one, CL_LAUNCH_BUFFER, seconds);
        expect_within_a_quarter(times_percentile(one.latencies, 1), seconds);
    }
}

static double number_of(const json_t *sample, const char *key) {
    return json_number_value(json_object_get(sample, key));
}

static void a_long_series_stays_bounded_and_keeps_its_peaks(void **state) {
    (void)state;
    enum { SECONDS = 5001, SPIKE = 1234 };
    Series series = {0};
    Times times = {0};
    for (uint64_t second = 1; second <= SECONDS; second++) {
        SeriesSample sample = {
            json_pack("{si si}", "seconds", (int)second, "memory_mib", second == SPIKE ? 900 : 100),
            .spent = 3 * second, .expected = 2 * second};
        times_note(&times, CL_LAUNCH_BUFFER, second == SPIKE ? 1 : 1e-5);
        memcpy(sample.latencies, times.latencies, sizeof sample.latencies);
        time_series_add(&series, &sample);
        assert_true(series.samples.count <= SERIES_MOST_SAMPLES);
    }
    json_t *list = time_series_to_json(&series);
    double last = 0;
    assert_true(json_array_size(list) > SERIES_MOST_SAMPLES / 2);
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *sample = json_array_get(list, i);
        double now = number_of(sample, "seconds");
        bool has_spike = last < SPIKE && now >= SPIKE;
        assert_true(now == MIN(last + 16, SECONDS));
        assert_true(number_of(sample, "memory_mib") == (has_spike ? 900 : 100));
        assert_true(number_of(sample, "pace") == 1.5);
        expect_within_a_quarter(number_of(sample, "latency_p50_us"), 10);
        expect_within_a_quarter(number_of(sample, "latency_max_us"), has_spike ? 1e6 : 10);
        last = now;
    }
    assert_true(last == SECONDS);
    json_decref(list);
    time_series_free(&series);
}

/* A note for each second. */
static void run_at(Slowdown *slowdown, double pace, int seconds) {
    while (seconds--)
        slowdown_note(slowdown, slowdown->now + 1, pace);
}

static void a_lasting_slow_down_is_flagged_through_good_moments(void **state) {
    (void)state;
    Slowdown slowdown = {0};
    SlowStretch stretch;
    run_at(&slowdown, 1, 1000);
    run_at(&slowdown, 2, 200);
    assert_false(slowdown_lasting(&slowdown, &stretch));
    for (int i = 0; i < 10; i++) {
        run_at(&slowdown, 1, 2);
        run_at(&slowdown, 2, 18);
    }
    assert_true(slowdown_lasting(&slowdown, &stretch));
    assert_true(stretch.since == 1000 && stretch.until == 1400 && fabs(stretch.pace - 1.95) < 1e-9);
    /* As when the worker is replaced. It counts until the soak has outgrown it. */
    run_at(&slowdown, 1, 500);
    assert_true(slowdown_lasting(&slowdown, &stretch) && stretch.until == 1400);
    run_at(&slowdown, 1, 200);
    assert_false(slowdown_lasting(&slowdown, &stretch));
}

static void bad_moments_are_not(void **state) {
    (void)state;
    Slowdown slowdowns[4] = {0};
    SlowStretch stretch;
    run_at(&slowdowns[0], 5, 59);
    run_at(&slowdowns[1], 1.4, 1000);
    for (int i = 0; i < 100; i++) {
        run_at(&slowdowns[2], 1, 3);
        run_at(&slowdowns[2], 2, 1);
    }
    /* The process was suspended. */
    run_at(&slowdowns[3], 1, 20);
    slowdown_note(&slowdowns[3], 620, 600);
    run_at(&slowdowns[3], 1, 20);
    for (size_t i = 0; i < COUNT_OF(slowdowns); i++)
        EXPECT(!slowdown_lasting(&slowdowns[i], &stretch), "case %zu", i);
}

static void a_short_or_disturbed_soak_has_no_verdict(void **state) {
    (void)state;
    Slowdown slowdown = {0};
    run_at(&slowdown, 1, 59);
    assert_int_equal(slowdown_verdict(&slowdown), PACE_TOO_SHORT);
    slowdown_note_disturbed(&slowdown, 100);
    assert_int_equal(slowdown_verdict(&slowdown), PACE_JUDGED);
    slowdown_note_disturbed(&slowdown, 120);
    assert_int_equal(slowdown_verdict(&slowdown), PACE_DISTURBED);
}

static void other_jobs_crowd_only_a_machine_with_little_idle(void **state) {
    (void)state;
    Ticks before = {7, 1000, 500, 100};
    Contention contention;
    assert_true(cpu_contention_between(before, (Ticks){7, 1200, 500, 200}, &contention));
    assert_true(contention.is_crowded && contention.others == 0.5);
    assert_true(cpu_contention_between(before, (Ticks){7, 1200, 500, 295}, &contention));
    assert_false(contention.is_crowded);
    assert_true(cpu_contention_between(before, (Ticks){7, 1200, 600, 110}, &contention));
    assert_false(contention.is_crowded);
    assert_false(cpu_contention_between(before, (Ticks){8, 1200, 500, 200}, &contention));
    assert_false(cpu_contention_between(before, before, &contention));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(percentiles_are_at_most_a_quarter_too_high),
        cmocka_unit_test(a_long_series_stays_bounded_and_keeps_its_peaks),
        cmocka_unit_test(a_lasting_slow_down_is_flagged_through_good_moments),
        cmocka_unit_test(bad_moments_are_not),
        cmocka_unit_test(a_short_or_disturbed_soak_has_no_verdict),
        cmocka_unit_test(other_jobs_crowd_only_a_machine_with_little_idle),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
