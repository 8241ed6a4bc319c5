#include "triage/report/charts.h"

#include "triage/report/markup.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { WIDTH = 480, HEIGHT = 210, LEFT = 44, RIGHT = 464, TOP = 10, BOTTOM = 184, TICKS = 5 };
/* A rate over a shorter part of the plot than this is mostly noise. */
enum { MOST_RATES = 80 };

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

static const char *const colours[] = {"c0", "c1", "c2", "c3", "c4", "c5"};

/* Where a campaign lies on the time axis, from which the times when none ran are cut. */
typedef struct {
    size_t index;
    double started, length, offset;
} Span;

typedef struct {
    size_t campaign;
    double seconds, value;
} Point;

typedef LIST(Point) Points;

const char *charts_colour(const Folder *folder, const char *campaign) {
    for (size_t i = 0; i < json_array_size(folder->histories); i++)
        if (strcmp(field_text(json_array_get(folder->histories, i), "name"), campaign) == 0)
            return colours[i % COUNT_OF(colours)];
    return "";
}

static const json_t *samples_of(const Folder *folder, size_t index) {
    return json_object_get(json_array_get(folder->histories, index), "samples");
}

static int compare_spans(const void *left, const void *right) {
    double difference = ((const Span *)left)->started - ((const Span *)right)->started;
    return (difference > 0) - (difference < 0);
}

/* Returns the length of the axis. */
static double place_spans(const Folder *folder, Span *spans, size_t count) {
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
                       const Quantity *quantity, double least_gap) {
    Point last = {span->index, span->offset, 0};
    if (!quantity->per_second)
        LIST_ADD(*points, last);
    for (size_t i = 0; i < json_array_size(samples); i++) {
        const json_t *sample = json_array_get(samples, i);
        Point now = {span->index, span->offset + MIN(field_number(sample, "seconds"), span->length),
                     field_number(sample, quantity->key)};
        if (!quantity->per_second) {
            LIST_ADD(*points, now);
            continue;
        }
        double gap = now.seconds - last.seconds;
        double left = span->offset + span->length - now.seconds;
        if (gap <= 0 || (i + 1 < json_array_size(samples) && MIN(gap, left) < least_gap))
            continue;
        double rate = MAX(now.value - last.value, 0) / gap;
        LIST_ADD(*points, (Point){span->index, last.seconds, rate});
        LIST_ADD(*points, (Point){span->index, now.seconds, rate});
        last = now;
    }
}

/* 1, 2 or 5 times a power of ten, of which TICKS or fewer cover the range. */
static double round_step(double range) {
    double power = pow(10, floor(log10(range / TICKS)));
    double times = range / TICKS / power;
    return power * (times <= 1 ? 1 : times <= 2 ? 2 : times <= 5 ? 5 : 10);
}

static void draw_axes(Text *page, double seconds, double step, double highest) {
    for (int i = 0; i <= TICKS && i * step <= highest * 1.001; i++) {
        double y = BOTTOM - i * step / highest * (BOTTOM - TOP);
        markup(page,
               "<path class=\"grid\" d=\"M%d %.1fH%d\"/>"
               "<text class=\"number\" x=\"%d\" y=\"%.1f\">%s</text>",
               LEFT, y, RIGHT, LEFT - 6, y + 4, figure_rough(i * step).text);
    }
    double unit = seconds >= 3 * 3600 ? 3600 : seconds >= 3 * 60 ? 60 : 1;
    const char *unit_name = unit > 60 ? "h" : unit > 1 ? "min" : "s";
    double tick = round_step(seconds / unit);
    for (int i = 0; i <= TICKS && i * tick * unit <= seconds; i++) {
        double x = LEFT + i * tick * unit / seconds * (RIGHT - LEFT);
        markup(page,
               "<path class=\"grid\" d=\"M%.1f %dv5\"/>"
               "<text class=\"tick\" x=\"%.1f\" y=\"%d\">%g %s</text>",
               x, BOTTOM, x, BOTTOM + 19, i * tick, unit_name);
    }
}

static void draw_chart(Text *page, const Quantity *quantity, const Points *points, double seconds) {
    double highest = TICKS;
    for (size_t i = 0; i < points->count; i++)
        highest = MAX(highest, points->items[i].value);
    double step = round_step(highest);
    highest = ceil(highest / step) * step;
    markup(page,
           "<figure><figcaption>%s</figcaption><svg class=\"chart\" data-quantity=\"%s\" "
           "viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"%s\">\n",
           quantity->title, quantity->key, WIDTH, HEIGHT, quantity->title);
    draw_axes(page, seconds, step, highest);
    for (size_t i = 0; i < points->count; i++) {
        const Point *point = &points->items[i];
        if (!i || point[-1].campaign != point->campaign)
            markup(page, "\n<polyline class=\"%s\" points=\"",
                   colours[point->campaign % COUNT_OF(colours)]);
        markup(page, "%.1f,%.1f ", LEFT + point->seconds / seconds * (RIGHT - LEFT),
               BOTTOM - point->value / highest * (BOTTOM - TOP));
        if (i + 1 == points->count || point[1].campaign != point->campaign)
            markup(page, "\"/>");
    }
    markup(page, "</svg></figure>\n");
}

void charts_draw(Text *page, const Folder *folder) {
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
                       seconds / MOST_RATES);
        draw_chart(page, &quantities[i], &points, seconds);
        free(points.items);
    }
    markup(page, "</div>\n");
    free(spans);
}
