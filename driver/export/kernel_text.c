/* Shortens the sources of kernels/ to what one file uses. They are laid out as that folder's are: a
 * definition starts in the first column, and its other lines do not, but for a closing brace. */
#include "driver/export/c_text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define DEFINITION "#define CHANNEL "
#define TEST "if CHANNEL == "

static const char *next_line(const char *line) {
    line += strcspn(line, "\n");
    return line + (*line == '\n');
}

/* The value that every shader of the code defines, or -1. */
static long find_channel(const char *code) {
    long channel = -1;
    for (const char *next = code; (next = strstr(next, DEFINITION));) {
        next += strlen(DEFINITION);
        if (channel >= 0 && channel != strtol(next, NULL, 10))
            return -1;
        channel = strtol(next, NULL, 10);
    }
    return channel;
}

void c_text_resolve_channel(const char *code, Text *source) {
    enum { MOST_DEPTH = 8 };
    struct {
        bool is_of_channel, is_live, was_live;
    } levels[MOST_DEPTH + 1] = {{.is_live = true}};
    long channel = find_channel(code);
    size_t depth = 0;
    Text kept = {0};
    for (const char *line = text_string(source); *line && channel >= 0; line = next_line(line)) {
        bool opens = string_starts_with(line, "#if") && depth < MOST_DEPTH;
        if (opens) {
            depth++;
            levels[depth].is_of_channel = string_starts_with(line, "#" TEST);
            levels[depth].is_live = levels[depth - 1].is_live;
            levels[depth].was_live = false;
        }
        bool branches = depth && (opens || string_starts_with(line, "#el"));
        bool closes = depth && string_starts_with(line, "#endif");
        bool is_resolved = (branches || closes) && levels[depth].is_of_channel;
        if (is_resolved && branches) {
            bool holds = string_starts_with(line, "#else") ||
                         strtol(strstr(line, TEST) + strlen(TEST), NULL, 10) == channel;
            levels[depth].is_live = levels[depth - 1].is_live && !levels[depth].was_live && holds;
            levels[depth].was_live |= holds;
        }
        if (!is_resolved && levels[depth].is_live)
            text_append(&kept, line, (size_t)(next_line(line) - line));
        depth -= closes;
    }
    if (channel >= 0) {
        text_free(source);
        *source = kept;
    }
}

static size_t count_word(const char *text, const char *word, size_t size) {
    size_t count = 0;
    for (const char *end; *text; text = end) {
        end = *text == '"' || *text == '\'' ? text + 1 : c_text_skip_token(text);
        count += (size_t)(end - text) == size && strncmp(text, word, size) == 0;
    }
    return count;
}

/* The name of the function, the macro or the macro's kernel that this line starts, or NULL. */
static const char *defined_name(const char *line) {
    const char *open = line + strcspn(line, "(\n");
    const char *name = open;
    if (string_starts_with(line, "#define "))
        return line + strlen("#define ");
    while (name > line && (isalnum((unsigned char)name[-1]) || name[-1] == '_'))
        name--;
    if (*open != '(' || !isalpha((unsigned char)*line) || string_starts_with(line, "layout"))
        return NULL;
    /* The kernels of typed.cl have names that are pasted together. */
    if (name == line)
        return string_starts_with(line, "TYPED_") ? NULL : open + 1;
    return string_starts_with(name, "main(") ? NULL : name;
}

static const char *end_of_definition(const char *line) {
    bool is_function = *line != '#' && *c_text_skip_token(line) != '(';
    while (*next_line(line) && (is_function ? *line != '}' : next_line(line)[-2] == '\\'))
        line = next_line(line);
    return next_line(line);
}

bool c_text_drop_unused(const char *users, Text *source) {
    Text kept = {0};
    for (const char *line = text_string(source), *end; *line; line = end) {
        const char *name = defined_name(line);
        end = name ? end_of_definition(line) : next_line(line);
        bool is_unused =
            name && count_word(users, name, (size_t)(c_text_skip_token(name) - name)) <= 1;
        bool is_gap = *line == '\n' && (!kept.size || kept.bytes[kept.size - 2] == '\n');
        bool is_comment = string_starts_with(line, "//") || string_starts_with(line, "/*") ||
                          string_starts_with(line, " * ");
        /* Nothing else says what the numbers in a glUniform call mean. */
        bool is_of_uniform = string_starts_with(end, "layout(location");
        if (!is_unused && !is_gap && (!is_comment || is_of_uniform))
            text_append(&kept, line, (size_t)(end - line));
    }
    bool is_shorter = kept.size < source->size;
    text_free(source);
    *source = kept;
    return is_shorter;
}
