#include "triage/report/page/plot.h"

#include "triage/report/campaign_dir.h"
#include "triage/report/markup.h"

#include <math.h>

enum { WIDTH = 480, HEIGHT = 210, LEFT = 44, RIGHT = 458, TOP = 10, BOTTOM = 184, TICKS = 5 };
/* A rate over a shorter part of the plot than this is mostly noise. */
enum { MOST_RATES = 80 };
/* A damaged file may hold anything. */
#define LEAST_LOGGED 1e-2
#define MOST_VALUE 1e18

/* If it is logarithmic, these are powers of ten. */
typedef struct {
    double lowest, highest, step;
} Scale;

const char *plot_colour(size_t line) {
    static const char *const colours[] = {"c0", "c1", "c2", "c3", "c4", "c5"};
    return colours[line % COUNT_OF(colours)];
}

void plot_add_rates(Points *points, Point start, const json_t *samples, const char *key,
                    double axis) {
    size_t count = json_array_size(samples);
    double length = field_number(json_array_get(samples, count - 1), "seconds");
    Point last = start;
    for (size_t i = 0; i < count; i++) {
        const json_t *sample = json_array_get(samples, i);
        Point now = {start.line, start.seconds + MIN(field_number(sample, "seconds"), length),
                     field_number(sample, key)};
        double gap = now.seconds - last.seconds;
        double left = start.seconds + length - now.seconds;
        if (gap <= 0 || (i + 1 < count && MIN(gap, left) < axis / MOST_RATES))
            continue;
        double rate = MAX(now.value - last.value, 0) / gap;
        LIST_ADD(*points, (Point){start.line, last.seconds, rate});
        LIST_ADD(*points, (Point){start.line, now.seconds, rate});
        last = now;
    }
}

/* 1, 2 or 5 times a power of ten, of which TICKS or fewer cover the range. */
static double round_step(double range) {
    double power = pow(10, floor(log10(range / TICKS)));
    double times = range / TICKS / power;
    return power * (times <= 1 ? 1 : times <= 2 ? 2 : times <= 5 ? 5 : 10);
}

static double height_of(const Plot *plot, double value) {
    value = MIN(value, MOST_VALUE);
    return plot->logarithmic ? log10(MAX(value, LEAST_LOGGED)) : value;
}

static Scale choose_scale(const Plot *plot, const Points *points) {
    Scale scale = {0, height_of(plot, plot->least_height)};
    for (size_t i = 0; i < points->count; i++) {
        double height = height_of(plot, points->items[i].value);
        scale.lowest = MIN(scale.lowest, floor(height));
        scale.highest = MAX(scale.highest, height);
    }
    double range = scale.highest - scale.lowest;
    scale.step = plot->logarithmic ? ceil(range / (2 * TICKS)) : round_step(range);
    scale.highest = scale.lowest + ceil(range / scale.step) * scale.step;
    return scale;
}

static double y_of(Scale scale, double height) {
    return BOTTOM - (height - scale.lowest) / (scale.highest - scale.lowest) * (BOTTOM - TOP);
}

static void draw_grid(Text *page, const Plot *plot, Scale scale) {
    for (long i = 0; i <= lround((scale.highest - scale.lowest) / scale.step); i++) {
        double height = scale.lowest + (double)i * scale.step;
        double y = y_of(scale, height);
        markup(page,
               "<path class=\"grid\" d=\"M%d %.1fH%d\"/>"
               "<text class=\"number\" x=\"%d\" y=\"%.1f\">%s</text>",
               LEFT, y, RIGHT, LEFT - 6, y + 4,
               figure_rough(plot->logarithmic ? pow(10, height) : height).text);
    }
}

static void draw_time_axis(Text *page, double seconds) {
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

static bool starts_line(const Points *points, size_t index) {
    return !index || index == points->count ||
           points->items[index - 1].line != points->items[index].line;
}

static void draw_legend(Text *page, const Plot *plot, const Points *points) {
    markup(page, "<p class=\"legend\">");
    for (size_t i = 0; i < points->count; i++)
        if (starts_line(points, i))
            markup(page, "<span><i class=\"key %s\"></i>%s</span>",
                   plot_colour(points->items[i].line), plot->labels[points->items[i].line]);
    markup(page, "</p>");
}

void plot_draw(Text *page, const Plot *plot, const Points *points) {
    Scale scale = choose_scale(plot, points);
    markup(page,
           "<figure><figcaption>%s</figcaption><svg class=\"chart\" data-quantity=\"%s\" "
           "viewBox=\"0 0 %d %d\" role=\"img\" aria-label=\"%s\">\n",
           plot->title, plot->key, WIDTH, HEIGHT, plot->title);
    draw_grid(page, plot, scale);
    draw_time_axis(page, plot->seconds);
    for (size_t i = 0; i < points->count; i++) {
        const Point *point = &points->items[i];
        if (starts_line(points, i))
            markup(page, "\n<polyline class=\"%s\" points=\"", plot_colour(point->line));
        /* A line of one point is drawn as a dot. */
        for (int again = 0; again <= (starts_line(points, i) && starts_line(points, i + 1));
             again++)
            markup(page, "%.1f,%.1f ", LEFT + point->seconds / plot->seconds * (RIGHT - LEFT),
                   y_of(scale, height_of(plot, point->value)));
        if (starts_line(points, i + 1))
            markup(page, "\"/>");
    }
    markup(page, "</svg>");
    if (plot->labels)
        draw_legend(page, plot, points);
    markup(page, "</figure>\n");
}
