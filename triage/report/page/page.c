#include "triage/report/page/page.h"

#include "base/embed.h"
#include "triage/report/markup.h"
#include "triage/report/page/charts.h"
#include "triage/report/page/coverage.h"
#include "triage/report/page/findings_html.h"
#include "triage/report/page/fleet_html.h"
#include "triage/report/page/not_tested_html.h"
#include "triage/report/page/soaks_html.h"
#include "triage/report/standing.h"
#include "triage/report/ticket/ticket.h"

#include <string.h>

extern const char page_style[], page_script[];
EMBED(page_style, "triage/report/page/page.css");
EMBED(page_script, "triage/report/page/page.js");

static void draw_head(Text *page, const CampaignDir *folder) {
    markup(page,
           "<!DOCTYPE html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
           "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
           "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; img-src "
           "data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
           "<title>Fencepost report: %s</title>\n",
           folder->path);
    text_format(page, "<style>\n%s</style></head><body>\n", page_style);
}

static void draw_tile(Text *page, const char *class, const char *value, const char *label,
                      uint64_t count) {
    markup(page, "<div class=\"%s\"><b>%s</b>%s%s</div>", class, value, label, plural(count));
}

static void draw_count(Text *page, const char *class, uint64_t count, const char *label) {
    draw_tile(page, class, figure_count(count).text, label, count);
}

static void draw_troubles(Text *page, const CampaignDir *folder) {
    uint64_t lost = (uint64_t)campaign_dir_total(folder, "own_failures");
    FOR_EACH_ITEM (campaign, folder->campaigns)
        if (*field_text(campaign, "problem"))
            markup(page, "<p class=\"gaps\">The campaign %s broke off: %s</p>\n",
                   field_text(campaign, "name"), field_text(campaign, "problem"));
    if (lost)
        markup(page, "<p class=\"gaps\">Workers lost with no driver to blame: %lu.</p>\n", lost);
    soaks_html_draw_warnings(page, folder);
    findings_html_draw_gaps(page, &folder->gaps);
}

static bool shows_devices(const Report *report) {
    return report->fleet->devices.count && (report->signoff || fleet_is_varied(report->fleet));
}

static size_t count_earlier(const CampaignDir *folder) {
    size_t count = 0;
    for (size_t i = 0; i < folder->new_count; i++)
        count += folder->findings.items[i].is_earlier;
    return count;
}

/* The last night is an earlier campaign in this folder, or the known list that was made of one. */
static void draw_changes(Text *page, const CampaignDir *folder) {
    size_t earlier = count_earlier(folder);
    size_t accepted = 0;
    Text known = {0};
    for (size_t i = 0; i < folder->findings.count; i++)
        accepted += folder->findings.items[i].accepted_as != NULL;
    standing_count_known(folder, &known);
    if (earlier + folder->settled_count)
        markup(page,
               "<p class=\"changes\">Since the last campaign: <b>%zu new</b>, %zu still open, %zu "
               "fixed, %zu accepted.</p>\n",
               folder->new_count - earlier, earlier, folder->settled_count - accepted, accepted);
    if (known.size)
        markup(page, "<p class=\"changes\">%s</p>\n", known.bytes);
    text_free(&known);
}

static void draw_overview(Text *page, const Report *report) {
    const CampaignDir *folder = report->folder;
    uint64_t programs = (uint64_t)campaign_dir_total(folder, "programs");
    size_t soaks = soaks_html_count(folder);
    Text drivers = {0};
    if (report->fleet->setups.count > 1)
        text_format(&drivers, "%zu sets of drivers: see Devices.", report->fleet->setups.count);
    else
        ticket_add_drivers(folder->summary, &drivers);
    markup(page,
           "<header><h1>Fencepost report <code>%s</code></h1><p class=\"lines\">%s</p></header>\n"
           "<nav><a href=\"#untested\">Not tested</a>"
           "<a href=\"#new\">New findings</a><a href=\"#known\">Known bugs</a>",
           folder->path, text_string(&drivers));
    if (shows_devices(report))
        markup(page, "<a href=\"#devices\">Devices</a>");
    if (soaks)
        markup(page, "<a href=\"#soaks\">Soaks</a>");
    markup(page, "<a href=\"#time\">Over time</a><a href=\"#bridges\">Bridges</a>"
                 "<a href=\"#calls\">API calls</a><a href=\"#combinations\">Combinations</a>"
                 "<a href=\"#campaigns\">Campaigns</a></nav>\n<main>");
    text_free(&drivers);
    if (report->signoff)
        fleet_html_draw_signoff(page, report->signoff, json_array_size(report->not_tested));
    markup(page, "<div class=\"tiles\">");
    draw_count(page,
               folder->new_count                    ? "bad"
               : programs && !folder->damaged_count ? "good"
                                                    : "",
               folder->new_count, "new finding");
    if (folder->damaged_count)
        draw_count(page, "warn", folder->damaged_count, "damaged finding");
    draw_count(page, "", folder->known_count, "known bug");
    if (json_array_size(folder->campaigns)) {
        draw_tile(page, "", figure_duration(campaign_dir_total(folder, "seconds")).text,
                  !soaks                                       ? "of fuzzing"
                  : soaks < json_array_size(folder->campaigns) ? "of fuzzing and soaking"
                                                               : "of soaking",
                  1);
        draw_count(page, "", programs, "program");
        draw_count(page, "", (uint64_t)campaign_dir_total(folder, "handoffs"), "hand-off");
    }
    markup(page, "</div>\n");
    draw_changes(page, folder);
    findings_html_draw_tally(page, folder);
    draw_troubles(page, folder);
}

