#include "stress/soak/monitor.h"

#include "base/clock.h"
#include "base/dir.h"
#include "base/file.h"
#include "base/status.h"
#include "finding/json.h"
#include "runner/supervisor/footprint.h"
#include "runner/supervisor/kernel_log.h"
#include "stress/soak/cpu_contention.h"
#include "stress/soak/sensors.h"
#include "stress/soak/slowdown.h"
#include "stress/soak/time_series.h"
#include "stress/soak/trend.h"
#include "stress/soak/untested.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define BEAT_SECONDS 1.0
#define TICK_SECONDS 0.05
#define SAVE_SECONDS 30.0

struct Vigil {
    Campaign *campaign;
    char *heartbeat;
    pthread_t thread;
    bool has_thread;
    double next_save;

    /* What the campaign's thread tells the other. */
    _Atomic pid_t worker;
    _Atomic size_t findings;
    _Atomic long kernel_lines; /* or -1 */
    _Atomic bool must_end;

    /* The vigil's thread has these to itself. */
    Sensors sensors;
    Ticks ticks;
    uint64_t turns, spent, expected; /* as at the last beat */
    double last_turn;                /* when that count last rose */

    _Atomic bool failed; /* to write the heartbeat, for this reason: */
    Problem problem;

    pthread_mutex_t lock; /* of the rest, and never held during input or output */
    Series series;
    Slowdown slowdown;
    json_t *health; /* the sensors' totals */
};

static const Soaking *soaking_of(const Vigil *vigil) {
    return &vigil->campaign->workers->exchange->soaking;
}

static double seconds_of(const Vigil *vigil) {
    return clock_now() - vigil->campaign->start;
}

Vigil *vigil_open(Campaign *campaign, const char *heartbeat) {
    Vigil *vigil = memory_uninitialized(sizeof *vigil);
    *vigil = (Vigil){campaign, memory_copy_string(heartbeat), .lock = PTHREAD_MUTEX_INITIALIZER,
                     .health = json_object()};
    sensors_open(&vigil->sensors, &campaign->survey->description.drivers[API_GL].device);
    campaign->annex = json_object();
    campaign->annex_untested = json_array();
    return vigil;
}

static void add_mebibytes(json_t *vitals, const char *key, uint64_t bytes) {
    if (bytes)
        json_object_set_new(vitals, key, json_real((double)bytes / MEBIBYTE));
}

static void add_entries(json_t *vitals, const char *key, pid_t process, const char *name) {
    char *path = string_format("/proc/%d/%s", process, name);
    Names names = folder_list(path, "*");
    if (names.count)
        json_object_set_new(vitals, key, json_integer((json_int_t)names.count));
    names_free(&names);
    free(path);
}

/* The readings of this moment. The caller owns the object. */
static json_t *read_vitals(const Vigil *vigil) {
    const Tally *tally = &vigil->campaign->workers->exchange->tally;
    json_t *vitals = json_pack("{sf sI sI sI}", "seconds", seconds_of(vigil), "programs",
                               (json_int_t)tally->programs, "handoffs", (json_int_t)tally->handoffs,
                               "cycles", (json_int_t)soaking_of(vigil)->cycles_ended);
    pid_t worker = vigil->worker;
    uint64_t memory = worker ? footprint_of(worker) : 0;
    if (memory) {
        add_mebibytes(vitals, "memory_mib", memory);
        add_mebibytes(vitals, "resting_mib", soaking_of(vigil)->resting_memory);
        add_mebibytes(vitals, "heap_mib", soaking_of(vigil)->heap);
        add_entries(vitals, "descriptors", worker, "fd");
        add_entries(vitals, "threads", worker, "task");
    }
    if (vigil->kernel_lines >= 0)
        json_object_set_new(vitals, "kernel_lines", json_integer(vigil->kernel_lines));
    sensors_add_readings(&vigil->sensors, vitals);
    return vitals;
}

/* True if other jobs have crowded the processors since the last beat. */
static bool add_contention(Vigil *vigil, json_t *vitals) {
    Ticks before = vigil->ticks;
    Contention contention;
    vigil->ticks = contention_count_ticks(vigil->worker);
    if (contention_between(before, vigil->ticks, &contention))
        json_object_set_new(vitals, "other_jobs_percent", json_real(100 * contention.others));
    return contention.is_crowded;
}

