#include "base/lines.h"

#include "base/memory.h"
#include "base/status.h"

#include <ctype.h>
#include <errno.h>
#include <iconv.h>
#include <stdlib.h>
#include <string.h>

static bool starts_with(const void *bytes, size_t size, const char *mark) {
    return size >= strlen(mark) && memcmp(bytes, mark, strlen(mark)) == 0;
}

/* Returns the size of the UTF-8 text. A NUL stands for the first invalid sequence, and ends the
 * text, so that its line is refused as damaged. Half a character at the end is a cut file. */
static size_t convert_utf16(Lines *lines, const void *bytes, size_t size, size_t capacity) {
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1)
        fatal("cannot read UTF-16: iconv: %s", strerror(errno));
    char *in = (char *)bytes;
    char *out = lines->text;
    lines->bad_utf16 = iconv(converter, &in, &size, &out, &capacity) == SIZE_MAX && errno == EILSEQ;
    iconv_close(converter);
    *out = '\0';
    return (size_t)(out - lines->text) + lines->bad_utf16;
}

void lines_open(Lines *lines, const void *bytes, size_t size) {
    char *text = memory_uninitialized(2 * size + 1);
    *lines = (Lines){.text = text, .next = text};
    if (starts_with(bytes, size, "\xff\xfe") || starts_with(bytes, size, "\xfe\xff"))
        size = convert_utf16(lines, bytes, size, 2 * size);
    else if (size)
        memcpy(text, bytes, size);
    lines->end = text + size;
    *lines->end = '\0';
}

static void blank_out_spaces(char *line, const char *end) {
    static const char *const spaces[] = {"\t", "\f", "\v", "\x1a", "\xc2\xa0", "\xef\xbb\xbf"};
    for (; line < end; line++) {
        if (*line >= ' ' && *line <= '~')
            continue;
        for (size_t i = 0; i < COUNT_OF(spaces); i++)
            if (starts_with(line, (size_t)(end - line), spaces[i]))
                memset(line, ' ', strlen(spaces[i]));
    }
}

char *lines_next(Lines *lines) {
    while (lines->next < lines->end) {
        char *line = lines->next;
        char *end = line;
        lines->number++;
        for (; end < lines->end && *end != '\n' && *end != '\r'; end++)
            if (!*end && !lines->damage)
                lines->damage = lines->number;
        lines->next = end + (end[0] == '\r' && end[1] == '\n' ? 2 : 1);
        char *comment = memchr(line, '#', (size_t)(end - line));
        end = comment ? comment : end;
        blank_out_spaces(line, end);
        while (end > line && end[-1] == ' ')
            end--;
        *end = '\0';
        line += strspn(line, " ");
        if (*line)
            return line;
    }
    return NULL;
}

void lines_close(Lines *lines) {
    free(lines->text);
    *lines = (Lines){0};
}

char *lines_cut_word(char **line) {
    char *word = *line;
    char *at = word;
    for (; *at && *at != ' '; at++)
        if (*at >= 'A' && *at <= 'Z')
            *at += 'a' - 'A';
    while (*at == ' ')
        *at++ = '\0';
    *line = at;
    return word;
}

bool lines_number(const char *word, uint64_t *number) {
    if (!isdigit((unsigned char)word[0]))
        return false;
    char *end = NULL;
    errno = 0;
    *number = strtoull(word, &end, word[1] == 'x' ? 16 : 10);
    return !errno && !*end;
}

bool lines_header(Lines *lines, const char *magic, unsigned newest, uint64_t *version,
                  Error *error) {
    char *line = lines_next(lines);
    if (lines->damage && lines->bad_utf16)
        return lines_intact(lines, error);
    if (lines->damage)
        return error_set(error, lines->damage,
                         "this line holds a NUL byte: the file is damaged, or is UTF-16 with no "
                         "byte-order mark");
    if (!line)
        return error_set(error, MAX(lines->number, 1), "there is no '%s %u' header: it is empty",
                         magic, newest);
    const char *word = lines_cut_word(&line);
    if (strcmp(word, magic) != 0)
        return error_set(error, lines->number, "expected the header '%s %u', found '%.40s'", magic,
                         newest, word);
    bool numbered = lines_number(lines_cut_word(&line), version);
    if (numbered && *version > newest)
        return error_set(
            error, lines->number,
            "format %llu is later than this Fencepost reads (%u): use a newer Fencepost",
            (unsigned long long)*version, newest);
    if (!numbered || !*version || *line)
        return error_set(error, lines->number, "the header must be '%s %u'", magic, newest);
    return true;
}

bool lines_intact(const Lines *lines, Error *error) {
    return !lines->damage ||
           error_set(error, lines->damage, "the file is damaged: this line %s",
                     lines->bad_utf16 ? "is not valid UTF-16" : "holds a NUL byte");
}
