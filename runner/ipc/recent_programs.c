#include "runner/ipc/recent_programs.h"

#include "base/memory.h"

#include <string.h>

void past_add(Past *past, const char *text, size_t size, uint32_t lane) {
    if (size > PAST_TEXT_SIZE)
        return;
    size_t start = past->written % PAST_TEXT_SIZE;
    size_t first = MIN(size, PAST_TEXT_SIZE - start);
    size_t slot = past->count % PAST_PROGRAMS;
    memcpy(past->text + start, text, first);
    memcpy(past->text, text + first, size - first);
    past->programs[slot].start = past->written;
    past->programs[slot].size = (uint32_t)size;
    past->programs[slot].lane = lane;
    past->written += size;
    past->count++;
}

size_t past_count(const Past *past) {
    size_t count = MIN(past->count, PAST_PROGRAMS);
    while (count && past->written - past->programs[(past->count - count) % PAST_PROGRAMS].start >
                        PAST_TEXT_SIZE)
        count--;
    return count;
}

uint32_t past_get(const Past *past, size_t index, Text *text) {
    size_t slot = (past->count - past_count(past) + index) % PAST_PROGRAMS;
    size_t start = past->programs[slot].start % PAST_TEXT_SIZE;
    size_t size = MIN(past->programs[slot].size, PAST_TEXT_SIZE);
    size_t first = MIN(size, PAST_TEXT_SIZE - start);
    text_append(text, past->text + start, first);
    text_append(text, past->text, size - first);
    return past->programs[slot].lane;
}
