/* Writes HTML and XML in which every string stays text. */
#pragma once

#include "base/text.h"

#include <stdint.h>

/* Like text_format, but each %s is escaped for an element or a quoted attribute. Control characters
 * other than tab and line feed, characters that turn the direction of writing, and bytes that are
 * not UTF-8 are spelt out, as in \x1b. The conversions are %s, %d, %u, %zu, %lu, %02x, %.1f and %g.
 */
void markup(Text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Short strings for one use in a call. */
typedef struct {
    char text[40];
} Figure;

/* As in "12,345". */
Figure figure_count(uint64_t count);
/* As in "12k". */
Figure figure_rough(double value);
/* As in "2 h 5 min". */
Figure figure_duration(double seconds);
/* Seconds since 1970, as in "2026-01-31 22:00 UTC". */
Figure figure_date(double seconds);
