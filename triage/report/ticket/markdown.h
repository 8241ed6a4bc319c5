/* Writes Markdown in which every string stays text, and which reads well as plain text too. */
#pragma once

#include "base/text.h"

/* Adds foreign text within a line, with whatever would be markup escaped. */
void markdown_add_text(Text *text, const char *string);
/* These start with an empty line. Those that take a Text add nothing for an empty one, and clear
 * it.
 */
void markdown_add_heading(Text *text, const char *heading);
void markdown_add_paragraph(Text *text, Text *words);
/* An indented block, under a paragraph that introduces it: after a list it would be a part of that.
 */
void markdown_add_block(Text *text, const char *introduction, Text *lines);
/* One item of a list, with no empty line before it. */
void markdown_add_item(Text *text, const char *marker, Text *words);
