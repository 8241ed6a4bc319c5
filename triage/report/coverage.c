#include "triage/report/coverage.h"

#include "triage/report/markup.h"

const char *const standing_classes[STANDING_COUNT] = {"y", "n", "out", "no"};
const char *const standing_words[STANDING_COUNT] = {
    "tried", "not tried", "left out of these campaigns", "not possible on this driver"};

void coverage_draw_legend(Text *page) {
    markup(page, "<p class=\"legend\">");
    for (CoverageStatus standing = 0; standing < STANDING_COUNT; standing++)
        markup(page, "<span><i class=\"key %s\"></i>%s</span>", standing_classes[standing],
               standing_words[standing]);
    markup(page, "</p>\n");
}

void coverage_open_group(Text *page, const char *title, const size_t *counts) {
    static const char *const short_words[STANDING_COUNT] = {"tried", "not tried", "left out",
                                                            "not possible"};
    markup(page, "<details class=\"group\"><summary><b>%s</b><span class=\"bar\">", title);
    for (CoverageStatus standing = 0; standing < STANDING_COUNT; standing++)
        if (counts[standing])
            markup(page, "<i class=\"%s\" style=\"flex:%zu\"></i>", standing_classes[standing],
                   counts[standing]);
    markup(page, "</span><span class=\"counts\">");
    const char *separator = "";
    for (CoverageStatus standing = 0; standing < STANDING_COUNT; standing++) {
        if (!counts[standing])
            continue;
        markup(page, "%s%s %s", separator, figure_count(counts[standing]).text,
               short_words[standing]);
        separator = ", ";
    }
    markup(page, "</span></summary>\n");
}
