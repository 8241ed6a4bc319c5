#include "triage/report/page/not_tested_html.h"

#include "triage/report/markup.h"

/* Further rows are folded, so that the findings stay near the top of the page. */
enum { OPEN_ROWS = 12 };

static void draw_rows(Text *page, const json_t *list, size_t first, size_t end) {
    markup(page, "<table class=\"list untested\">\n");
    for (size_t i = first; i < end; i++) {
        const json_t *entry = json_array_get(list, i);
        markup(page,
               "<tr><td class=\"wide\"><b>%s</b> <small>%s</small></td>"
               "<td class=\"wide\">%s</td></tr>\n",
               field_text(entry, "what"), field_text(entry, "share"), field_text(entry, "why"));
    }
    markup(page, "</table>\n");
}

void not_tested_html_draw(Text *page, const CampaignDir *folder, const json_t *list) {
    size_t count = json_array_size(list);
    size_t campaigns = json_array_size(folder->campaigns);
    size_t without_list = 0;
    for (size_t i = 0; i < campaigns; i++)
        without_list += !not_tested_is_recorded(json_array_get(folder->campaigns, i));
    markup(page, "<section id=\"untested\"><h2>Not tested</h2>\n");
    if (count)
        draw_rows(page, list, 0, MIN(count, (size_t)OPEN_ROWS));
    else if (campaigns)
        markup(page, "<p>No campaign lists anything that it left out.</p>\n");
    else
        markup(page, "<p class=\"absent\">Not recorded: the folder has no summary.</p>\n");
    if (count > OPEN_ROWS) {
        markup(page, "<details><summary>%s more</summary>", figure_count(count - OPEN_ROWS).text);
        draw_rows(page, list, OPEN_ROWS, count);
        markup(page, "</details>\n");
    }
    if (without_list)
        markup(page,
               "<p class=\"absent\">Only whole bridges are listed for %zu campaign%s of an earlier "
               "release, which recorded no more.</p>\n",
               without_list, plural(without_list));
    markup(page, "</section>\n");
}
