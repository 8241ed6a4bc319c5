/* Finds and empties a dry run's statements, for cuts.c and gl_cuts.c. Private to those two. */
#pragma once

#include "driver/export/recorder.h"

/* The start-up's statements, and then the run's. */
typedef struct {
    Recorder *recorder;
    const Program *program;
    LIST(Statement *) all;
    bool *marks; /* on those that are to go together */
} Cutter;

static inline Statement *at(const Cutter *cutter, size_t index) {
    return cutter->all.items[index];
}

/* Whether it has any of these pieces of text, which have '|' between them. */
static inline bool has(const Statement *statement, const char *pieces) {
    size_t length = strlen(statement->text);
    for (size_t size; (size = strcspn(pieces, "|")); pieces += size + (pieces[size] == '|'))
        if (memmem(statement->text, length, pieces, size))
            return true;
    return false;
}

static inline void cut(Statement *statement) {
    *statement->text = '\0';
}

bool cutter_any_has(const Cutter *cutter, const char *pieces);
void cutter_cut_all_with(const Cutter *cutter, Phase first, Phase last, const char *pieces);

/* Its index among the symbols, or SIZE_MAX. */
size_t statement_first_variable(const Statement *statement);
/* A set of variables has a flag for each symbol. The caller frees this empty one. */
bool *cutter_no_variables(const Cutter *cutter);
bool statement_uses_any(const Statement *statement, const bool *variables);
void statement_note_variables(const Statement *statement, bool *variables);

bool cutter_is_only_gl(const Cutter *cutter);
/* Then each command follows the last without any wait. */
bool cutter_has_one_timeline(const Cutter *cutter);