static void take_sample(Vigil *vigil, json_t *vitals) {
    const Soaking *soaking = soaking_of(vigil);
    bool is_crowded = add_contention(vigil, vitals);
    SeriesSample sample = {json_deep_copy(vitals), .expected = soaking->expected_microseconds,
                           .spent = soaking->spent_microseconds};
    memcpy(sample.latencies, soaking->times.latencies, sizeof sample.latencies);
    pthread_mutex_lock(&vigil->lock);
    series_add(&vigil->series, &sample);
    if (sample.expected > vigil->expected && is_crowded)
        slowdown_note_disturbed(&vigil->slowdown, seconds_of(vigil));
    else if (sample.expected > vigil->expected)
        slowdown_note(&vigil->slowdown, seconds_of(vigil),
                      (double)(sample.spent - vigil->spent) /
                          (double)(sample.expected - vigil->expected));
    sensors_add_totals(&vigil->sensors, vigil->health);
    pthread_mutex_unlock(&vigil->lock);
    vigil->spent = sample.spent;
    vigil->expected = sample.expected;
}

static json_t *describe_slowdown(const Vigil *vigil) {
    SlowStretch slow;
    return slowdown_lasting(&vigil->slowdown, &slow)
               ? json_pack("{sf sf sf}", "since", slow.since, "until", slow.until, "pace",
                           slow.pace)
               : json_null();
}

/* A file is made in the workspace, since a campaign that starts sweeps the folders it shares. */
static bool publish(const Vigil *vigil, const char *name, const char *text, const char *folder,
                    bool durably, Problem *problem) {
    const char *workspace = vigil->campaign->workspace.path;
    char *draft = string_format("%s/%s", workspace, name);
    bool published = (durably ? file_write : file_write_unsynced)(draft, text, problem) &&
                     folder_move(workspace, name, folder, problem);
    free(draft);
    return published;
}

static void beat(Vigil *vigil, Ending ending) {
    const Campaign *campaign = vigil->campaign;
    json_t *value = read_vitals(vigil);
    take_sample(vigil, value);
    if (vigil->turns != soaking_of(vigil)->turns_ended)
        vigil->last_turn = seconds_of(vigil);
    vigil->turns = soaking_of(vigil)->turns_ended;
    // clang-format off
    json_object_update_new(value, json_pack("{si sI si ss ss ss sf sI so}",
        "format", JSON_FORMAT,
        "time", (json_int_t)time(NULL),
        "process", (int)getpid(),
        "campaign", campaign->workspace.name,
        "ending", ending_names[ending],
        "profile", workload_names[soaking_of(vigil)->place.workload % WORKLOAD_COUNT],
        "seconds_since_turn", seconds_of(vigil) - vigil->last_turn,
        "findings", (json_int_t)vigil->findings,
        "slowdown", describe_slowdown(vigil)));
    // clang-format on
    char *text = json_take_text(value);
    Problem problem;
    if (!publish(vigil, vigil->heartbeat, text, campaign->options->out, false, &problem) &&
        !vigil->failed) {
        vigil->problem = problem;
        vigil->failed = true;
    }
    free(text);
}

/* The sensors' command ends with the thread that started it, so the last reading is taken here. */
static void *stay_awake(void *context) {
    Vigil *vigil = context;
    double next_beat = 0;
    do {
        sensors_tend(&vigil->sensors);
        if (clock_now() >= next_beat) {
            next_beat = clock_now() + BEAT_SECONDS;
            beat(vigil, ENDING_NONE);
        }
        clock_sleep(TICK_SECONDS);
    } while (!vigil->must_end);
    sensors_finish(&vigil->sensors);
    return NULL;
}

static void brief_thread(Vigil *vigil) {
    const Campaign *campaign = vigil->campaign;
    json_t *log = kernel_log_to_json(campaign->start);
    vigil->kernel_lines =
        kernel_log_trouble() ? -1 : (long)json_array_size(json_object_get(log, "lines"));
    vigil->worker = campaign->workers->pid;
    vigil->findings = ledger_count_new(&campaign->ledger);
    json_decref(log);
    int error = vigil->has_thread ? 0 : pthread_create(&vigil->thread, NULL, stay_awake, vigil);
    if (error)
        fatal("cannot start a thread: %s", strerror(error));
    vigil->has_thread = true;
}

static json_t *describe_soak(Vigil *vigil) {
    const Soaking *soaking = soaking_of(vigil);
    json_t *programs = json_object();
    for (Workload workload = 0; workload < WORKLOAD_COUNT; workload++)
        if (vigil->campaign->options->soak.workloads >> workload & 1U)
            json_object_set_new(programs, workload_names[workload],
                                json_integer((json_int_t)soaking->runs_of[workload]));
    pthread_mutex_lock(&vigil->lock);
    json_t *value = json_pack(
        "{so sI sI sb so}", "profiles", programs, "cycles", (json_int_t)soaking->cycles_ended,
        "processes", (json_int_t)vigil->campaign->starts, "leaks_judged",
        soaking->repeats >= TREND_LEAST_READINGS, "slowdown", describe_slowdown(vigil));
    PaceVerdict pace = slowdown_verdict(&vigil->slowdown);
    json_object_set_new(value, "pace_judged",
                        pace == PACE_TOO_SHORT ? json_null() : json_boolean(pace == PACE_JUDGED));
    json_array_clear(vigil->campaign->annex_untested);
    soak_list_untested(&vigil->campaign->options->soak, soaking, pace,
                       vigil->campaign->annex_untested);
    json_object_update_new(value, json_deep_copy(vigil->health));
    pthread_mutex_unlock(&vigil->lock);
    return value;
}

