#include "triage/report/page/soaks_html.h"

#include "triage/report/markup.h"
#include "triage/report/page/plot.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_LINES = 3 };

typedef enum { LEVEL, RATE, LOGARITHM } ChartKind;

typedef struct {
    const char *key, *title;
    ChartKind kind;
    double least_height;
    const char *fields[MOST_LINES], *labels[MOST_LINES];
} Chart;

// clang-format off
static const Chart charts[] = {
    {"soak-handoffs", "Hand-offs per second", RATE, 5, {"handoffs"}},
    {"soak-latency", "The host's time in a step, in microseconds", LOGARITHM, 10,
     {"latency_p50_us", "latency_p99_us", "latency_max_us"},
     {"median", "99th percentile", "longest"}},
    {"soak-pace", "Time for the same work, over that at first", LEVEL, 2, {"pace"}},
    {"soak-others", "Other jobs' share of the processors, in %", LEVEL, 100, {"other_jobs_percent"}},
    {"soak-memory", "Memory, in MiB", LEVEL, 5, {"memory_mib", "resting_mib", "heap_mib"},
     {"at work", "between cycles", "heap between cycles"}},
    {"soak-descriptors", "Open descriptors", LEVEL, 5, {"descriptors"}},
    {"soak-threads", "Threads", LEVEL, 5, {"threads"}},
    {"soak-device-memory", "The GPU's memory in use, in MiB", LEVEL, 5, {"device_memory_mib"}},
    {"soak-temperature", "The GPU's temperature, in \u00b0C", LEVEL, 5, {"temperature"}},
    {"soak-ecc", "The GPU's ECC counters", LEVEL, 5, {"ecc_corrected", "ecc_uncorrected"},
     {"corrected", "uncorrected"}},
    {"soak-kernel", "Kernel log lines about GPU faults and resets", LEVEL, 5, {"kernel_lines"}},
};
// clang-format on

static const json_t *soak_of(const json_t *campaign) {
    return json_object_get(campaign, "soak");
}

size_t soaks_html_count(const CampaignDir *folder) {
    size_t count = 0;
    FOR_EACH_ITEM (campaign, folder->campaigns)
        count += soak_of(campaign) != NULL;
    return count;
}

static void draw_slowdown(Text *page, const json_t *slowdown) {
    markup(page, "from %s to %s, the same work took %.1f times as long as at first",
           figure_duration(field_number(slowdown, "since")).text,
           figure_duration(field_number(slowdown, "until")).text, field_number(slowdown, "pace"));
}

static void draw_ecc(Text *page, const json_t *soak) {
    static const char *const kinds[][2] = {{"ecc_corrected", "corrected"},
                                           {"ecc_uncorrected", "uncorrected"}};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        markup(page, "%s", i ? ", " : "");
        if (json_object_get(soak, kinds[i][0]))
            markup(page, "%s %s", figure_count(field_count(soak, kinds[i][0])).text, kinds[i][1]);
        else
            markup(page, "%s not read", kinds[i][1]);
    }
}

void soaks_html_draw_warnings(Text *page, const CampaignDir *folder) {
    FOR_EACH_ITEM (campaign, folder->campaigns) {
        const json_t *soak = soak_of(campaign);
        if (json_is_object(json_object_get(soak, "slowdown"))) {
            markup(page,
                   "<p class=\"gaps\">The soak %s slowed down: ", field_text(campaign, "name"));
            draw_slowdown(page, json_object_get(soak, "slowdown"));
            markup(page, ".</p>\n");
        }
        if (field_count(soak, "ecc_corrected") || field_count(soak, "ecc_uncorrected")) {
            markup(page, "<p class=\"gaps\">ECC errors during the soak %s: ",
                   field_text(campaign, "name"));
            draw_ecc(page, soak);
            markup(page, ". Suspect the card.</p>\n");
        }
    }
}

/* For a soak that flagged no slow-down. */
static const char *pace_in_words(const json_t *judged) {
    if (json_is_boolean(judged))
        return json_is_true(judged) ? "None flagged" : "Not judged: other jobs disturbed the soak";
    return judged ? "Not judged: the soak had less than a minute of fixed work to time"
                  : "Not judged, as far as the summary says";
}

static void draw_summary(Text *page, const json_t *soak) {
    const json_t *slowdown = json_object_get(soak, "slowdown");
    uint64_t processes = field_count(soak, "processes");
    markup(page,
           "<dl><dt>Cycles</dt><dd>%s, in %s "
           "process%s</dd><dt>Leaks</dt><dd>%s</dd><dt>Slow-down</dt><dd>",
           figure_count(field_count(soak, "cycles")).text, figure_count(processes).text,
           processes == 1 ? "" : "es",
           json_is_true(json_object_get(soak, "leaks_judged"))
               ? "Looked for: any leak is among the findings"
               : "Not judged: there were too few cycles to show a slow leak");
    if (json_is_object(slowdown))
        draw_slowdown(page, slowdown);
    else
        markup(page, "%s", pace_in_words(json_object_get(soak, "pace_judged")));
    markup(page, "</dd><dt>ECC errors</dt><dd>");
    draw_ecc(page, soak);
    markup(page, "</dd></dl>\n");
}

static void add_levels(Points *points, size_t line, const json_t *samples, const char *field,
                       double axis) {
    FOR_EACH_ITEM (sample, samples)
        if (json_is_number(json_object_get(sample, field)))
            LIST_ADD(*points, (Point){line, MIN(field_number(sample, "seconds"), axis),
                                      field_number(sample, field)});
}

