/* Reads the text form of a program, described in docs/programs.md. */
#pragma once

#include "base/lines.h"
#include "program/program.h"

/* On success the program is valid (validate.h), though perhaps not legal, and the caller frees it.
 * On failure it is left empty. */
bool parse_program(const void *bytes, size_t size, Program *program, Error *error);
/* The same for a program inside a longer file: reads from after its header line to its `end`. */
bool parse_program_body(Lines *lines, Program *program, Error *error);

/* Whether the first word, after comments, is the header's. */
bool parse_has_header(const void *bytes, size_t size);
/* Whether a person would take this for a program, even a damaged one, and not for raw bytes. The
 * commands and the libFuzzer targets all decide by this. */
bool parse_looks_like_text(const void *bytes, size_t size);
