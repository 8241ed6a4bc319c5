#include "runner/ipc/recent_programs.h"

#include "base/memory.h"

#include <string.h>

void recent_programs_add(RecentPrograms *past, const char *text, size_t size, uint32_t lane) {
    if (size > RECENT_TEXT_SIZE)
        return;
    size_t start = past->written % RECENT_TEXT_SIZE;
    size_t first = MIN(size, RECENT_TEXT_SIZE - start);
    size_t slot = past->count % RECENT_PROGRAMS;
    memcpy(past->text + start, text, first);
    memcpy(past->text, text + first, size - first);
    past->programs[slot].start = past->written;
    past->programs[slot].size = (uint32_t)size;
    past->programs[slot].lane = lane;
    past->written += size;
    past->count++;
}

size_t recent_programs_count(const RecentPrograms *past) {
    size_t count = MIN(past->count, RECENT_PROGRAMS);
    while (count && past->written - past->programs[(past->count - count) % RECENT_PROGRAMS].start >
                        RECENT_TEXT_SIZE)
        count--;
    return count;
}

uint32_t recent_programs_get(const RecentPrograms *past, size_t index, Text *text) {
    size_t slot = (past->count - recent_programs_count(past) + index) % RECENT_PROGRAMS;
    size_t start = past->programs[slot].start % RECENT_TEXT_SIZE;
    size_t size = MIN(past->programs[slot].size, RECENT_TEXT_SIZE);
    size_t first = MIN(size, RECENT_TEXT_SIZE - start);
    text_append(text, past->text + start, first);
    text_append(text, past->text, size - first);
    return past->programs[slot].lane;
}
