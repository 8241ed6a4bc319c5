/* fencepost bench */
#include "stress/bench/bench.h"
#include "base/interrupt.h"
#include "cli/common/options.h"
#include "finding/json.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_SECONDS 8.0
#define NAME_COLUMNS "%-17s %-11s %-9s"

enum { PRINTED_SPOTS = 6, SAVED_SPOTS = 32 };

static const char *const phase_names[PHASE_COUNT] = {
    "between runs", "start-up", "set-up", "steps", "drain", "comparing", "tear-down"};

typedef struct {
    json_t *metrics; /* or NULL, to print each */
    size_t measured;
} MetricSink;

static const char *bridge_name_of(const Metric *metric) {
    return !metric->bridges                          ? ""
           : __builtin_popcount(metric->bridges) > 1 ? "all"
                                                     : bridges[__builtin_ctz(metric->bridges)].name;
}

static double share_of(const Pace *pace, size_t spot) {
    return (double)pace->spots[spot].samples / (double)pace->samples;
}

static void print_metric(const Metric *metric) {
    bool is_excess = metric->goal == GOAL_MOST_EXCESS;
    printf(NAME_COLUMNS, metric->name, bridge_name_of(metric), metric_status(metric));
    if (metric->reason)
        fputs(metric->reason, stdout);
    else
        printf("%.1f %s", metric->value, metric->unit);
    if (!metric->reason && metric->baseline > 0)
        printf(is_excess ? " against %.1f: %.1f more" : " against %.1f: %.2fx", metric->baseline,
               metric_result(metric));
    if (!metric->reason && metric->goal != GOAL_NONE)
        printf(", for a target of %s %g", metric->goal == GOAL_LEAST_RATIO ? "at least" : "at most",
               metric->target);
    putchar('\n');
    const Pace *pace = strcmp(metric_status(metric), "missed") == 0 ? metric->pace : NULL;
    for (size_t i = 0; pace && i < MIN(pace->spot_count, PRINTED_SPOTS); i++)
        printf("    %4.1f%%  %s: %s\n", 100 * share_of(pace, i), phase_names[pace->spots[i].phase],
               *pace->spots[i].call ? pace->spots[i].call : "Fencepost");
    fflush(stdout);
}

static json_t *describe_profile(const Pace *pace) {
    json_t *spots = json_array();
    for (size_t i = 0; pace && i < MIN(pace->spot_count, SAVED_SPOTS); i++)
        json_array_append_new(
            spots, json_pack("{ss so sf}", "phase", phase_names[pace->spots[i].phase], "call",
                             json_from_foreign(pace->spots[i].call), "share", share_of(pace, i)));
    return spots;
}

static json_t *describe_metric(const Metric *metric) {
    json_t *value = json_pack("{ss ss ss}", "name", metric->name, "bridge", bridge_name_of(metric),
                              "status", metric_status(metric));
    if (metric->reason) {
        json_object_set_new(value, "reason", json_from_foreign(metric->reason));
        return value;
    }
    json_object_update_new(value,
                           json_pack("{sf ss so}", "value", metric->value, "unit", metric->unit,
                                     "profile", describe_profile(metric->pace)));
    if (metric->baseline > 0)
        json_object_update_new(value, json_pack("{sf sf}", "baseline", metric->baseline, "result",
                                                metric_result(metric)));
    if (metric->goal != GOAL_NONE)
        json_object_set_new(value, metric->goal == GOAL_LEAST_RATIO ? "at_least" : "at_most",
                            json_real(metric->target));
    return value;
}

static void take_metric(void *context, const Metric *metric) {
    MetricSink *sink = context;
    sink->measured += !metric->reason;
    if (sink->metrics)
        json_array_append_new(sink->metrics, describe_metric(metric));
    else
        print_metric(metric);
}

static bool read_measures(const char *list, unsigned *chosen, Error *error) {
    *chosen = list ? 0 : ~0U;
    char *copy = list ? memory_copy_string(list) : NULL;
    bool read = true;
    for (char *rest = copy, *word; read && (word = strsep(&rest, ","));) {
        Measure measure = 0;
        read = options_read_word(word, measure_names, MEASURE_COUNT, &measure, error);
        *chosen |= 1U << measure;
    }
    free(copy);
    return read;
}

static Status take_measures(const Options *options, BenchSession *session, unsigned chosen) {
    const Description *description = &session->discovery->description;
    MetricSink sink = {options->given & FLAG(JSON) ? json_array() : NULL};
    for (Api api = FIRST_DRIVER_API; api < API_COUNT && !sink.metrics; api++)
        if (description->capabilities.apis[api].usable)
            printf("%s: %s, version %s\n", apis[api].prefix, description->drivers[api].device.name,
                   description->drivers[api].device.version);
    for (Measure measure = 0; measure < MEASURE_COUNT && !interrupt_came(); measure++)
        if (chosen >> measure & 1U)
            bench_take(session, measure, options_bridges(options), take_metric, &sink);
    bool is_cut_short = session->is_cut_short || interrupt_came();
    if (sink.metrics)
        json_print(json_pack("{si sf sI sb so so}", "format", JSON_FORMAT, "seconds",
                             session->seconds, "seed", (json_int_t)session->seed, "cut_short",
                             is_cut_short, "drivers", json_from_drivers(description), "figures",
                             sink.metrics));
    if (is_cut_short)
        return complain(session->status ? session->status : STATUS_CUT_SHORT,
                        "%s before everything was measured",
                        interrupt_came() ? "interrupted" : "a measurement ended");
    if (session->status)
        return session->status;
    return sink.measured
               ? STATUS_CLEAN
               : complain(STATUS_CANNOT_RUN, "nothing that was asked for has been measured");
}

static Status bench(const Options *options) {
    KnownList known = {0};
    Error error;
    unsigned chosen = 0;
    Status status = STATUS_BAD_INPUT;
    if (!read_measures(options->measures, &chosen, &error))
        return complain(status, "--measure: %s", error.message);
    if (known_load(options->known.items, options->known.count, &known)) {
        interrupt_watch();
        Discovery *discovery =
            discovery_take(&options->device_options, options_bridges(options), 0, &error);
        discovery_tell_failures(discovery);
        BenchSession session = {
            discovery,        &known,
            options->out,     options->seconds > 0 ? options->seconds : DEFAULT_SECONDS,
            options->timeout, options->given & FLAG(SEED) ? options->seed : 1};
        status = discovery ? take_measures(options, &session, chosen)
                           : complain(status, "%s", error.message);
        free(discovery);
    }
    known_free(&known);
    return status;
}

const Command bench_command = {
    .name = "bench",
    .summary = "Measure Fencepost's speed and size, each against a baseline.\n"
               "--time (default: 8s) is for each run, and the default seed is 1. A "
               "missed target is no failure.",
    .examples = "  fencepost bench --measure soak,frames --json\n",
    .flags = FLAG(TIME) | FLAG(BRIDGE) | FLAG(SEED) | FLAG(KNOWN) | FLAG(OUT) | FLAG(MEASURE) |
             FLAG(TIMEOUT) | FLAG(JSON) | DEVICE_FLAGS,
    .run = bench,
};
