#include "runner/ipc/recent_programs.h"

#include "base/memory.h"

#include <string.h>

void recent_programs_add(RecentPrograms *recent, const char *text, size_t size) {
    if (size > RECENT_TEXT_SIZE)
        return;
    size_t start = recent->written % RECENT_TEXT_SIZE;
    size_t first = MIN(size, RECENT_TEXT_SIZE - start);
    size_t slot = recent->count % RECENT_PROGRAMS;
    memcpy(recent->text + start, text, first);
    memcpy(recent->text, text + first, size - first);
    recent->programs[slot].start = recent->written;
    recent->programs[slot].size = (uint32_t)size;
    recent->written += size;
    recent->count++;
}

size_t recent_programs_count(const RecentPrograms *recent) {
    size_t count = MIN(recent->count, RECENT_PROGRAMS);
    while (count &&
           recent->written - recent->programs[(recent->count - count) % RECENT_PROGRAMS].start >
               RECENT_TEXT_SIZE)
        count--;
    return count;
}

void recent_programs_get(const RecentPrograms *recent, size_t index, Text *text) {
    size_t slot = (recent->count - recent_programs_count(recent) + index) % RECENT_PROGRAMS;
    size_t start = recent->programs[slot].start % RECENT_TEXT_SIZE;
    size_t size = MIN(recent->programs[slot].size, RECENT_TEXT_SIZE);
    size_t first = MIN(size, RECENT_TEXT_SIZE - start);
    text_append(text, recent->text + start, first);
    text_append(text, recent->text, size - first);
}
