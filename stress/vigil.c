#include "stress/vigil.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/folder.h"
#include "triage/footprint.h"
#include "triage/json.h"
#include "triage/kernel_log.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FIRST_INTERVAL_SECONDS 1.0
#define BEAT_SECONDS 1.0
#define SAVE_SECONDS 30.0
#define MEBIBYTE 1048576.0

/* When there are this many samples, each pair becomes one and the interval doubles. */
enum { MOST_SAMPLES = 512 };

static const struct {
    const char *key;
    double share;
} percentiles[] = {{"latency_p50_us", 0.5}, {"latency_p99_us", 0.99}, {"latency_max_us", 1}};

static const Soaking *soaking_of(const Vigil *vigil) {
    return &vigil->campaign->workers->exchange->soaking;
}

static double seconds_of(const Vigil *vigil) {
    return clock_now() - vigil->campaign->start;
}

static void set_number(json_t *object, const char *key, double value) {
    json_object_set_new(object, key, json_real(value));
}

void vigil_open(Vigil *vigil, Campaign *campaign, const char *heartbeat) {
    *vigil = (Vigil){campaign, string_format("%s/%s", campaign->options->out, heartbeat),
                     json_array(), FIRST_INTERVAL_SECONDS};
    sensors_open(&vigil->sensors, &campaign->survey->description.drivers[API_GL].device);
    campaign->annex = json_object();
}

static size_t count_entries(pid_t process, const char *name) {
    char *path = string_format("/proc/%d/%s", process, name);
    Names names = folder_list(path, "*");
    size_t count = names.count;
    names_free(&names);
    free(path);
    return count;
}

/* The readings of this moment. The caller owns the object. */
static json_t *read_vitals(const Vigil *vigil) {
    const Worker *worker = vigil->campaign->workers;
    json_t *log = kernel_log_to_json(vigil->campaign->start);
    json_t *vitals = json_pack("{sf sI sI}", "seconds", seconds_of(vigil), "programs",
                               (json_int_t)worker->exchange->tally.programs, "handoffs",
                               (json_int_t)worker->exchange->tally.handoffs);
    uint64_t memory = worker->pid ? footprint_of(worker->pid) : 0;
    if (memory && soaking_of(vigil)->heap) {
        set_number(vitals, "memory_mib", (double)memory / MEBIBYTE);
        set_number(vitals, "heap_mib", (double)soaking_of(vigil)->heap / MEBIBYTE);
        set_number(vitals, "descriptors", (double)count_entries(worker->pid, "fd"));
        set_number(vitals, "threads", (double)count_entries(worker->pid, "task"));
    }
    if (!kernel_log_trouble())
        set_number(vitals, "kernel_lines", (double)json_array_size(json_object_get(log, "lines")));
    sensors_add_to(&vigil->sensors, vitals);
    json_decref(log);
    return vitals;
}

static void add_latencies(Vigil *vigil, json_t *sample) {
    uint64_t recent[LATENCY_BUCKETS];
    for (size_t i = 0; i < LATENCY_BUCKETS; i++) {
        recent[i] = soaking_of(vigil)->times.latencies[i] - vigil->latencies[i];
        vigil->latencies[i] += recent[i];
    }
    for (size_t i = 0; i < COUNT_OF(percentiles) && times_percentile(recent, 1) > 0; i++)
        set_number(sample, percentiles[i].key,
                   1e6 * times_percentile(recent, percentiles[i].share));
}

static void add_pace(Vigil *vigil, json_t *sample) {
    uint64_t expected = soaking_of(vigil)->expected_microseconds - vigil->expected;
    uint64_t spent = soaking_of(vigil)->spent_microseconds - vigil->spent;
    if (!expected)
        return;
    vigil->expected += expected;
    vigil->spent += spent;
    set_number(sample, "pace", (double)spent / (double)expected);
    slowdown_note(&vigil->slowdown, seconds_of(vigil), (double)spent / (double)expected);
}

/* The later of each pair stays, with the worse of their latencies. */
static void thin_out(Vigil *vigil) {
    for (size_t i = 0; i + 1 < json_array_size(vigil->samples); i++) {
        json_t *later = json_array_get(vigil->samples, i + 1);
        for (size_t j = 0; j < COUNT_OF(percentiles); j++) {
            json_t *earlier =
                json_object_get(json_array_get(vigil->samples, i), percentiles[j].key);
            if (json_number_value(earlier) >
                json_number_value(json_object_get(later, percentiles[j].key)))
                json_object_set(later, percentiles[j].key, earlier);
        }
        json_array_remove(vigil->samples, i);
    }
    vigil->interval *= 2;
}

static void take_sample(Vigil *vigil) {
    json_t *sample = read_vitals(vigil);
    add_latencies(vigil, sample);
    add_pace(vigil, sample);
    json_array_append_new(vigil->samples, sample);
    if (json_array_size(vigil->samples) == MOST_SAMPLES)
        thin_out(vigil);
    vigil->next_sample = seconds_of(vigil) + vigil->interval;
}

static json_t *describe_slowdown(const Vigil *vigil) {
    double pace = slowdown_lasting(&vigil->slowdown);
    return pace > 0 ? json_pack("{sf sf}", "since", vigil->slowdown.since, "pace", pace)
                    : json_null();
}

