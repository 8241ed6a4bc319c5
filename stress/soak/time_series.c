#include "stress/soak/time_series.h"

#include <stdlib.h>

static const struct {
    const char *key;
    double share;
} percentiles[] = {{"latency_p50_us", 0.5}, {"latency_p99_us", 0.99}, {"latency_max_us", 1}};

/* Merged samples keep the maximum of these, so that a short spike is not lost. */
static const char *const peaks[] = {"memory_mib",  "descriptors",       "threads",
                                    "temperature", "device_memory_mib", "other_jobs_percent"};

static SeriesSample merge(const SeriesSample *earlier, const SeriesSample *later) {
    for (size_t i = 0; i < COUNT_OF(peaks); i++) {
        json_t *peak = json_object_get(earlier->readings, peaks[i]);
        if (json_number_value(peak) > json_number_value(json_object_get(later->readings, peaks[i])))
            json_object_set(later->readings, peaks[i], peak);
    }
    json_decref(earlier->readings);
    return *later;
}

void time_series_add(Series *series, const SeriesSample *sample) {
    SeriesSample *items = series->samples.items;
    if (series->added++ % ((uint64_t)1 << series->doublings)) {
        items[series->samples.count - 1] = merge(&items[series->samples.count - 1], sample);
        return;
    }
    if (series->samples.count == SERIES_MOST_SAMPLES) {
        series->samples.count /= 2;
        series->doublings++;
        for (size_t i = 0; i < series->samples.count; i++)
            items[i] = merge(&items[2 * i], &items[2 * i + 1]);
    }
    LIST_ADD(series->samples, *sample);
}

static json_t *describe(const SeriesSample *before, const SeriesSample *sample) {
    json_t *value = json_deep_copy(sample->readings);
    uint64_t latencies[LATENCY_BUCKETS];
    for (size_t i = 0; i < LATENCY_BUCKETS; i++)
        latencies[i] = sample->latencies[i] - before->latencies[i];
    for (size_t i = 0; i < COUNT_OF(percentiles) && times_percentile(latencies, 1) > 0; i++)
        json_object_set_new(value, percentiles[i].key,
                            json_real(1e6 * times_percentile(latencies, percentiles[i].share)));
    if (sample->expected > before->expected)
        json_object_set_new(value, "pace",
                            json_real((double)(sample->spent - before->spent) /
                                      (double)(sample->expected - before->expected)));
    return value;
}

json_t *time_series_to_json(const Series *series) {
    static const SeriesSample start;
    const SeriesSample *items = series->samples.items;
    json_t *list = json_array();
    for (size_t i = 0; i < series->samples.count; i++)
        json_array_append_new(list, describe(i ? &items[i - 1] : &start, &items[i]));
    return list;
}

void time_series_free(Series *series) {
    for (size_t i = 0; i < series->samples.count; i++)
        json_decref(series->samples.items[i].readings);
    free(series->samples.items);
}
