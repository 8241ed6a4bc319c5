#include "campaign/stats.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "campaign/campaign.h"
#include "finding/json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define FIRST_INTERVAL_SECONDS 0.25
#define LONGEST_UNSAVED_SECONDS 120.0

static uint32_t count_workers(const Campaign *campaign) {
    return campaign->workers ? campaign->options->jobs : 0;
}

/* The caller frees the table. */
static Combinations *merge_combinations(const Campaign *campaign, uint64_t *different) {
    Combinations *merged = memory_zeroed(1, sizeof *merged);
    *different = 0;
    for (uint32_t i = 0; i < count_workers(campaign); i++) {
        for (size_t slot = 0; slot < COMBINATION_SLOTS; slot++) {
            Combination combination;
            uint64_t count = combinations_at(&campaign->workers[i].ipc->campaign.combinations, slot,
                                             &combination);
            if (!count)
                continue;
            *different += !combinations_count(merged, combination);
            combinations_add(merged, combination, count);
        }
    }
    return merged;
}

static Sample measure(const Campaign *campaign) {
    Totals totals = campaign_totals(campaign);
    Sample sample = {totals.seconds, totals.programs, totals.steps, totals.handoffs,
                     totals.features};
    free(merge_combinations(campaign, &sample.combinations));
    return sample;
}

bool history_is_due(const History *history, double seconds) {
    double last = history->count ? history->samples[history->count - 1].seconds : 0;
    return seconds >= last + ldexp(FIRST_INTERVAL_SECONDS, (int)history->thinnings);
}

void history_add(History *history, Sample sample) {
    history->samples[history->count++] = sample;
    if (history->count < MAX_SAMPLES)
        return;
    history->count /= 2;
    history->thinnings++;
    for (size_t i = 0; i < history->count; i++)
        history->samples[i] = history->samples[2 * i + 1];
}

void history_sample(History *history, const Campaign *campaign) {
    if (history_is_due(history, clock_now() - campaign->start))
        history_add(history, measure(campaign));
}

static json_t *list_samples(const History *history, Sample now) {
    json_t *list = json_array();
    for (size_t i = 0; i <= history->count; i++) {
        Sample sample = i < history->count ? history->samples[i] : now;
        json_array_append_new(list, json_pack("{sf sI sI sI sI sI}", "seconds", sample.seconds,
                                              "programs", (json_int_t)sample.programs, "steps",
                                              (json_int_t)sample.steps, "handoffs",
                                              (json_int_t)sample.handoffs, "features",
                                              (json_int_t)sample.features, "combinations",
                                              (json_int_t)sample.combinations));
    }
    return list;
}

static json_t *list_names(uint64_t set, const char *const *names, size_t count) {
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        if (set >> i & 1U)
            json_array_append_new(list, json_string(names[i]));
    return list;
}

static json_t *describe_bridge(const Capabilities *capabilities, Bridge bridge) {
    AbilitySet abilities = capabilities->abilities | ABLE(NONE);
    unsigned profiles = 0;
    unsigned platforms = 0;
    for (Platform platform = 0; platform < PLATFORM_COUNT; platform++) {
        for (Profile profile = 0; profile < PROFILE_COUNT; profile++) {
            const GlConfig *gl_config = &capabilities->gl_configs[platform][profile];
            if (!bridge_set_has(gl_config->bridges, bridge))
                continue;
            abilities |= gl_config->abilities;
            profiles |= 1U << profile;
            platforms |= 1U << platform;
        }
    }
    return json_pack("{ss so so so}", "name", bridges[bridge].name, "profiles",
                     list_names(profiles, profile_names, PROFILE_COUNT), "platforms",
                     list_names(platforms, platform_names, PLATFORM_COUNT), "lacks",
                     list_names(~abilities, ability_phrases, ABILITY_COUNT));
}

static json_t *list_bridges(const Capabilities *capabilities) {
    json_t *list = json_array();
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++)
        if (bridge_set_has(capabilities->bridges, bridge))
            json_array_append_new(list, describe_bridge(capabilities, bridge));
    return list;
}

static json_t *count_calls(const Campaign *campaign) {
    json_t *calls = json_object();
    for (uint32_t i = 0; i < count_workers(campaign); i++) {
        const CallCounts *counts = &campaign->workers[i].ipc->campaign.calls;
        for (size_t call = 0; call < MAX_CALLS && counts->names[call][0]; call++) {
            /* A dying driver may have written anything there. */
            char name[CALL_NAME_SIZE] = "";
            memcpy(name, counts->names[call], sizeof name - 1);
            uint64_t count =
                json_integer_value(json_object_get(calls, name)) + call_counts_total(counts, call);
            json_object_set_new(calls, name, json_integer((json_int_t)count));
        }
    }
    return calls;
}

static json_t *member(json_t *object, const char *key) {
    if (!json_object_get(object, key))
        json_object_set_new(object, key, json_object());
    return json_object_get(object, key);
}

static json_t *count_combinations(const Campaign *campaign) {
    uint64_t different;
    Combinations *merged = merge_combinations(campaign, &different);
    json_t *routes = json_object();
    for (size_t slot = 0; slot < COMBINATION_SLOTS; slot++) {
        Combination c;
        uint64_t count = combinations_at(merged, slot, &c);
        if (!count)
            continue;
        json_t *by_producer =
            member(member(routes, route_name(c.route)), combination_part_name(c.sync).text);
        json_object_set_new(member(by_producer, combination_part_name(c.producer).text),
                            combination_part_name(c.consumer).text,
                            json_integer((json_int_t)count));
    }
    free(merged);
    return routes;
}

/* The file can reach a megabyte, which is too much to write every few seconds all night. */
static bool can_wait(const History *history, const Campaign *campaign, double seconds) {
    bool running = false;
    for (uint32_t i = 0; i < count_workers(campaign); i++)
        running |= campaign->workers[i].pid != 0;
    return running && campaign->stopped == 0 &&
           seconds - history->saved < MIN(seconds / 10, LONGEST_UNSAVED_SECONDS);
}

bool history_save(History *history, const Campaign *campaign, Error *error) {
    Sample now = measure(campaign);
    if (can_wait(history, campaign, now.seconds))
        return true;
    history->saved = now.seconds;
    if (history->started == 0)
        history->started = clock_read(CLOCK_REALTIME) - now.seconds;
    // clang-format off
    json_t *value = json_pack("{si sf so so so so}",
        "format", JSON_FORMAT,
        "started", history->started,
        "samples", list_samples(history, now),
        "bridges", list_bridges(&campaign->discovery->description.capabilities),
        "calls", count_calls(campaign),
        "combinations", count_combinations(campaign));
    // clang-format on
    char *text = json_dumps(value, JSON_COMPACT | JSON_REAL_PRECISION(13));
    char *folder = string_format("%s/history", campaign->options->out);
    char *path = string_format("%s/%s.json", folder, campaign->workspace.name);
    bool saved = text ? file_make_folder(folder, error) && file_write(path, text, error)
                      : error_set(error, 0, "%s: out of memory", path);
    free(path);
    free(folder);
    free(text);
    json_decref(value);
    return saved;
}
