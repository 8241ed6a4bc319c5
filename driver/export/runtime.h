/* The helpers that exported files have, from runtime/. Those files are lists of pieces, each after
 * a line "//: NAME..." that says what it defines. A piece may use only those before it. */
#pragma once

#include "driver/export/c_text.h"

/* Adds the pieces that code with this vocabulary needs, and their words to the vocabulary. With
 * `is_plain`, those of plain.inc take the place of others that have the same first name, and with
 * `names_errors` too, those of named.inc take theirs. */
void runtime_select(Vocabulary *vocabulary, bool is_plain, bool names_errors, Text *text);
/* hoist.c. Lets `code` come before the helpers: moves the macros, types and variables that it needs
 * from `helpers` to `ahead`, and declares the functions that it calls there. */
void runtime_hoist(const char *code, Text *helpers, Text *ahead);