/* The phrase for a word of summary.json, or else the word. */
static const char *in_words(const char *word) {
    static const char *const phrases[][2] = {{"running", "still running, or killed"},
                                             {"time", "its time was up"},
                                             {"runs", "its runs were done"},
                                             {"finding", "at the first finding"},
                                             {"failure", "it broke off"},
                                             {"", "not recorded"}};
    for (size_t i = 0; i < COUNT_OF(phrases); i++)
        if (strcmp(word, phrases[i][0]) == 0)
            return phrases[i][1];
    return word;
}

static void draw_known_list(Text *page, const CampaignDir *folder) {
    const json_t *list = campaign_dir_known_bugs(folder);
    if (!json_array_size(list))
        return;
    markup(page, "<h3>The known list, replayed</h3><table class=\"list\"><thead><tr><th>Bug</th>"
                 "<th>Status</th><th class=\"number\">Runs</th></tr></thead>\n");
    FOR_EACH_ITEM (bug, list) {
        Text bound = {0};
        standing_explain_known(bug, &bound);
        markup(page,
               "<tr><td class=\"wide\">%s<br><small>%s</small></td><td "
               "data-label=\"Status\">%s<br><small>%s</small>"
               "</td><td class=\"number\" data-label=\"Runs\">%s</td></tr>\n",
               field_text(bug, "name"), field_text(bug, "title"),
               bug_state_names[standing_of_known(bug)], text_string(&bound),
               figure_count(field_count(bug, "runs")).text);
        text_free(&bound);
    }
    markup(page, "</table>\n");
}

static void draw_findings(Text *page, const Report *report) {
    const CampaignDir *folder = report->folder;
    size_t unknown = folder->new_count + folder->damaged_count;
    size_t earlier = count_earlier(folder);
    markup(page, "<section id=\"new\"><h2>New findings</h2>\n");
    if (earlier) {
        markup(page, "<h3 class=\"part\">New since the last campaign</h3>\n");
        if (earlier < folder->new_count)
            findings_html_draw(page, report, 0, folder->new_count - earlier);
        else
            markup(page, "<p>None.</p>\n");
        markup(page, "<h3 class=\"part\">Still open from earlier campaigns</h3>\n");
        findings_html_draw(page, report, folder->new_count - earlier,
                           earlier + folder->damaged_count);
    } else if (unknown)
        findings_html_draw(page, report, 0, unknown);
    else if (campaign_dir_total(folder, "programs") > 0)
        markup(page, "<p>None. The sections below say what that covers.</p>\n");
    else
        markup(page, "<p>None, but there is no record that any program ran.</p>\n");
    if (folder->settled_count) {
        markup(page, "</section>\n<section id=\"settled\"><h2>Earlier findings, since accepted or "
                     "fixed</h2>\n");
        findings_html_draw(page, report, unknown, folder->settled_count);
    }
    markup(page, "</section>\n<section id=\"known\"><h2>Known bugs</h2>\n");
    if (folder->known_count)
        findings_html_draw(page, report, unknown + folder->settled_count, folder->known_count);
    else
        markup(page, "<p>No campaign hit one.</p>\n");
    draw_known_list(page, folder);
    markup(page, "</section>\n");
}

