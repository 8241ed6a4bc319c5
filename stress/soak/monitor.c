#include "stress/soak/monitor.h"

#include "base/clock.h"
#include "base/dir.h"
#include "base/file.h"
#include "base/status.h"
#include "finding/json.h"
#include "program/print.h"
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

struct SoakMonitor {
    Campaign *campaign;
    const char *heartbeat;
    pthread_t thread;
    bool has_thread;
    double next_save;

    /* What the campaign's thread tells the other. */
    _Atomic pid_t worker;
    _Atomic size_t findings;
    _Atomic long kernel_lines; /* or -1 */
    _Atomic bool must_end;

    /* The monitor's thread has these to itself. */
    Sensors sensors;
    Ticks ticks;
    uint64_t turns, spent, expected; /* as at the last beat */
    double last_turn;                /* when that count last rose */

    _Atomic bool failed; /* to write the heartbeat, for this reason: */
    Error error;

    pthread_mutex_t lock; /* of the rest, and never held during input or output */
    Series series;
    Slowdown slowdown;
    json_t *health; /* the sensors' totals */
};

static const SoakTask *task_of(const SoakMonitor *monitor) {
    return &monitor->campaign->workers->ipc->soak;
}

static double seconds_of(const SoakMonitor *monitor) {
    return clock_now() - monitor->campaign->start;
}

static bool hand_over_programs(const SoakSetup *setup, const Campaign *campaign, Error *error) {
    char *folder = string_format("%s/" SOAK_GIVEN, campaign->workspace.path);
    bool written = !setup->count || file_make_folder(folder, error);
    for (size_t i = 0; written && i < setup->count; i++) {
        char *path = string_format("%s/%03zu.fp", folder, i);
        Text text = {0};
        print_program(&setup->inputs[i].program, &text);
        written = file_write_unsynced(path, text.bytes, error);
        text_free(&text);
        free(path);
    }
    free(folder);
    return written;
}

SoakMonitor *monitor_open(Campaign *campaign, const SoakSetup *setup, Error *error) {
    if (!hand_over_programs(setup, campaign, error))
        return NULL;
    SoakMonitor *monitor = memory_uninitialized(sizeof *monitor);
    *monitor = (SoakMonitor){campaign, setup->heartbeat, .lock = PTHREAD_MUTEX_INITIALIZER,
                             .health = json_object()};
    sensors_open(&monitor->sensors, &campaign->discovery->description.drivers[API_GL].device);
    campaign->extra_json = json_object();
    campaign->add_untested = json_array();
    return monitor;
}

static void add_mebibytes(json_t *readings, const char *key, uint64_t bytes) {
    if (bytes)
        json_object_set_new(readings, key, json_real((double)bytes / MEBIBYTE));
}

static void add_entries(json_t *readings, const char *key, pid_t process, const char *name) {
    char *path = string_format("/proc/%d/%s", process, name);
    Names names = dir_list(path, "*");
    if (names.count)
        json_object_set_new(readings, key, json_integer((json_int_t)names.count));
    names_free(&names);
    free(path);
}

static json_t *describe_profiles(const SoakTask *soak) {
    json_t *profiles = json_object();
    for (Workload workload = 0; workload < WORKLOAD_COUNT; workload++)
        if (soak->totals_of[workload].microseconds)
            json_object_set_new(
                profiles, workload_names[workload],
                json_pack("{sf sI sI}", "seconds",
                          (double)soak->totals_of[workload].microseconds / 1e6, "programs",
                          (json_int_t)soak->totals_of[workload].programs, "handoffs",
                          (json_int_t)soak->totals_of[workload].handoffs));
    return profiles;
}

/* The readings of this moment. The caller owns the object. */
static json_t *take_readings(const SoakMonitor *monitor) {
    const Counters *counters = &monitor->campaign->workers->ipc->counters;
    json_t *readings =
        json_pack("{sf sI sI sI}", "seconds", seconds_of(monitor), "programs",
                  (json_int_t)counters->programs, "handoffs", (json_int_t)counters->handoffs,
                  "cycles", (json_int_t)task_of(monitor)->cycles_ended);
    json_object_set_new(readings, "profiles", describe_profiles(task_of(monitor)));
    pid_t worker = monitor->worker;
    uint64_t memory = worker ? footprint_of(worker) : 0;
    if (memory) {
        add_mebibytes(readings, "memory_mib", memory);
        add_mebibytes(readings, "resting_mib", task_of(monitor)->resting_memory);
        add_mebibytes(readings, "heap_mib", task_of(monitor)->heap);
        add_entries(readings, "descriptors", worker, "fd");
        add_entries(readings, "threads", worker, "task");
    }
    if (monitor->kernel_lines >= 0)
        json_object_set_new(readings, "kernel_lines", json_integer(monitor->kernel_lines));
    sensors_add_readings(&monitor->sensors, readings);
    return readings;
}

