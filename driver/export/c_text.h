/* C as text: the identifiers that it uses, and its layout. Private to driver/export/. */
#pragma once

#include "base/memory.h"
#include "base/text.h"

#include <stdbool.h>

typedef struct {
    char *word;
    size_t count;
} Entry;

/* Words in alphabetical order. It is empty when zeroed. */
typedef LIST(Entry) Vocabulary;

/* Adds the word if it is new, with a count of 0. The pointer lasts until the next is added. */
size_t *vocabulary_count(Vocabulary *vocabulary, const char *word);
/* The words have spaces between them, and end with their line. */
bool vocabulary_has_any(const Vocabulary *vocabulary, const char *words);
/* Gives a count of 1 to each identifier outside comments and strings. */
void vocabulary_read(Vocabulary *vocabulary, const char *code);
void vocabulary_free(Vocabulary *vocabulary);

/* Past one comment, literal, word or other character. */
const char *c_text_skip_token(const char *code);
void c_text_replace(Text *text, const char *old, const char *new);
/* loops.c. Turns statements that repeat, with numbers that go up in steps, into loops. */
void c_text_roll_loops(Text *code);
/* kernel_text.c. The first takes out the branches on CHANNEL that no shader of `code` has. The
 * second takes out lines of comment and what is named only once in `users`, which includes the
 * source, and says if there was any. */
void c_text_resolve_channel(const char *code, Text *source);
bool c_text_drop_unused(const char *users, Text *source);
/* Adds the code, with each long statement broken after commas. */
void c_text_wrap(const char *code, Text *text);
/* Adds the definition of an array that holds the string, a line at a time. */
void c_text_define(const char *name, const char *string, Text *text);
