#include "triage/report/page/fleet_html.h"

#include "triage/report/markup.h"
#include "triage/report/occurrence.h"

void fleet_html_draw_signoff(Text *page, const Signoff *signoff, size_t not_tested) {
    bool passes = signoff_passes(signoff);
    Text terms = {0};
    signoff_print_terms(signoff, &terms);
    markup(page, "<div id=\"signoff\" class=\"%s\"><b>Sign-off: %s</b> Asked for: %s.",
           passes ? "passed" : "failed", passes ? "PASS" : "FAIL", terms.bytes);
    if (not_tested)
        markup(page, " <a href=\"#untested\">Not tested: %s item%s.</a>",
               figure_count(not_tested).text, plural(not_tested));
    markup(page, "<ul>");
    for (Criterion criterion = 0; criterion < CRITERION_COUNT; criterion++)
        for (size_t i = 0; i < signoff->objections[criterion].count; i++)
            markup(page, "<li>%s</li>", signoff->objections[criterion].items[i]);
    markup(page, "</ul></div>\n");
    text_free(&terms);
}

static void draw_setups_of(Text *page, const Fleet *fleet, size_t device) {
    for (size_t setup = 0; setup < fleet->setups.count; setup++) {
        bool had = false;
        for (size_t i = 0; i < fleet->runs.count; i++)
            had |= fleet->runs.items[i].device == device && fleet->runs.items[i].setup == setup;
        if (had)
            markup(page, "#%zu ", setup + 1);
    }
}

static void draw_device(Text *page, const Fleet *fleet, size_t index) {
    const TestedDevice *device = &fleet->devices.items[index];
    markup(page, "<tr><td class=\"wide\">%s<br><small>%s", device->title,
           json_is_true(json_object_get(device->driver, "software"))
               ? field_text(device->driver, "name")
               : field_text(device->driver, "uuid"));
    if (!device->counts)
        markup(page, "<br>Not counted: its task was requeued, and took its time along.");
    if (device->inherited_seconds > 0)
        markup(page, "<br>%s of its time was on other devices, before a requeue.",
               figure_duration(device->inherited_seconds).text);
    markup(page, "</small></td><td data-label=\"Drivers\">");
    draw_setups_of(page, fleet, index);
    markup(page,
           "</td><td class=\"number\" data-label=\"Time\">%s</td>"
           "<td class=\"number\" data-label=\"Programs\">%s</td></tr>\n",
           figure_duration(device->seconds).text, figure_count(device->programs).text);
}

static void draw_setup(Text *page, const Fleet *fleet, size_t index) {
    Text drivers = {0};
    fleet_print_setup(&fleet->setups.items[index], &drivers);
    markup(page, "<small class=\"lines\">%s</small>", text_string(&drivers));
    text_free(&drivers);
}

void fleet_html_draw(Text *page, const Fleet *fleet) {
    markup(page, "<section id=\"devices\"><h2>Devices</h2><table class=\"list\"><thead><tr>"
                 "<th>Device</th><th>Drivers</th><th class=\"number\">Time</th>"
                 "<th class=\"number\">Programs</th></tr></thead>\n");
    for (size_t i = 0; i < fleet->devices.count; i++)
        draw_device(page, fleet, i);
    markup(page, "</table><table class=\"list\"><thead><tr><th colspan=\"2\">Drivers</th></tr>"
                 "</thead>\n");
    for (size_t i = 0; i < fleet->setups.count; i++) {
        markup(page, "<tr><td>#%zu</td><td class=\"wide\">", i + 1);
        draw_setup(page, fleet, i);
        markup(page, "</td></tr>\n");
    }
    markup(page, "</table></section>\n");
}

void fleet_html_draw_occurrence(Text *page, const Fleet *fleet, const SavedFinding *saved) {
    static const char *const badges[][2] = {[OCCURRENCE_SEEN] = {"new", "occurs"},
                                            [OCCURRENCE_STILL_THERE] = {"new", "still there"},
                                            [OCCURRENCE_CHANGED] = {"new", "changed"},
                                            [OCCURRENCE_FIXED] = {"known", "fixed"},
                                            [OCCURRENCE_NOT_SEEN] = {"known", "not seen"},
                                            [OCCURRENCE_NOT_TESTED] = {"untested", "not tested"}};
    markup(page, "<h4>By driver</h4><table class=\"list occurrence\">\n");
    for (size_t i = 0; i < fleet->setups.count; i++) {
        Text hits = {0};
        const char *const *badge = badges[occurrence_print(fleet, i, saved, &hits)];
        markup(page,
               "<tr><td>#%zu <span class=\"badge %s\">%s</span></td><td class=\"wide\">%s<br>",
               i + 1, badge[0], badge[1], hits.bytes);
        draw_setup(page, fleet, i);
        markup(page, "</td></tr>\n");
        text_free(&hits);
    }
    markup(page, "</table>\n");
}