/* What was never read has no chart. */
static void draw_chart(Text *page, const Chart *chart, const json_t *samples) {
    const json_t *last = json_array_get(samples, json_array_size(samples) - 1);
    Plot plot = {chart->key,
                 chart->title,
                 MAX(field_number(last, "seconds"), 0.001),
                 chart->least_height,
                 chart->kind == LOGARITHM,
                 chart->labels[0] ? chart->labels : NULL};
    Points points = {0};
    for (size_t line = 0; line < MOST_LINES && chart->fields[line]; line++)
        if (chart->kind == RATE)
            plot_add_rates(&points, (Point){line}, samples, chart->fields[line], plot.seconds);
        else
            add_levels(&points, line, samples, chart->fields[line], plot.seconds);
    if (points.count)
        plot_draw(page, &plot, &points);
    free(points.items);
}

static const json_t *totals_of(const json_t *sample, const char *profile) {
    return json_object_get(json_object_get(sample, "profiles"), profile);
}

static size_t count_findings(const CampaignDir *folder, const json_t *campaign,
                             const char *profile) {
    size_t count = 0;
    for (size_t i = 0; i < folder->findings.count; i++) {
        const SavedFinding *saved = &folder->findings.items[i];
        count += field_find(json_object_get(campaign, "finding_list"), "id", saved->id) &&
                 strcmp(field_text(json_object_get(saved->json, "soak"), "profile"), profile) == 0;
    }
    return count;
}

static void draw_profile_table(Text *page, const CampaignDir *folder, const json_t *campaign,
                               const json_t *last) {
    json_t *profiles = json_object_get(soak_of(campaign), "profiles");
    markup(page,
           "<table class=\"list profiles\"><thead><tr><th>Profile</th><th class=\"number\">Programs"
           "</th><th class=\"number\">Time</th><th class=\"number\">Hand-offs</th>"
           "<th class=\"number\">Findings</th></tr></thead>\n");
    for (void *at = json_object_iter(profiles); at; at = json_object_iter_next(profiles, at)) {
        const char *name = json_object_iter_key(at);
        const json_t *totals = totals_of(last, name);
        markup(page,
               "<tr><td class=\"wide\"><b>%s</b></td><td class=\"number\" "
               "data-label=\"Programs\">%s</td>"
               "<td class=\"number\" data-label=\"Time\">%s</td>"
               "<td class=\"number\" data-label=\"Hand-offs\">%s</td>"
               "<td class=\"number\" data-label=\"Findings\">%zu</td></tr>\n",
               name, figure_count(field_count(profiles, name)).text,
               totals ? figure_duration(field_number(totals, "seconds")).text : "not recorded",
               totals ? figure_count(field_count(totals, "handoffs")).text : "not recorded",
               count_findings(folder, campaign, name));
    }
    markup(page, "</table>\n");
}

/* Profiles take turns, so a profile's speed is counted in its own time. */
static void draw_profile_chart(Text *page, Workload workload, const json_t *samples) {
    const char *name = workload_names[workload];
    const json_t *last = json_array_get(samples, json_array_size(samples) - 1);
    char *key = string_format("profile-%s", name);
    char *title = string_format("%s: programs per second of its turns", name);
    Plot plot = {key, title, MAX(field_number(last, "seconds"), 0.001), 5};
    Points points = {0};
    const json_t *before = NULL;
    FOR_EACH_ITEM (sample, samples) {
        const json_t *now = totals_of(sample, name);
        double seconds = field_number(now, "seconds") - field_number(before, "seconds");
        double programs = field_number(now, "programs") - field_number(before, "programs");
        if (seconds <= 0 || programs <= 0)
            continue;
        LIST_ADD(points, (Point){workload, MIN(field_number(sample, "seconds"), plot.seconds),
                                 programs / seconds});
        before = now;
    }
    if (points.count)
        plot_draw(page, &plot, &points);
    free(points.items);
    free(title);
    free(key);
}

static void draw_soak(Text *page, const CampaignDir *folder, const json_t *campaign) {
    const json_t *samples = json_object_get(
        field_find(folder->series, "name", field_text(campaign, "name")), "samples");
    const json_t *gl = field_find(json_object_get(campaign, "drivers"), "api", "gl");
    markup(page, "<div class=\"soak\"><h3><code>%s</code> <small>%s %s</small></h3>\n",
           field_text(campaign, "name"), field_text(gl, "name"), field_text(gl, "uuid"));
    draw_summary(page, soak_of(campaign));
    markup(page, "<h4>Each profile</h4>\n");
    draw_profile_table(page, folder, campaign,
                       json_array_get(samples, json_array_size(samples) - 1));
    markup(page, "<div class=\"charts\">\n");
    for (Workload workload = 0; workload < WORKLOAD_COUNT; workload++)
        draw_profile_chart(page, workload, samples);
    markup(page, "</div><h4>The whole process</h4><div class=\"charts\">\n");
    for (size_t i = 0; i < COUNT_OF(charts); i++)
        draw_chart(page, &charts[i], samples);
    markup(page, "</div></div>\n");
}

void soaks_html_draw(Text *page, const CampaignDir *folder) {
    if (!soaks_html_count(folder))
        return;
    markup(page, "<section id=\"soaks\"><h2>Soaks</h2>\n");
    FOR_EACH_ITEM (campaign, folder->campaigns)
        if (soak_of(campaign))
            draw_soak(page, folder, campaign);
    markup(page, "</section>\n");
}
