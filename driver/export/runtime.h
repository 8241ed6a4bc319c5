/* The helpers that exported files have, from runtime/. Those files are lists of pieces, each after
 * a line "//: NAME..." that says what it defines. A piece may use only those before it. */
#pragma once

#include "driver/export/c_text.h"

/* Adds the pieces that code with this vocabulary needs, and their words to the vocabulary. */
void runtime_select(Vocabulary *vocabulary, Text *text);
