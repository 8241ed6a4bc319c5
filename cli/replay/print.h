/* Puts what `replay` learnt about one input into words and JSON. */
#pragma once

#include "cli/common/options.h"
#include "finding/known.h"
#include "triage/reproduce.h"

typedef struct {
    const Options *options;
    KnownList *known;
    const Description *description;
    const Input *input;
    const Reproduction *reproduction; /* with no runs, if the input was skipped */
    const char *objection; /* the caller's reason why runs that passed are no pass, or NULL */
} Replayed;

/* Appends to the text, and returns a new object for `inputs`. */
json_t *replay_print_result(const Replayed *replayed, Text *text);
