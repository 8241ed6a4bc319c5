#include "base/text.h"

#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void text_append(Text *text, const char *bytes, size_t size) {
    RESERVE(text->bytes, text->capacity, text->size + size + 1);
    memcpy(text->bytes + text->size, bytes, size);
    text->size += size;
    text->bytes[text->size] = '\0';
}

void text_add(Text *text, const char *string) {
    text_append(text, string, strlen(string));
}

/* Programs are mostly numbers and are printed for every run, which printf makes slow. */
void text_add_number(Text *text, unsigned long long number) {
    char digits[20];
    size_t first = sizeof digits;
    do {
        digits[--first] = (char)('0' + number % 10);
        number /= 10;
    } while (number);
    text_append(text, digits + first, sizeof digits - first);
}

__attribute__((format(printf, 2, 0))) static void add_formatted(Text *text, const char *format,
                                                                va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments);
    RESERVE(text->bytes, text->capacity, text->size + size + 1);
    vsnprintf(text->bytes + text->size, size + 1, format, again);
    text->size += size;
    va_end(again);
}

void text_format(Text *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    add_formatted(text, format, arguments);
    va_end(arguments);
}

void text_add_plain(Text *text, const char *string) {
    for (; *string; string++)
        text_append(text, *string >= ' ' && *string <= '~' ? string : "?", 1);
}

const char *text_string(const Text *text) {
    return text->bytes ? text->bytes : "";
}

void text_clear(Text *text) {
    text->size = 0;
    if (text->bytes)
        text->bytes[0] = '\0';
}

char *text_take(Text *text) {
    char *string = text->bytes ? text->bytes : memory_copy_string("");
    *text = (Text){0};
    return string;
}

void text_free(Text *text) {
    free(text->bytes);
    *text = (Text){0};
}

char *string_format(const char *format, ...) {
    Text text = {0};
    va_list arguments;
    va_start(arguments, format);
    add_formatted(&text, format, arguments);
    va_end(arguments);
    return text_take(&text);
}

void string_copy_plain(char *array, size_t size, const char *string) {
    Text plain = {0};
    text_add_plain(&plain, string);
    snprintf(array, size, "%s", text_string(&plain));
    text_free(&plain);
}

bool string_starts_with(const char *string, const char *start) {
    return strncmp(string, start, strlen(start)) == 0;
}
