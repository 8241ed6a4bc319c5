/* A description of some steps, such as `copy+cl+over-1k`: the language of --focus and --exclude, in
 * which steering also says what it avoids. */
#pragma once

#include "generator/filter/attributes.h"
#include "program/action_set.h"

typedef struct {
    AttributeSet attributes; /* all of which a step must have */
    ActionSet actions;       /* with DECLARATION, unless a word names steps */
} Term;

static inline bool term_matches(const Term *term, const StepAttributes *row) {
    return attribute_set_covers(row->attributes, term->attributes) &&
           action_set_has(&term->actions, row->action);
}

/* Reads words joined by '+', in any letter case. */
bool term_parse(const char *text, Term *term, Error *error);
/* Words for the steps of one action, or of DECLARATION, that have these attributes. */
void term_print(uint32_t action, AttributeSet attributes, Text *text);
