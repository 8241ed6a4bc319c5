#include "driver/export/c_text.h"

#include "driver/export/export.h"
#include "driver/spelling/spelling.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { COLUMNS = 100, CONTINUATION = 4 };

static int compare(const Entry *entry, const char *word, size_t size) {
    int order = strncmp(entry->word, word, size);
    return order ? order : entry->word[size] != '\0';
}

/* Where it is, or belongs. */
static size_t place_of(const Vocabulary *vocabulary, const char *word, size_t size) {
    size_t low = 0;
    for (size_t high = vocabulary->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (compare(&vocabulary->items[middle], word, size) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool has(const Vocabulary *vocabulary, const char *word, size_t size) {
    size_t place = place_of(vocabulary, word, size);
    return place < vocabulary->count && compare(&vocabulary->items[place], word, size) == 0;
}

bool vocabulary_has_any(const Vocabulary *vocabulary, const char *words) {
    for (size_t size; (size = strcspn(words, " \n")); words += size + (words[size] == ' '))
        if (has(vocabulary, words, size))
            return true;
    return false;
}

static size_t *count_of(Vocabulary *vocabulary, const char *word, size_t size) {
    size_t place = place_of(vocabulary, word, size);
    if (!has(vocabulary, word, size)) {
        LIST_ADD(*vocabulary, (Entry){0});
        Entry *entry = &vocabulary->items[place];
        memmove(entry + 1, entry, (vocabulary->count - 1 - place) * sizeof *entry);
        *entry = (Entry){string_format("%.*s", (int)size, word)};
    }
    return &vocabulary->items[place].count;
}

size_t *vocabulary_count(Vocabulary *vocabulary, const char *word) {
    return count_of(vocabulary, word, strlen(word));
}

const char *c_text_skip_token(const char *code) {
    const char *end = code + 1;
    if (code[0] == '/' && code[1] == '*') {
        end = strstr(code + 2, "*/");
        return end ? end + 2 : code + strlen(code);
    }
    if (*code == '"' || *code == '\'') {
        while (*end && *end != *code)
            end += *end == '\\' && end[1] ? 2 : 1;
        return end + (*end != '\0');
    }
    while ((isalnum((unsigned char)*code) || *code == '_') &&
           (isalnum((unsigned char)*end) || *end == '_'))
        end++;
    return end;
}

void vocabulary_read(Vocabulary *vocabulary, const char *code) {
    while (*code) {
        const char *end = c_text_skip_token(code);
        if (isalpha((unsigned char)*code) || *code == '_')
            *count_of(vocabulary, code, (size_t)(end - code)) = 1;
        code = end;
    }
}

void vocabulary_free(Vocabulary *vocabulary) {
    for (size_t i = 0; i < vocabulary->count; i++)
        free(vocabulary->items[i].word);
    free(vocabulary->items);
}

/* Up to the next comma that a space follows, or the end of the line. */
static const char *skip_to_comma(const char *code, bool skips_braces) {
    for (int depth = 0; *code && *code != '\n'; code = c_text_skip_token(code)) {
        if (code[0] == ',' && code[1] == ' ' && (depth <= 0 || !skips_braces))
            break;
        depth += (*code == '{') - (*code == '}');
    }
    return code + (*code == ',');
}

/* A list in braces stays on one line if it fits one. */
static const char *skip_piece(const char *code, size_t room) {
    const char *end = skip_to_comma(code, true);
    end = (size_t)(end - code) <= room ? end : skip_to_comma(code, false);
    const char *bar = memmem(code, (size_t)(end - code), " | ", strlen(" | "));
    return (size_t)(end - code) <= room || !bar ? end : bar + strlen(" |");
}

void c_text_wrap(const char *code, Text *text) {
    while (*code) {
        size_t indent = strspn(code, " ") + CONTINUATION;
        for (size_t column = 0; *code && *code != '\n';) {
            const char *end = skip_piece(code, COLUMNS - MIN(indent, COLUMNS));
            if (column && column + (size_t)(end - code) > COLUMNS) {
                text_format(text, "\n%*s", (int)indent - 1, "");
                column = indent - 1;
            }
            text_append(text, code, (size_t)(end - code));
            column += (size_t)(end - code);
            code = end;
        }
        if (*code)
            text_append(text, code++, 1);
    }
}

void c_text_replace(Text *text, const char *old, const char *new) {
    Text replaced = {0};
    const char *rest = text_string(text);
    for (const char *found; (found = strstr(rest, old)); rest = found + strlen(old)) {
        text_append(&replaced, rest, (size_t)(found - rest));
        text_add(&replaced, new);
    }
    text_add(&replaced, rest);
    text_free(text);
    *text = replaced;
}

static void add_line_of_string(const char *line, size_t size, Text *text) {
    Text quoted = {0};
    while (size) {
        size_t part = size + 1;
        do {
            text_clear(&quoted);
            spell_string(line, --part, &quoted);
        } while (quoted.size > COLUMNS - CONTINUATION - strlen(";"));
        const char *space = part < size ? memrchr(line, ' ', part) : NULL;
        part = space ? (size_t)(space + 1 - line) : part;
        text_add(text, "\n    ");
        spell_string(line, part, text);
        line += part;
        size -= part;
    }
    text_free(&quoted);
}

void c_text_define(const char *name, const char *string, Text *text) {
    text_format(text, "const char %s[] =%s", name, *string ? "" : " \"\"");
    do {
        size_t size = strcspn(string, "\n");
        size += string[size] == '\n';
        /* The backslashes of a macro are lined up in the last column, where quotes do not fit. */
        size_t kept = size;
        bool is_continued = size > strlen(" \\\n") && string[size - 2] == '\\';
        for (kept -= is_continued ? strlen("\\\n") : 0;
             is_continued && kept && string[kept - 1] == ' ';)
            kept--;
        char *line = string_format("%.*s%s", (int)kept, string, is_continued ? " \\\n" : "");
        add_line_of_string(line, strlen(line), text);
        free(line);
        string += size;
    } while (*string);
    text_add(text, ";\n");
}

void export_add_comment(Text *text, const char *string) {
    Text plain = {0};
    text_add_plain(&plain, string);
    /* A comment's start draws a warning, and so does a trigraph. A backslash could join lines. */
    for (const char *next = text_string(&plain); *next; next++) {
        const char *last = text->size ? &text->bytes[text->size - 1] : " ";
        if ((*last == '*' && *next == '/') || (*last == '/' && *next == '*') ||
            (*last == '?' && *next == '?'))
            text_add(text, " ");
        text_append(text, next, 1);
        if (*next == '\\' && !next[1 + strspn(next + 1, " ")])
            text_add(text, ".");
    }
    text_free(&plain);
}
