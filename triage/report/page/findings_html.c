#include "triage/report/page/findings_html.h"

#include "finding/failure_rate.h"
#include "triage/report/markup.h"
#include "triage/report/page/fleet_html.h"
#include "triage/report/page/pictures.h"
#include "triage/report/page/timelines.h"
#include "triage/report/standing.h"
#include "triage/report/ticket/ticket.h"
#include "triage/report/ticket/ticket_failure.h"
#include "triage/report/ticket/ticket_trigger.h"

#include <stdlib.h>
#include <string.h>

/* With more, the page would open as a wall of diagrams. */
enum { OPEN_CARDS = 3, MOST_WITH_OPEN_CARDS = 10 };

void findings_html_draw_gaps(Text *page, const Gaps *gaps) {
    if (!gaps->count)
        return;
    markup(page, "<ul class=\"gaps\">");
    for (size_t i = 0; i < gaps->count; i++)
        markup(page, "<li>%s</li>", gaps->items[i]);
    markup(page, "</ul>\n");
}

static void draw_badge(Text *page, const SavedFinding *saved) {
    Severity severity = finding_severity(saved->finding);
    markup(page, "<span class=\"badge %s\">%s</span>",
           !saved->json                              ? "damaged"
           : saved->known || saved_is_settled(saved) ? "known"
           : severity == SEVERITY_WRONG_DATA         ? "worst"
           : severity <= SEVERITY_HANG               ? "new"
                                                     : "minor",
           saved->json ? severity_words[severity] : "damaged");
}

static void draw_tag(Text *page, const char *class, const char *word) {
    markup(page, " <span class=\"badge %s\">%s</span>", class, word);
}

static void draw_tags(Text *page, const SavedFinding *saved) {
    if (saved->accepted_as) {
        draw_tag(page, "known", "accepted");
    } else if (saved->is_earlier || saved_is_settled(saved)) {
        draw_tag(page, "known", "earlier");
        draw_tag(page, saved->state == BUG_UNTESTED ? "untested" : "known",
                 bug_state_names[saved->state]);
    }
    if (saved_is_unconfirmed(saved))
        draw_tag(page, "untested", "unconfirmed");
}

/* Clears the value. */
static void draw_trait(Text *page, const char *label, Text *value) {
    if (value->size)
        markup(page, "<dt>%s</dt><dd>%s</dd>", label, value->bytes);
    text_clear(value);
}

static void draw_traits(Text *page, const SavedFinding *saved) {
    Text value = {0};
    standing_print(saved, &value);
    draw_trait(page, "Status", &value);
    text_add(&value, saved_is_unconfirmed(saved) ? "its program did not fail again" : "");
    draw_trait(page, "Unconfirmed", &value);
    text_add(&value, field_text(saved->json, "known_as"));
    draw_trait(page, "Known as", &value);
    text_add(&value, saved->driver);
    draw_trait(page, "File against", &value);
    ticket_print_trigger(saved, &value);
    draw_trait(page, "Trigger", &value);
    text_add(&value, field_text(json_object_get(saved->json, "trigger"), "matters"));
    draw_trait(page, "As terms", &value);
    text_add(&value, field_text(saved->json, "signature"));
    draw_trait(page, "Signature", &value);
    text_free(&value);
}

/* What the trigger needs, or failing that which bytes were wrong. */
static void draw_gist(Text *page, const SavedFinding *saved) {
    Text gist = {0};
    ticket_print_trigger(saved, &gist);
    bool has_trigger = gist.size;
    if (!saved->json)
        text_add(&gist, saved->gaps.items[0]);
    else if (!has_trigger && saved->finding->kind == FINDING_MISMATCH)
        ticket_print_outcome(saved, &gist);
    if (gist.size)
        markup(page, "<small class=\"gist\">%s%s</small>", has_trigger ? "Trigger: " : "",
               gist.bytes);
    text_free(&gist);
}

static void draw_row(Text *page, const SavedFinding *saved, size_t index) {
    Rate rate = ticket_rate(saved);
    Text value = {0};
    if (rate.runs)
        rate_print_value(rate_value(rate), &value);
    markup(page, "<tr id=\"row-%zu\"><td>", index + 1);
    draw_badge(page, saved);
    markup(page, "</td><td class=\"wide\"><a href=\"#finding-%zu\">%s</a>", index + 1,
           saved->title);
    draw_tags(page, saved);
    draw_gist(page, saved);
    markup(page, "</td>");
    if (saved->json)
        markup(page,
               "<td data-label=\"Bridge\">%s</td><td class=\"number\" data-label=\"Hits\">%s</td>"
               "<td class=\"number\" data-label=\"Replay rate\">%s</td>",
               field_text(saved->json, "bridge"),
               figure_count(field_count(saved->json, "hits")).text,
               rate.runs ? value.bytes : "not measured");
    else
        markup(page, "<td colspan=\"3\"></td>");
    markup(page, "</tr>\n");
    text_free(&value);
}

