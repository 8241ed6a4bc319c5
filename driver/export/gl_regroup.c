/* Puts the set-up and the tear-down of GL's objects in the order in which a person writes them. */
#include "driver/export/recorder.h"

#include <stdlib.h>

static bool is_call(const Statement *statement, Phase phase, const char *start) {
    return statement->place.phase == phase && string_starts_with(statement->text, start);
}

static bool is_binding(const Statement *statement) {
    return is_call(statement, PHASE_SETUP, "glBindBuffer(") ||
           is_call(statement, PHASE_SETUP, "glBindTexture(");
}

static bool is_upload(const Statement *statement) {
    return is_call(statement, PHASE_SETUP, "glBufferSubData(") ||
           is_call(statement, PHASE_SETUP, "glTexSubImage");
}

/* The place after the calls that follow the object's first binding, and give it its storage; or 0
 * if this is that binding. */
static size_t find_end_of_making(const Statements *run, size_t binding) {
    size_t end = 0;
    while (strcmp(run->items[end].text, run->items[binding].text) != 0)
        end++;
    if (end++ == binding)
        return 0;
    while (!is_call(&run->items[end], PHASE_SETUP, "glGen") &&
           !is_call(&run->items[end], PHASE_SETUP, "glBind"))
        end++;
    return end;
}

void gl_regroup_uploads(Statements *run) {
    Statement *items = run->items;
    for (size_t binding = 0; binding + 1 < run->count; binding++) {
        size_t place = is_binding(&items[binding]) && is_upload(&items[binding + 1])
                           ? find_end_of_making(run, binding)
                           : 0;
        if (place)
            *items[binding].text = '\0';
        for (; place && binding + 1 < run->count && is_upload(&items[binding + 1]); place++) {
            Statement upload = items[++binding];
            memmove(&items[place + 1], &items[place], (binding - place) * sizeof upload);
            items[place] = upload;
        }
    }
}

#define ONE_NAME "(1, &"

static void add_name(const Statement *deletion, Text *names) {
    const char *name = strstr(deletion->text, ONE_NAME) + strlen(ONE_NAME);
    text_format(names, "%s%.*s", names->size ? ", " : "", (int)strcspn(name, ")"), name);
}

void gl_regroup_deletions(Statements *run) {
    Statement *end = run->items + run->count;
    for (Statement *first = run->items; first < end; first++) {
        if (!is_call(first, PHASE_TEARDOWN, "glDelete") || !strstr(first->text, ONE_NAME))
            continue;
        char *call = string_format("%.*s", (int)strcspn(first->text, "("), first->text);
        Text names = {0};
        size_t count = 0;
        for (Statement *next = first;
             next < end && (!*next->text || is_call(next, PHASE_TEARDOWN, call)); next++) {
            if (!*next->text)
                continue;
            add_name(next, &names);
            if (count++)
                *next->text = '\0';
        }
        if (count > 1) {
            free(first->text);
            first->text = string_format("%s(%zu, (GLuint[]){%s});", call, count, names.bytes);
        }
        text_free(&names);
        free(call);
    }
}