/* True if other jobs have crowded the processors since the last beat. */
static bool add_contention(SoakMonitor *monitor, json_t *readings) {
    Ticks before = monitor->ticks;
    Contention contention;
    monitor->ticks = cpu_contention_count_ticks(monitor->worker);
    if (cpu_contention_between(before, monitor->ticks, &contention))
        json_object_set_new(readings, "other_jobs_percent", json_real(100 * contention.others));
    return contention.is_crowded;
}

static void take_sample(SoakMonitor *monitor, json_t *readings) {
    const SoakTask *soak = task_of(monitor);
    bool is_crowded = add_contention(monitor, readings);
    SeriesSample sample = {json_deep_copy(readings), .expected = soak->expected_microseconds,
                           .spent = soak->spent_microseconds};
    memcpy(sample.latencies, soak->times.latencies, sizeof sample.latencies);
    pthread_mutex_lock(&monitor->lock);
    time_series_add(&monitor->series, &sample);
    if (sample.expected > monitor->expected && is_crowded)
        slowdown_note_disturbed(&monitor->slowdown, seconds_of(monitor));
    else if (sample.expected > monitor->expected)
        slowdown_note(&monitor->slowdown, seconds_of(monitor),
                      (double)(sample.spent - monitor->spent) /
                          (double)(sample.expected - monitor->expected));
    sensors_add_totals(&monitor->sensors, monitor->health);
    pthread_mutex_unlock(&monitor->lock);
    monitor->spent = sample.spent;
    monitor->expected = sample.expected;
}

static json_t *describe_slowdown(const SoakMonitor *monitor) {
    SlowStretch slow;
    return slowdown_lasting(&monitor->slowdown, &slow)
               ? json_pack("{sf sf sf}", "since", slow.since, "until", slow.until, "pace",
                           slow.pace)
               : json_null();
}

/* A file is made in the workspace, since a campaign that starts sweeps the folders it shares. */
static bool publish(const SoakMonitor *monitor, const char *name, const char *text,
                    const char *folder, bool durably, Error *error) {
    const char *workspace = monitor->campaign->workspace.path;
    char *draft = string_format("%s/%s", workspace, name);
    bool published = (durably ? file_write : file_write_unsynced)(draft, text, error) &&
                     dir_move(workspace, name, folder, error);
    free(draft);
    return published;
}

static void beat(SoakMonitor *monitor, Ending ending) {
    const Campaign *campaign = monitor->campaign;
    json_t *value = take_readings(monitor);
    take_sample(monitor, value);
    if (monitor->turns != task_of(monitor)->turns_ended)
        monitor->last_turn = seconds_of(monitor);
    monitor->turns = task_of(monitor)->turns_ended;
    // clang-format off
    json_object_update_new(value, json_pack("{si sI si ss ss ss sf sI so}",
        "format", JSON_FORMAT,
        "time", (json_int_t)time(NULL),
        "process", (int)getpid(),
        "campaign", campaign->workspace.name,
        "ending", ending_names[ending],
        "profile", workload_names[task_of(monitor)->place.workload % WORKLOAD_COUNT],
        "seconds_since_turn", seconds_of(monitor) - monitor->last_turn,
        "findings", (json_int_t)monitor->findings,
        "slowdown", describe_slowdown(monitor)));
    // clang-format on
    char *text = json_take_text(value);
    Error error;
    if (!publish(monitor, monitor->heartbeat, text, campaign->options->out, false, &error) &&
        !monitor->failed) {
        monitor->error = error;
        monitor->failed = true;
    }
    free(text);
}

/* The sensors' command ends with the thread that started it, so the last reading is taken here. */
static void *sample_until_ended(void *context) {
    SoakMonitor *monitor = context;
    double next_beat = 0;
    do {
        sensors_poll(&monitor->sensors);
        if (clock_now() >= next_beat) {
            next_beat = clock_now() + BEAT_SECONDS;
            beat(monitor, ENDING_NONE);
        }
        clock_sleep(TICK_SECONDS);
    } while (!monitor->must_end);
    sensors_finish(&monitor->sensors);
    return NULL;
}

static void update_thread(SoakMonitor *monitor) {
    const Campaign *campaign = monitor->campaign;
    json_t *log = kernel_log_to_json(campaign->start);
    monitor->kernel_lines =
        kernel_log_trouble() ? -1 : (long)json_array_size(json_object_get(log, "lines"));
    monitor->worker = campaign->workers->pid;
    monitor->findings = findings_db_count_new(&campaign->findings_db);
    json_decref(log);
    int error = monitor->has_thread
                    ? 0
                    : pthread_create(&monitor->thread, NULL, sample_until_ended, monitor);
    if (error)
        fatal("cannot start a thread: %s", strerror(error));
    monitor->has_thread = true;
}

