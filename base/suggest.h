/* Finds the word that a mistyped one was meant to be. */
#pragma once

#include <stddef.h>

/* The caller sets the first two, and zeroes the rest. */
typedef struct {
    const char *typed;
    size_t length;    /* of that */
    const char *word; /* the nearest so far, which is borrowed */
    size_t distance;
} Suggestion;

void suggestion_offer(Suggestion *nearest, const char *word);
