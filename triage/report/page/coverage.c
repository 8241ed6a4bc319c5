#include "triage/report/page/coverage.h"

#include "triage/report/markup.h"

const char *const coverage_classes[COVERAGE_STATUS_COUNT] = {"y", "n", "out", "no"};
const char *const coverage_words[COVERAGE_STATUS_COUNT] = {
    "tried", "not tried", "left out of these campaigns", "not possible on this driver"};

void coverage_draw_legend(Text *page) {
    markup(page, "<p class=\"legend\">");
    for (CoverageStatus status = 0; status < COVERAGE_STATUS_COUNT; status++)
        markup(page, "<span><i class=\"key %s\"></i>%s</span>", coverage_classes[status],
               coverage_words[status]);
    markup(page, "</p>\n");
}

void coverage_open_group(Text *page, const char *title, const size_t *counts) {
    static const char *const short_words[COVERAGE_STATUS_COUNT] = {"tried", "not tried", "left out",
                                                                   "not possible"};
    markup(page, "<details class=\"group\"><summary><b>%s</b><span class=\"bar\">", title);
    for (CoverageStatus status = 0; status < COVERAGE_STATUS_COUNT; status++)
        if (counts[status])
            markup(page, "<i class=\"%s\" style=\"flex:%zu\"></i>", coverage_classes[status],
                   counts[status]);
    markup(page, "</span><span class=\"counts\">");
    const char *separator = "";
    for (CoverageStatus status = 0; status < COVERAGE_STATUS_COUNT; status++) {
        if (!counts[status])
            continue;
        markup(page, "%s%s %s", separator, figure_count(counts[status]).text, short_words[status]);
        separator = ", ";
    }
    markup(page, "</span></summary>\n");
}