static json_t *describe_soak(SoakMonitor *monitor) {
    const SoakTask *soak = task_of(monitor);
    json_t *programs = json_object();
    for (Workload workload = 0; workload < WORKLOAD_COUNT; workload++)
        if (monitor->campaign->options->soak.workloads >> workload & 1U)
            json_object_set_new(programs, workload_names[workload],
                                json_integer((json_int_t)soak->runs_of[workload]));
    pthread_mutex_lock(&monitor->lock);
    json_t *value = json_pack(
        "{so sI sI sb so}", "profiles", programs, "cycles", (json_int_t)soak->cycles_ended,
        "processes", (json_int_t)monitor->campaign->starts, "leaks_judged",
        soak->repeats >= TREND_LEAST_READINGS, "slowdown", describe_slowdown(monitor));
    PaceVerdict pace = slowdown_verdict(&monitor->slowdown);
    json_object_set_new(value, "pace_judged",
                        pace == PACE_TOO_SHORT ? json_null() : json_boolean(pace == PACE_JUDGED));
    json_array_clear(monitor->campaign->add_untested);
    soak_list_untested(soak, pace, monitor->campaign->add_untested);
    json_object_update_new(value, json_deep_copy(monitor->health));
    pthread_mutex_unlock(&monitor->lock);
    return value;
}

static bool save_series(SoakMonitor *monitor, Error *error) {
    const Campaign *campaign = monitor->campaign;
    pthread_mutex_lock(&monitor->lock);
    json_t *value = json_pack("{si so}", "format", JSON_FORMAT, "samples",
                              time_series_to_json(&monitor->series));
    pthread_mutex_unlock(&monitor->lock);
    char *text = json_dumps(value, JSON_COMPACT | JSON_REAL_PRECISION(7));
    char *folder = string_format("%s/series", campaign->options->out);
    char *name = string_format("%s.json", campaign->workspace.name);
    bool saved =
        text ? file_make_folder(folder, error) && publish(monitor, name, text, folder, true, error)
             : error_set(error, 0, "%s: out of memory", folder);
    free(name);
    free(folder);
    free(text);
    json_decref(value);
    /* A report of a young soak should have something to plot. */
    monitor->next_save =
        seconds_of(monitor) + MIN(seconds_of(monitor) + BEAT_SECONDS, SAVE_SECONDS);
    return saved;
}

void monitor_update(SoakMonitor *monitor, bool has_ended) {
    Campaign *campaign = monitor->campaign;
    Error error;
    update_thread(monitor);
    if (task_of(monitor)->has_no_workload)
        campaign_end(campaign, ENDING_FAILURE);
    if (has_ended) {
        monitor->must_end = true;
        pthread_join(monitor->thread, NULL);
        beat(monitor, campaign->ending);
    }
    json_object_set_new(campaign->extra_json, "soak", describe_soak(monitor));
    if (monitor->failed)
        campaign_break_off(campaign, &monitor->error);
    if ((has_ended || seconds_of(monitor) >= monitor->next_save) && !save_series(monitor, &error))
        campaign_break_off(campaign, &error);
}

static void print_cycles(const SoakMonitor *monitor, Text *text) {
    const SoakTask *soak = task_of(monitor);
    uint64_t starts = monitor->campaign->starts;
    const char *separator = "";
    text_format(text, "Soaked for %llu cycle%s in %llu process%s. Programs:",
                (unsigned long long)soak->cycles_ended, plural(soak->cycles_ended),
                (unsigned long long)starts, starts == 1 ? "" : "es");
    for (Workload workload = 0; workload < WORKLOAD_COUNT; workload++) {
        if (monitor->campaign->options->soak.workloads >> workload & 1U) {
            text_format(text, "%s %llu %s", separator, (unsigned long long)soak->runs_of[workload],
                        workload_names[workload]);
            separator = ",";
        }
    }
    text_add(text, ".\n");
    if (soak->repeats < TREND_LEAST_READINGS)
        text_format(
            text,
            "It could not look for slow leaks: that takes %d cycles of repeated work in one "
            "process, and it had %llu.\n",
            TREND_LEAST_READINGS, (unsigned long long)soak->repeats);
}

void monitor_print(const SoakMonitor *monitor, Text *text) {
    const Gauge *gauges = monitor->sensors.gauges;
    SlowStretch slow;
    if (task_of(monitor)->has_no_workload) {
        text_add(text, "These profiles have no program for these bridges on this device.\n");
        return;
    }
    print_cycles(monitor, text);
    if (slowdown_lasting(&monitor->slowdown, &slow))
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

void monitor_close(SoakMonitor *monitor) {
    sensors_close(&monitor->sensors);
    time_series_free(&monitor->series);
    json_decref(monitor->health);
    json_decref(monitor->campaign->extra_json);
    json_decref(monitor->campaign->add_untested);
    monitor->campaign->extra_json = monitor->campaign->add_untested = NULL;
    free(monitor);
}
