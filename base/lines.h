/* Reads a text file line by line, however it was saved: as UTF-8, as UTF-16 with a byte-order mark,
 * with CRLF or CR line ends, tabs or no-break spaces. Blank lines and # comments are skipped. */
#pragma once

#include "base/error.h"

#include <stddef.h>

typedef struct {
    char *text, *next, *end;
    uint32_t number; /* of the line last returned; at the end, of the file's last line */
    uint32_t damage; /* the first line that holds a NUL byte or invalid UTF-16, or 0 */
    bool bad_utf16;
} Lines;

/* Copies the bytes; lines_close frees the copy. */
void lines_open(Lines *lines, const void *bytes, size_t size);
/* The next line with any content, trimmed, or NULL. The caller may change it in place. */
char *lines_next(Lines *lines);
void lines_close(Lines *lines);

/* Cuts the first word off a line, in lower case; `*line` moves to the rest. "" at the end. */
char *lines_cut_word(char **line);
/* Reads all of `word` as a decimal or 0x number. */
bool lines_number(const char *word, uint64_t *number);
/* Reads a file's first line, "MAGIC VERSION", refusing a version later than `newest`. */
bool lines_header(Lines *lines, const char *magic, unsigned newest, uint64_t *version,
                  Error *error);
/* Refuses the file if any line read so far is damaged. */
bool lines_intact(const Lines *lines, Error *error);