static json_t *describe_soak(const Vigil *vigil) {
    const SoakOrder *order = &vigil->campaign->options->soak;
    json_t *programs = json_object();
    for (Workload workload = 0; workload < WORKLOAD_COUNT; workload++)
        if (order->workloads >> workload & 1U)
            json_object_set_new(programs, workload_names[workload],
                                json_integer((json_int_t)soaking_of(vigil)->runs_of[workload]));
    return json_pack("{so sI sI so}", "profiles", programs, "cycles",
                     (json_int_t)soaking_of(vigil)->cycle, "processes",
                     (json_int_t)vigil->campaign->starts, "slowdown", describe_slowdown(vigil));
}

static bool beat(Vigil *vigil, bool has_ended, Problem *problem) {
    const Campaign *campaign = vigil->campaign;
    json_t *value = read_vitals(vigil);
    if (vigil->turns != soaking_of(vigil)->turns_ended)
        vigil->last_turn = seconds_of(vigil);
    vigil->turns = soaking_of(vigil)->turns_ended;
    json_object_set_new(campaign->annex, "soak", describe_soak(vigil));
    // clang-format off
    json_object_update_new(value, json_pack("{si sI si ss ss ss sf sI so}",
        "format", JSON_FORMAT,
        "time", (json_int_t)time(NULL),
        "process", (int)getpid(),
        "campaign", campaign->workspace.name,
        "ending", ending_names[has_ended ? campaign->ending : ENDING_NONE],
        "profile", workload_names[soaking_of(vigil)->place.workload % WORKLOAD_COUNT],
        "seconds_since_turn", seconds_of(vigil) - vigil->last_turn,
        "findings", (json_int_t)ledger_count_new(&campaign->ledger),
        "slowdown", describe_slowdown(vigil)));
    // clang-format on
    char *text = json_take_text(value);
    bool written = file_write_unsynced(vigil->heartbeat, text, problem);
    free(text);
    vigil->next_beat = seconds_of(vigil) + BEAT_SECONDS;
    return written;
}

static bool save_series(Vigil *vigil, Problem *problem) {
    const Campaign *campaign = vigil->campaign;
    json_t *value = json_pack("{si sO}", "format", JSON_FORMAT, "samples", vigil->samples);
    char *text = json_dumps(value, JSON_COMPACT | JSON_REAL_PRECISION(7));
    char *folder = string_format("%s/series", campaign->options->out);
    char *path = string_format("%s/%s.json", folder, campaign->workspace.name);
    bool saved = text ? file_make_folder(folder, problem) && file_write(path, text, problem)
                      : refuse(problem, 0, "%s: out of memory", path);
    free(path);
    free(folder);
    free(text);
    json_decref(value);
    vigil->next_save = seconds_of(vigil) + SAVE_SECONDS;
    return saved;
}

void vigil_keep(Vigil *vigil, bool has_ended) {
    double now = seconds_of(vigil);
    Problem problem;
    sensors_tend(&vigil->sensors);
    if (soaking_of(vigil)->has_no_station)
        campaign_end(vigil->campaign, ENDING_FAILURE);
    if (has_ended || now >= vigil->next_sample)
        take_sample(vigil);
    if (((has_ended || now >= vigil->next_beat) && !beat(vigil, has_ended, &problem)) ||
        ((has_ended || now >= vigil->next_save) && !save_series(vigil, &problem)))
        campaign_break_off(vigil->campaign, &problem);
}

/* The first and the last of a reading. False if it was never read. */
static bool find_ends(const Vigil *vigil, const char *key, double *first, double *last) {
    bool found = false;
    for (size_t i = 0; i < json_array_size(vigil->samples); i++) {
        const json_t *value = json_object_get(json_array_get(vigil->samples, i), key);
        if (!value)
            continue;
        *last = json_number_value(value);
        if (!found)
            *first = *last;
        found = true;
    }
    return found;
}

void vigil_print(const Vigil *vigil, Text *text) {
    static const char *const counters[][2] = {{"ecc_corrected", "corrected"},
                                              {"ecc_uncorrected", "uncorrected"}};
    const Soaking *soaking = soaking_of(vigil);
    uint64_t starts = vigil->campaign->starts;
    double first = 0;
    double last = 0;
    text_format(text, "Soaked for %llu cycles in %llu process%s. Programs:",
                (unsigned long long)soaking->cycle, (unsigned long long)starts,
                starts == 1 ? "" : "es");
    for (Workload workload = 0; workload < WORKLOAD_COUNT; workload++)
        if (vigil->campaign->options->soak.workloads >> workload & 1U)
            text_format(text, " %llu %s", (unsigned long long)soaking->runs_of[workload],
                        workload_names[workload]);
    text_add(text, "\n");
    if (soaking->has_no_station)
        text_add(text, "These profiles have no program for these bridges on this device.\n");
    else if (soaking->cycle < TREND_LEAST_READINGS)
        text_format(text, "That is too few cycles to look for leaks, which takes %d.\n",
                    TREND_LEAST_READINGS);
    if (slowdown_lasting(&vigil->slowdown) > 0)
        text_format(
            text,
            "SLOW-DOWN: since %.0f s, the same work has taken %.1f times as long as at first.\n",
            vigil->slowdown.since, slowdown_lasting(&vigil->slowdown));
    for (size_t i = 0; i < COUNT_OF(counters); i++)
        if (find_ends(vigil, counters[i][0], &first, &last) && last > first)
            text_format(text,
                        "The GPU counted %.0f %s ECC errors meanwhile, so suspect the card.\n",
                        last - first, counters[i][1]);
}

void vigil_close(Vigil *vigil) {
    sensors_close(&vigil->sensors);
    json_decref(vigil->samples);
    json_decref(vigil->campaign->annex);
    vigil->campaign->annex = NULL;
    free(vigil->heartbeat);
}
