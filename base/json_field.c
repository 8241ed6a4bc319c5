#include "base/json_field.h"

#include "base/memory.h"

#include <string.h>

const char *field_text(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

uint64_t field_count(const json_t *object, const char *key) {
    return MAX(json_integer_value(json_object_get(object, key)), 0);
}

double field_number(const json_t *object, const char *key) {
    return MAX(json_number_value(json_object_get(object, key)), 0);
}

json_t *field_find(const json_t *list, const char *key, const char *text) {
    for (size_t i = 0; i < json_array_size(list); i++)
        if (strcmp(field_text(json_array_get(list, i), key), text) == 0)
            return json_array_get(list, i);
    return NULL;
}
