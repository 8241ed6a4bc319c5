#include "finding/untested.h"

#include "base/json_field.h"
#include "finding/json.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* With its closing words, the line then fills two of a terminal's. */
enum { BRIEF_LENGTH = 150, MAX_WHAT_SIZE = 8 << 10 };

void untested_add(json_t *list, const char *what, const char *why) {
    if (!field_find(list, "what", what))
        json_array_append_new(list, json_pack("{so so}", "what", json_from_foreign(what), "why",
                                              json_from_foreign(why)));
}

void untested_format(json_t *list, const char *why, const char *format, ...) {
    char what[MAX_WHAT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(what, sizeof what, format, arguments);
    va_end(arguments);
    untested_add(list, what, why);
}

void untested_add_all(json_t *list, const json_t *more) {
    for (size_t i = 0; i < json_array_size(more); i++)
        untested_add(list, field_text(json_array_get(more, i), "what"),
                     field_text(json_array_get(more, i), "why"));
}

void untested_print_brief(const json_t *list, const char *where, Text *text) {
    Text line = {0};
    size_t named = 0;
    if (!json_array_size(list))
        return;
    for (bool after_bridge = false; named < json_array_size(list); named++) {
        const char *what = field_text(json_array_get(list, named), "what");
        bool is_bridge = string_starts_with(what, UNTESTED_BRIDGE) &&
                         !strchr(what + strlen(UNTESTED_BRIDGE), ' ');
        what += is_bridge ? strlen(UNTESTED_BRIDGE) : 0;
        if (named && line.size + strlen(what) > BRIEF_LENGTH)
            break;
        text_add(&line, !named ? "" : is_bridge && after_bridge ? ", " : "; ");
        text_add_plain(&line, what);
        after_bridge = is_bridge;
    }
    text_format(text, "Not tested: %.*s", 2 * BRIEF_LENGTH, text_string(&line));
    if (named < json_array_size(list))
        text_format(text, "; and %zu more", json_array_size(list) - named);
    text_format(text, ". %s says why.\n", where);
    text_free(&line);
}
