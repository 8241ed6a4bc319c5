#include "finding/paste.h"

#include "base/memory.h"
#include "base/text.h"
#include "program/parse.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

/* Nothing wraps text to fewer columns. */
enum { NARROWEST_WRAP = 50 };

bool paste_is_unpacked(const void *bytes, size_t size, Error *error) {
    static const struct {
        const char *name, *command, *magic;
        size_t offset;
    } kinds[] = {
        {"a gzip file", "gunzip", "\x1f\x8b\x08"},
        {"an xz file", "unxz", "\3757zXZ"},
        {"a Zstandard file", "unzstd", "\x28\xb5\x2f\xfd"},
        {"a bzip2 file", "bunzip2", "1AY&SY", 4},
        {"an LZ4 file", "unlz4", "\x04\x22\x4d\x18"},
        {"a zip archive", "unzip", "PK\x03\x04"},
        {"a 7-Zip archive", "7z x", "7z\xbc\xaf\x27\x1c"},
        {"a tar archive", "tar xf", "ustar", 257},
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        size_t length = strlen(kinds[i].magic);
        if (size >= kinds[i].offset + length &&
            memcmp((const char *)bytes + kinds[i].offset, kinds[i].magic, length) == 0 &&
            !parse_has_header(bytes, size))
            return error_set(error, 0, "is %s, and no program: unpack it first, with %s",
                             kinds[i].name, kinds[i].command);
    }
    return true;
}

/* The start of a line, counted from 1 as lines_next does; or NULL. */
static char *find_line(const Lines *lines, uint32_t number) {
    char *at = lines->text;
    for (; number > 1 && *at; number--) {
        at += strcspn(at, "\r\n");
        at += string_starts_with(at, "\r\n") ? 2 : *at != '\0';
    }
    return number == 1 && *at ? at : NULL;
}

/* The character's code, or 0 if the bytes are not UTF-8. */
static unsigned decode(const unsigned char *bytes, size_t *length) {
    *length = *bytes >= 0xf0 ? 4 : *bytes >= 0xe0 ? 3 : 2;
    unsigned code = *bytes & 0x7fU >> *length;
    for (size_t i = 1; i < *length; i++) {
        if (*bytes < 0xc2 || (bytes[i] & 0xc0) != 0x80)
            return 0;
        code = code << 6 | (bytes[i] & 0x3fU);
    }
    return code;
}

static bool name_character(const char *line, Error *error) {
    static const struct {
        unsigned first, last;
        const char *name, *advice;
    } known[] = {
        {0x00ad, 0x00ad, "a soft hyphen", "delete it"},
        {0x00d7, 0x00d7, "a multiplication sign", "write 'x'"},
        {0x2000, 0x200a, "a typographic space", "write a plain space"},
        {0x200b, 0x200f, "an invisible character", "delete it"},
        {0x2010, 0x2015, "a typographic dash", "write '-'"},
        {0x2018, 0x201f, "a curly quote", "delete it"},
        {0x2026, 0x2026, "an ellipsis", "the line may have been cut short"},
        {0x202f, 0x202f, "a typographic space", "write a plain space"},
        {0x2060, 0x2060, "an invisible character", "delete it"},
        {0x2192, 0x2192, "an arrow", "write '->'"},
        {0x2212, 0x2212, "a minus sign", "write '-'"},
    };
    size_t length = 1;
    for (size_t at = 0, column = 1; line[at]; at += length, column++) {
        const unsigned char *bytes = (const unsigned char *)line + at;
        length = 1;
        if (*bytes < 0x80)
            continue;
        unsigned code = decode(bytes, &length);
        if (!code)
            return !error_set(error, error->line,
                              "column %zu has the stray byte 0x%02X, which is not UTF-8", column,
                              *bytes);
        /* The parser takes these for spaces. */
        if (code == 0xa0 || code == 0xfeff)
            continue;
        size_t i = 0;
        while (i < COUNT_OF(known) && (code < known[i].first || code > known[i].last))
            i++;
        return !error_set(error, error->line, "column %zu has %s, U+%04X: %s", column,
                          i < COUNT_OF(known) ? known[i].name : "a stray character", code,
                          i < COUNT_OF(known) ? known[i].advice
                                              : "a program is ASCII, except in its comments");
    }
    return false;
}