static bool save_series(Vigil *vigil, Problem *problem) {
    const Campaign *campaign = vigil->campaign;
    pthread_mutex_lock(&vigil->lock);
    json_t *value =
        json_pack("{si so}", "format", JSON_FORMAT, "samples", series_to_json(&vigil->series));
    pthread_mutex_unlock(&vigil->lock);
    char *text = json_dumps(value, JSON_COMPACT | JSON_REAL_PRECISION(7));
    char *folder = string_format("%s/series", campaign->options->out);
    char *name = string_format("%s.json", campaign->workspace.name);
    bool saved = text ? file_make_folder(folder, problem) &&
                            publish(vigil, name, text, folder, true, problem)
                      : refuse(problem, 0, "%s: out of memory", folder);
    free(name);
    free(folder);
    free(text);
    json_decref(value);
    /* A report of a young soak should have something to plot. */
    vigil->next_save = seconds_of(vigil) + MIN(seconds_of(vigil) + BEAT_SECONDS, SAVE_SECONDS);
    return saved;
}

void vigil_keep(Vigil *vigil, bool has_ended) {
    Campaign *campaign = vigil->campaign;
    Problem problem;
    brief_thread(vigil);
    if (soaking_of(vigil)->has_no_station)
        campaign_end(campaign, ENDING_FAILURE);
    if (has_ended) {
        vigil->must_end = true;
        pthread_join(vigil->thread, NULL);
        beat(vigil, campaign->ending);
    }
    json_object_set_new(campaign->annex, "soak", describe_soak(vigil));
    if (vigil->failed)
        campaign_break_off(campaign, &vigil->problem);
    if ((has_ended || seconds_of(vigil) >= vigil->next_save) && !save_series(vigil, &problem))
        campaign_break_off(campaign, &problem);
}

static void print_cycles(const Vigil *vigil, Text *text) {
    const Soaking *soaking = soaking_of(vigil);
    uint64_t starts = vigil->campaign->starts;
    const char *separator = "";
    text_format(text, "Soaked for %llu cycle%s in %llu process%s. Programs:",
                (unsigned long long)soaking->cycles_ended, plural(soaking->cycles_ended),
                (unsigned long long)starts, starts == 1 ? "" : "es");
    for (Workload workload = 0; workload < WORKLOAD_COUNT; workload++) {
        if (vigil->campaign->options->soak.workloads >> workload & 1U) {
            text_format(text, "%s %llu %s", separator,
                        (unsigned long long)soaking->runs_of[workload], workload_names[workload]);
            separator = ",";
        }
    }
    text_add(text, ".\n");
    if (soaking->repeats < TREND_LEAST_READINGS)
        text_format(
            text,
            "It could not look for slow leaks: that takes %d cycles of repeated work in one "
            "process, and it had %llu.\n",
            TREND_LEAST_READINGS, (unsigned long long)soaking->repeats);
}

void vigil_print(const Vigil *vigil, Text *text) {
    const Gauge *gauges = vigil->sensors.gauges;
    SlowStretch slow;
    if (soaking_of(vigil)->has_no_station) {
        text_add(text, "These profiles have no program for these bridges on this device.\n");
        return;
    }
    print_cycles(vigil, text);
    if (slowdown_lasting(&vigil->slowdown, &slow))
        text_format(text,
                    "SLOW-DOWN: from %.0f s to %.0f s, the same work took %.1f times as long as at "
                    "first.\n",
                    slow.since, slow.until, slow.pace);
    if (gauges[SENSOR_TEMPERATURE].was_read)
        text_format(text, "The GPU's highest temperature was %.0f C.\n",
                    gauges[SENSOR_TEMPERATURE].highest);
    for (Sensor sensor = SENSOR_ECC_CORRECTED; sensor <= SENSOR_ECC_UNCORRECTED; sensor++)
        if (gauges[sensor].gained > 0)
            text_format(
                text, "The GPU counted %.0f %s ECC error%s meanwhile, so suspect the card.\n",
                gauges[sensor].gained, sensor == SENSOR_ECC_CORRECTED ? "corrected" : "uncorrected",
                gauges[sensor].gained == 1 ? "" : "s");
}

void vigil_close(Vigil *vigil) {
    sensors_close(&vigil->sensors);
    series_free(&vigil->series);
    json_decref(vigil->health);
    json_decref(vigil->campaign->annex);
    json_decref(vigil->campaign->annex_untested);
    vigil->campaign->annex = vigil->campaign->annex_untested = NULL;
    free(vigil->heartbeat);
    free(vigil);
}