static void draw_hits(Text *page, const SavedFinding *saved) {
    uint64_t hits = field_count(saved->json, "hits");
    markup(page, "<dt>Hits</dt><dd>%s", figure_count(hits).text);
    if (saved->recorded_hits && saved->recorded_programs) {
        if (saved->recorded_hits != hits)
            markup(page, "; %s of them", figure_count(saved->recorded_hits).text);
        markup(page, " in %s program%s", figure_count(saved->recorded_programs).text,
               plural(saved->recorded_programs));
    }
    if (saved->avoided)
        markup(page, ", though the generator steered away from it");
    Text rate = {0};
    if (ticket_rate(saved).runs)
        rate_print(ticket_rate(saved), &rate);
    markup(page, "</dd><dt>Replay rate</dt><dd>%s</dd>", rate.size ? rate.bytes : "not measured");
    text_free(&rate);
}

static void draw_summary(Text *page, const CampaignDir *folder, const SavedFinding *saved) {
    const json_t *json = saved->json;
    const json_t *minimized = json_object_get(json, "minimized");
    markup(page, "<dl>");
    if (json) {
        Text drivers = {0};
        ticket_add_drivers(json, &drivers);
        draw_traits(page, saved);
        draw_hits(page, saved);
        markup(page, "<dt>Bridge</dt><dd>%s", field_text(json, "bridge"));
        if (*field_text(json, "gl_platform"))
            markup(page, "; GL profile %s, platform %s", field_text(json, "gl_profile"),
                   field_text(json, "gl_platform"));
        markup(page, "</dd><dt>Drivers</dt><dd class=\"lines\">%s</dd>", text_string(&drivers));
        text_free(&drivers);
    }
    if (saved->has_program) {
        markup(page, "<dt>Program</dt><dd>%zu step%s, ", saved->program.step_count,
               plural(saved->program.step_count));
        if (minimized)
            markup(page, "minimized from %lu%s</dd>", field_count(minimized, "original_steps"),
                   json_is_false(json_object_get(minimized, "finished")) ? " until time ran out"
                                                                         : "");
        else
            markup(page, "not minimized</dd>");
    }
    markup(page, "<dt>Folder</dt><dd><code>%s/findings/%s</code></dd></dl>\n", folder->path,
           saved->id);
}

/* A browser drops the line feed that comes straight after <pre>. */
static void draw_block(Text *page, const char *title, const char *class, const char *text) {
    if (*text)
        markup(page, "<h4>%s</h4><pre class=\"%s\">\n%s</pre>\n", title, class, text);
}

static void draw_logs(Text *page, const SavedFinding *saved) {
    const json_t *log = json_object_get(saved->json, "kernel_log");
    const char *kind = field_text(saved->json, "kind");
    Text text = {0};
    ticket_add_detail(saved, &text);
    draw_block(page, "Details", "detail", text_string(&text));
    text_clear(&text);
    ticket_add_stack(saved, &text);
    draw_block(page, "Stack trace", "stack", text_string(&text));
    if (!text.size && strcmp(kind, "crash") == 0)
        markup(page, "<p class=\"absent\">No stack trace was saved.</p>\n");
    draw_block(page, "Driver output", "output", text_string(&saved->output));
    text_clear(&text);
    ticket_add_kernel_log(saved->json, &text);
    draw_block(page, "Kernel log", "kernel", text_string(&text));
    if (json_is_false(json_object_get(log, "readable")))
        markup(page, "<p class=\"absent\">The kernel log could not be read: %s</p>\n",
               field_text(log, "reason"));
    text_free(&text);
}

static void draw_ticket(Text *page, const SavedFinding *saved) {
    Text ticket = {0};
    if (saved->json)
        ticket_write(saved, &ticket);
    if (ticket.size)
        markup(page,
               "<h4>For the bug tracker: " TICKET_FILE
               " <button type=\"button\" hidden>Copy</button></h4>"
               "<pre class=\"ticket\">\n%s</pre>\n",
               ticket.bytes);
    else
        draw_block(page, "program.fp", "listing", text_string(&saved->listing));
    text_free(&ticket);
}

