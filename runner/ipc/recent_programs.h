/* The programs that a worker ran before those in flight, for a failure that needs the state they
 * left behind. It is part of the exchange, and empty when `count` is 0. */
#pragma once

#include "base/text.h"

#include <stdint.h>

enum { PAST_PROGRAMS = 256, PAST_TEXT_SIZE = 4 << 20 };

typedef struct {
    uint64_t count, written; /* programs and bytes, since the worker started */
    struct {
        uint64_t start;
        uint32_t size, lane;
    } programs[PAST_PROGRAMS];
    char text[PAST_TEXT_SIZE]; /* a ring, like `programs` */
} Past;

void past_add(Past *past, const char *text, size_t size, uint32_t lane);
/* How many of the latest are still there. */
size_t past_count(const Past *past);
/* Appends the text of one of those, counting from the oldest, and returns the lane that it had. */
uint32_t past_get(const Past *past, size_t index, Text *text);
