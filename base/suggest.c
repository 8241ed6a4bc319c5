#include "base/suggest.h"

#include "base/memory.h"

#include <ctype.h>

/* No word that can be suggested is this long. */
enum { MOST_LETTERS = 64 };

/* The Levenshtein distance, without regard to case. */
static size_t distance(const char *word, size_t length, const char *other) {
    size_t row[MOST_LETTERS + 1];
    for (size_t i = 0; i < COUNT_OF(row); i++)
        row[i] = i;
    for (; *other; other++) {
        size_t diagonal = row[0]++;
        for (size_t i = 1; i <= length; i++) {
            size_t changed =
                diagonal + (tolower((unsigned char)word[i - 1]) != tolower((unsigned char)*other));
            diagonal = row[i];
            row[i] = MIN(changed, MIN(row[i], row[i - 1]) + 1);
        }
    }
    return row[length];
}

void suggestion_offer(Suggestion *nearest, const char *word) {
    size_t found = distance(nearest->typed, MIN(nearest->length, MOST_LETTERS), word);
    if (!nearest->word || found < nearest->distance) {
        nearest->word = word;
        nearest->distance = found;
    }
}