static void draw_card(Text *page, const Report *report, size_t index) {
    const CampaignDir *folder = report->folder;
    const SavedFinding *saved = &folder->findings.items[index];
    const json_t *json = saved->json;
    markup(page, "<details class=\"card\" id=\"finding-%zu\"%s><summary>", index + 1,
           folder->findings.count - folder->known_count <= MOST_WITH_OPEN_CARDS &&
                   index < OPEN_CARDS && !saved->known && !saved_is_settled(saved)
               ? " open"
               : "");
    draw_badge(page, saved);
    markup(page, " <h3>%s</h3>", saved->title);
    draw_tags(page, saved);
    markup(page, "</summary>\n");
    if (json)
        markup(page, "<p class=\"symptom\">%s</p>\n", field_text(json, "symptom"));
    findings_html_draw_gaps(page, &saved->gaps);
    draw_summary(page, folder, saved);
    draw_ticket(page, saved);
    if (fleet_is_varied(report->fleet))
        fleet_html_draw_occurrence(page, report->fleet, saved);
    if (saved->is_legal) {
        markup(page, "<h4>Timelines</h4>\n");
        bool race = json_is_true(json_object_get(json, "race"));
        timelines_draw(page, &saved->program,
                       (Marks){field_count(json, "step"), field_count(json, "other_step"),
                               race ? field_count(json, "wait_step") : 0,
                               finding_blames_witness(saved->finding)});
        if (json && !field_count(json, "step") && strcmp(field_text(json, "kind"), "leak") != 0)
            markup(page, "<p class=\"absent\">No step is marked: it failed in the set-up, the "
                         "final comparison or the tear-down.</p>\n");
    }
    if (saved->evidence) {
        markup(page, "<h4>Expected and actual</h4>\n");
        if (saved->stale_evidence)
            markup(page, "<p class=\"absent\">These bytes are from another run of the bug than the "
                         "one described above.</p>\n");
        pictures_draw(page, saved->evidence);
    }
    draw_logs(page, saved);
    markup(page, "</details>\n");
}

static size_t count_of_driver(const SavedFinding *first, const SavedFinding *end) {
    size_t count = 0;
    while (first + count < end && strcmp(first[count].driver, first->driver) == 0)
        count++;
    return count;
}

static void draw_tally(Text *page, const CampaignDir *folder, const char *driver) {
    markup(page, "<tr><td class=\"wide\">%s</td>", driver);
    for (Severity severity = 0; severity < SEVERITY_COUNT; severity++) {
        size_t count = 0;
        size_t first = 0;
        for (size_t i = 0; i < folder->new_count; i++) {
            const SavedFinding *saved = &folder->findings.items[i];
            if (finding_severity(saved->finding) == severity &&
                strcmp(saved->driver, driver) == 0 && !count++)
                first = i;
        }
        markup(page, "<td class=\"number\" data-label=\"%s\">", severity_words[severity]);
        if (count)
            markup(page, "<a href=\"#row-%zu\"><b>%zu</b></a></td>", first + 1, count);
        else
            markup(page, "0</td>");
    }
    markup(page, "</tr>\n");
}

void findings_html_draw_tally(Text *page, const CampaignDir *folder) {
    const SavedFinding *findings = folder->findings.items;
    if (!folder->new_count)
        return;
    markup(page, "<table class=\"list tally\"><thead><tr><th>Open findings of</th>");
    for (Severity severity = 0; severity < SEVERITY_COUNT; severity++)
        markup(page, "<th class=\"number\">%s</th>", severity_words[severity]);
    markup(page, "</tr></thead>\n");
    for (size_t i = 0; i < folder->new_count; i++) {
        size_t first = 0;
        while (strcmp(findings[first].driver, findings[i].driver) != 0)
            first++;
        if (first == i)
            draw_tally(page, folder, findings[i].driver);
    }
    markup(page, "</table>\n");
}

void findings_html_draw(Text *page, const Report *report, size_t first, size_t count) {
    const SavedFinding *findings = report->folder->findings.items;
    markup(page,
           "<table class=\"list\"><thead><tr><th>Severity</th><th>Finding</th><th>Bridge</th>"
           "<th class=\"number\">Hits</th><th class=\"number\">Replay rate</th></tr></thead>\n");
    for (size_t i = first, left = 0; i < first + count; i++, left--) {
        if (!left) {
            left = count_of_driver(&findings[i], &findings[first + count]);
            markup(page,
                   "<tr class=\"driver\"><td class=\"wide\" colspan=\"5\">%s <small>%zu "
                   "finding%s</small></td></tr>\n",
                   findings[i].driver, left, plural(left));
        }
        draw_row(page, &findings[i], i);
    }
    markup(page, "</table>\n");
    for (size_t i = first; i < first + count; i++)
        draw_card(page, report, i);
}
