/* A description of some steps, such as `copy+cl+over-1k`: the language of --focus and --exclude, in
 * which steering also says what it avoids. */
#pragma once

#include "generator/filter/attributes.h"
#include "program/action_set.h"

typedef struct {
    AspectSet aspects; /* all of which a deed must have */
    ActionSet actions; /* with DECLARATION, unless a word names steps */
} Term;

static inline bool term_matches(const Term *term, const Deed *deed) {
    return aspect_set_covers(deed->aspects, term->aspects) &&
           action_set_has(&term->actions, deed->action);
}

/* Reads words joined by '+', in any letter case. */
bool term_parse(const char *text, Term *term, Problem *problem);
/* Words for the deeds of one action, or of DECLARATION, that have these aspects. */
void term_print(uint32_t action, AspectSet aspects, Text *text);
