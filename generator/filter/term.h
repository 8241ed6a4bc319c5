/* A description of some steps, such as `copy+cl+over-1k`: the language of --focus and --exclude, in
 * which triggers are written too. */
#pragma once

#include "generator/filter/attributes.h"
#include "program/action_set.h"

typedef struct {
    AttributeSet attributes; /* all of which a step must have */
    ActionSet actions;       /* with DECLARATION, unless a word names steps */
    AttributeSet absent;     /* none of which it may have */
} Term;

static inline bool term_matches(const Term *term, const StepAttributes *row) {
    return action_set_has(&term->actions, row->action) &&
           attribute_set_covers(row->attributes, term->attributes) &&
           attribute_set_is_empty(attribute_set_both(row->attributes, term->absent));
}

/* Reads words joined by '+', in any letter case. */
bool term_parse(const char *text, Term *term, Error *error);
/* The term for one action, or DECLARATION, with these attributes. */
Term term_of(uint32_t action, AttributeSet attributes);
/* The same for any step of the API. */
Term term_of_api(Api api, AttributeSet attributes);
/* Adds the other actions that make one of its calls, but for those in `except`. */
void term_add_same_calls(Term *term, const ActionSet *except);
/* Where words cannot tell its actions from others, what they read back as has those too. */
void term_print(const Term *term, Text *text);
