/* Draws lines against time, as SVG. */
#pragma once

#include "base/memory.h"
#include "base/text.h"

#include <jansson.h>
#include <stdbool.h>

/* The points of one line follow each other. Its number gives it its colour. */
typedef struct {
    size_t line;
    double seconds, value;
} Point;

typedef LIST(Point) Points;

typedef struct {
    const char *key, *title;
    double seconds;      /* the length of the time axis */
    double least_height; /* that the other axis reaches */
    bool logarithmic;
    const char *const *labels; /* for a legend, by the number of the line; or NULL */
} Plot;

/* The class that colours a line. */
const char *plot_colour(size_t line);
/* Adds the rate at which a counter of some samples rose, from 0 at `start`, on an axis of this
 * length. */
void plot_add_rates(Points *points, Point start, const json_t *samples, const char *key,
                    double axis);
void plot_draw(Text *page, const Plot *plot, const Points *points);
