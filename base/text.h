/* A growing string. A zeroed Text is empty; it owns its bytes until text_free or text_take. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    char *bytes;
    size_t size, capacity;
} Text;

void text_append(Text *text, const char *bytes, size_t size);
void text_add(Text *text, const char *string);
void text_add_number(Text *text, unsigned long long number);
void text_format(Text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* Adds foreign text as printable ASCII on one line: every other byte becomes '?'. */
void text_add_plain(Text *text, const char *string);
const char *text_string(const Text *text) __attribute__((returns_nonnull));
void text_clear(Text *text);
/* Hands the string to the caller, and leaves the Text empty. */
char *text_take(Text *text) __attribute__((returns_nonnull));
void text_free(Text *text);

/* A new string, which the caller frees. */
char *string_format(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));
/* Copies foreign text into an array as text_add_plain would, cutting it to fit. */
void string_copy_plain(char *array, size_t size, const char *string);

bool string_starts_with(const char *string, const char *start);

static inline const char *plural(size_t count) {
    return count == 1 ? "" : "s";
}
