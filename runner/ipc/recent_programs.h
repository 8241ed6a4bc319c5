/* The programs that a worker ran before the one in flight, for a failure that needs the state they
 * left behind. It is part of the shared state, and empty when `count` is 0. */
#pragma once

#include "base/text.h"

#include <stdint.h>

enum { RECENT_PROGRAMS = 256, RECENT_TEXT_SIZE = 4 << 20 };

typedef struct {
    uint64_t count, written; /* programs and bytes, since the worker started */
    struct {
        uint64_t start;
        uint32_t size;
    } programs[RECENT_PROGRAMS];
    char text[RECENT_TEXT_SIZE]; /* a ring, like `programs` */
} RecentPrograms;

void recent_programs_add(RecentPrograms *recent, const char *text, size_t size);
/* How many of the latest are still there. */
size_t recent_programs_count(const RecentPrograms *recent);
/* Appends the text of one of those, counting from the oldest. */
void recent_programs_get(const RecentPrograms *recent, size_t index, Text *text);
