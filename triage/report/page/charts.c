#include "triage/report/page/charts.h"

#include "triage/report/markup.h"
#include "triage/report/page/plot.h"

#include <stdlib.h>
#include <string.h>

/* So that the ticks of a count are whole. */
enum { LEAST_HEIGHT = 5 };

typedef struct {
    const char *key, *title;
    bool per_second;
} Quantity;

static const Quantity quantities[] = {
    {"programs", "Programs per second", true},
    {"handoffs", "Hand-offs per second", true},
    {"features", "Model features reached"},
    {"combinations", "Producer, sync and consumer combinations tried"},
};

/* Where a campaign lies on the time axis, from which the times when none ran are cut. */
typedef struct {
    size_t index;
    double started, length, offset;
} Span;

const char *charts_colour(const CampaignDir *folder, const char *campaign) {
    for (size_t i = 0; i < json_array_size(folder->histories); i++)
        if (strcmp(field_text(json_array_get(folder->histories, i), "name"), campaign) == 0)
            return plot_colour(i);
    return "";
}

static const json_t *samples_of(const CampaignDir *folder, size_t index) {
    return json_object_get(json_array_get(folder->histories, index), "samples");
}

static int compare_spans(const void *left, const void *right) {
    double difference = ((const Span *)left)->started - ((const Span *)right)->started;
    return (difference > 0) - (difference < 0);
}

/* Returns the length of the axis. */
static double place_spans(const CampaignDir *folder, Span *spans, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const json_t *samples = samples_of(folder, i);
        spans[i] =
            (Span){i, field_number(json_array_get(folder->histories, i), "started"),
                   field_number(json_array_get(samples, json_array_size(samples) - 1), "seconds")};
    }
    qsort(spans, count, sizeof *spans, compare_spans);
    double idle = 0;
    double end = 0;
    for (size_t i = 0; i < count; i++) {
        idle += MAX(spans[i].started - end, 0);
        spans[i].offset = spans[i].started - idle;
        end = MAX(end, spans[i].started + spans[i].length);
    }
    return MAX(end - idle, 0.001);
}

static void add_points(Points *points, const json_t *samples, const Span *span,
                       const Quantity *quantity, double axis) {
    Point start = {span->index, span->offset, 0};
    if (quantity->per_second) {
        plot_add_rates(points, start, samples, quantity->key, axis);
        return;
    }
    LIST_ADD(*points, start);
    FOR_EACH_ITEM (sample, samples)
        LIST_ADD(*points, (Point){span->index,
                                  span->offset + MIN(field_number(sample, "seconds"), span->length),
                                  field_number(sample, quantity->key)});
}

void charts_draw(Text *page, const CampaignDir *folder) {
    size_t count = json_array_size(folder->histories);
    Span *spans = memory_zeroed(count, sizeof *spans);
    double seconds = place_spans(folder, spans, count);
    if (count > 1)
        markup(page,
               "<p>Each <a href=\"#campaigns\">campaign</a> has a line of its own, and counts "
               "from zero. Times when none ran are cut out.</p>\n");
    markup(page, "<div class=\"charts\">\n");
    for (size_t i = 0; i < COUNT_OF(quantities); i++) {
        Points points = {0};
        for (size_t j = 0; j < count; j++)
            add_points(&points, samples_of(folder, spans[j].index), &spans[j], &quantities[i],
                       seconds);
        plot_draw(page, &(Plot){quantities[i].key, quantities[i].title, seconds, LEAST_HEIGHT},
                  &points);
        free(points.items);
    }
    markup(page, "</div>\n");
    free(spans);
}