static void draw_bridges(Text *page, const Machine *machine) {
    markup(page, "<section id=\"bridges\"><h2>Bridges</h2><table class=\"list\"><thead><tr>"
                 "<th>Bridge</th><th class=\"number\">Programs</th><th>Status</th></tr></thead>\n");
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++) {
        const BridgeRecord *record = &machine->bridges[bridge];
        CoverageStatus standing = reachability_of_bridge(record);
        markup(page,
               "<tr><td><b>%s</b></td><td class=\"number\" data-label=\"Programs\">%s</td>"
               "<td class=\"wide\"><i class=\"key %s\"></i>%s <small>%s</small></td></tr>\n",
               bridges[bridge].name, figure_count(record->programs).text,
               coverage_classes[standing], coverage_words[standing],
               standing == COVERAGE_IMPOSSIBLE ? record->reason : "");
    }
    markup(page, "</table></section>\n");
}

/* False if it has said that there is nothing to show. */
static bool open_history_section(Text *page, const CampaignDir *folder, const char *id,
                                 const char *title) {
    markup(page, "<section id=\"%s\"><h2>%s</h2>\n", id, title);
    if (!json_array_size(folder->histories))
        markup(page, "<p class=\"absent\">Not recorded: the folder has no history.</p>\n");
    return json_array_size(folder->histories);
}

static void draw_campaigns(Text *page, const CampaignDir *folder) {
    markup(page, "<section id=\"campaigns\"><h2>Campaigns</h2><table class=\"list\"><thead><tr>"
                 "<th>Campaign</th><th class=\"number\">Time</th><th class=\"number\">Programs</th>"
                 "<th class=\"number\">Seed</th><th>Ending</th></tr></thead>\n");
    for (size_t i = 0; i < json_array_size(folder->campaigns); i++) {
        const json_t *campaign = json_array_get(folder->campaigns, i);
        const char *name = field_text(campaign, "name");
        const json_t *history = field_find(folder->histories, "name", name);
        Text drivers = {0};
        ticket_add_drivers(campaign, &drivers);
        markup(page, "<tr><td class=\"wide\">");
        if (*field_text(campaign, "task"))
            markup(page, "<b>Task %s</b> ", field_text(campaign, "task"));
        if (history)
            markup(page, "<i class=\"key %s\"></i>%s ", charts_colour(folder, name),
                   figure_date(field_number(history, "started")).text);
        markup(page,
               "<code>%s</code><br><small class=\"lines\">%s</small></td>"
               "<td class=\"number\" data-label=\"Time\">%s</td>"
               "<td class=\"number\" data-label=\"Programs\">%s</td>"
               "<td class=\"number\" data-label=\"Seed\">%lu</td>"
               "<td data-label=\"Ending\">%s</td></tr>\n",
               name, text_string(&drivers), figure_duration(field_number(campaign, "seconds")).text,
               figure_count(field_count(campaign, "programs")).text,
               (uint64_t)json_integer_value(json_object_get(campaign, "seed")),
               in_words(field_text(campaign, "ending")));
        text_free(&drivers);
    }
    markup(page, "</table>\n");
    Text log = {0};
    FOR_EACH_ITEM (campaign, folder->campaigns)
        ticket_add_kernel_log(campaign, &log);
    if (log.size)
        markup(page, "<h3>The kernel log while they ran</h3><pre>\n%s</pre>\n", log.bytes);
    text_free(&log);
    markup(page, "</section>\n");
}

void report_write_page(const Report *report, Text *page) {
    const CampaignDir *folder = report->folder;
    Machine machine = reachability_read_machine(folder);
    draw_head(page, folder);
    draw_overview(page, report);
    not_tested_html_draw(page, folder, report->not_tested);
    draw_findings(page, report);
    if (shows_devices(report))
        fleet_html_draw(page, report->fleet);
    soaks_html_draw(page, folder);
    if (open_history_section(page, folder, "time", "Over time"))
        charts_draw(page, folder);
    markup(page, "</section>\n");
    if (json_array_size(folder->campaigns))
        draw_bridges(page, &machine);
    if (open_history_section(page, folder, "calls", "API calls"))
        coverage_draw_calls(page, folder, &machine);
    markup(page, "</section>\n");
    if (open_history_section(page, folder, "combinations", "Producer, sync and consumer"))
        coverage_draw_combinations(page, folder, &machine);
    markup(page, "</section>\n");
    if (json_array_size(folder->campaigns))
        draw_campaigns(page, folder);
    text_format(page, "</main><script>\n%s</script></body></html>\n", page_script);
}