static bool name_markup(const char *line, Error *error) {
    static const char *const marks[][2] = {
        {">*", "starts with '>', as a quotation in a mail does: remove that from every line"},
        {"```*", "is a Markdown fence, '```': delete it"},
        {"*&gt;*", "has the HTML entity '&gt;': write '>'"},
        {"*&nbsp;*", "has the HTML entity '&nbsp;': write a space"},
        {"*\\\\[][>_]*", "has a backslash that Markdown put there: delete it"},
        {"*=3D*", "has '=3D', which is a mail's quoted-printable '=': decode the mail first"},
    };
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (fnmatch(marks[i][0], line + strspn(line, " \t"), 0) == 0)
            return !error_set(error, error->line, "this line %s", marks[i][1]);
    return false;
}

/* A comment or a note would swallow any line, so a mistake after one is not enough. */
static bool may_continue(const char *line, const Error *error) {
    size_t length = strcspn(line, "\r\n");
    const char *comment = memchr(line, '#', length);
    line += strspn(line, " \t");
    if (!comment && !string_starts_with(line, "driver ") && !string_starts_with(line, "symptom "))
        return length;
    bool is_step_number = comment && comment[1] == ' ' && isdigit((unsigned char)comment[2]);
    return length >= NARROWEST_WRAP && !is_step_number &&
           (strstr(error->message, "is neither a timeline") ||
            strstr(error->message, "expected the header"));
}

/* Whether the parser gets past this line and the next, once they are one. */
static bool join_helps(const Lines *lines, uint32_t first, const Error *error) {
    const char *line = find_line(lines, first);
    const char *next = find_line(lines, first + 1);
    if (!line || !next || !next[strspn(next, " \t")] || strchr("\r\n", next[strspn(next, " \t")]) ||
        !may_continue(line, error))
        return false;
    bool helps = false;
    /* A long word may have been broken too. */
    for (const char *const *joint = (const char *const[]){" ", "", NULL}; *joint && !helps;
         joint++) {
        Text joined = {0};
        Program program;
        Error later = {0};
        text_append(&joined, lines->text, (size_t)(line - lines->text) + strcspn(line, "\r\n"));
        text_format(&joined, "%s%s", *joint, next);
        helps = parse_program(joined.bytes, joined.size, &program, &later) || later.line > first;
        program_free(&program);
        text_free(&joined);
    }
    return helps;
}

static void name_wrapped_line(const Lines *lines, Error *error) {
    Error cause = *error;
    for (uint32_t first = cause.line - 1; first <= cause.line; first++) {
        if (join_helps(lines, first, &cause)) {
            error_set(error, cause.line,
                      "line %u seems to have been wrapped onto line %u, so join them: %s", first,
                      first + 1, cause.message);
            return;
        }
    }
}

void paste_explain(const void *bytes, size_t size, Error *error) {
    Lines lines;
    Program program;
    /* What parses and is not legal has arrived whole. */
    bool parses = parse_program(bytes, size, &program, &(Error){0});
    program_free(&program);
    lines_open(&lines, bytes, size);
    const char *start = parses ? NULL : find_line(&lines, error->line);
    if (start && !memchr(lines.text, '\0', (size_t)(lines.end - lines.text))) {
        char *line = string_format("%.*s", (int)strcspn(start, "#\r\n"), start);
        if (!name_character(line, error) && !name_markup(line, error))
            name_wrapped_line(&lines, error);
        free(line);
    }
    lines_close(&lines);
}
