/* Reads the fields of any JSON value, even NULL. One that is absent or of another type is "" or 0.
 */
#pragma once

#include <jansson.h>
#include <stdint.h>

const char *field_text(const json_t *object, const char *key) __attribute__((returns_nonnull));
uint64_t field_count(const json_t *object, const char *key);
double field_number(const json_t *object, const char *key);
/* The first object in an array whose field has this text, or NULL. */
json_t *field_find(const json_t *list, const char *key, const char *text);
