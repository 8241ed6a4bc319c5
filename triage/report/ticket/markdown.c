#include "triage/report/ticket/markdown.h"

#include <ctype.h>
#include <string.h>

static bool is_markup(const char *start, const char *at) {
    /* Within a word, as in GL_RGBA8, an underscore is only itself. */
    if (*at == '_')
        return at == start || !isalnum((unsigned char)at[-1]) || !isalnum((unsigned char)at[1]);
    return strchr("\\`*[]<>&#|~$@", *at) ||
           (at == start && strchr("-+=", *at) && !isalnum((unsigned char)at[1]));
}

void markdown_add_text(Text *text, const char *string) {
    for (const char *at = string; *at; at++) {
        if (is_markup(string, at))
            text_add(text, "\\");
        text_append(text, iscntrl((unsigned char)*at) ? " " : at, 1);
    }
}

void markdown_add_heading(Text *text, const char *heading) {
    text_format(text, "\n## %s\n", heading);
}

void markdown_add_item(Text *text, const char *marker, Text *words) {
    if (!words->size)
        return;
    text_add(text, marker);
    markdown_add_text(text, words->bytes);
    text_add(text, "\n");
    text_clear(words);
}

void markdown_add_paragraph(Text *text, Text *words) {
    markdown_add_item(text, "\n", words);
}

void markdown_add_block(Text *text, const char *introduction, Text *lines) {
    if (!lines->size)
        return;
    text_add(text, "\n");
    markdown_add_text(text, introduction);
    text_add(text, "\n\n");
    /* A lone carriage return ends a line too, and the rest would be outside the block. */
    for (const char *line = lines->bytes; *line;) {
        size_t length = strcspn(line, "\r\n");
        text_format(text, "%s%.*s\n", length ? "    " : "", (int)length, line);
        line += length + (line[length] != '\0') + string_starts_with(line + length, "\r\n");
    }
    text_clear(lines);
}
