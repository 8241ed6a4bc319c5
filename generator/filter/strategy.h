/* Chooses how a campaign's next program is made: afresh, from one of the corpus, or from the one
 * that the campaign was told to stay near. */
#pragma once

#include "generator/filter/filter.h"

/* It is all borrowed. */
typedef struct {
    const uint8_t *hits;   /* as in features.h */
    const Program *parent; /* or NULL */
    const Program *origin; /* or NULL */
    bool blind;
} Stock;

/* A Proposer, whose context is a Stock. */
bool breed(void *stock, const Attempt *attempt, Program *program);
