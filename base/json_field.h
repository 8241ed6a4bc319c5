/* Reads the fields of any JSON value, even NULL. A missing or mistyped field is "" or 0. */
#pragma once

#include <jansson.h>
#include <stdint.h>

const char *field_text(const json_t *object, const char *key) __attribute__((returns_nonnull));
uint64_t field_count(const json_t *object, const char *key);
double field_number(const json_t *object, const char *key);
/* The first object in an array whose field has this text, or NULL. */
json_t *field_find(const json_t *list, const char *key, const char *text);

/* Declares `item` as each element of an array in turn. Any other value has none. */
// NOLINTBEGIN(bugprone-macro-parentheses)
#define FOR_EACH_ITEM(item, array)                                                                 \
    for (size_t item##_index = 0, item##_once = 1; item##_once; item##_once = 0)                   \
        for (json_t * item; (item = json_array_get(array, item##_index)); item##_index++)
// NOLINTEND(bugprone-macro-parentheses)
