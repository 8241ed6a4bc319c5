/* What the commands that run saved inputs do first: find out whether this machine can. Whatever is
 * amiss has been said on standard error. */
#pragma once

#include "cli/common/options.h"
#include "finding/input.h"
#include "runner/discovery/discovery.h"

#include <jansson.h>

typedef struct {
    const Options *options;
    Discovery *discovery;
    unsigned apis; /* that the inputs use, as a bit for each */
    BridgeSet bridges;
} Preflight;

/* The first part of preflight_begin: adds the APIs and bridges that the inputs use. */
void preflight_count_needs(Preflight *preflight, const Input *inputs);
/* Tries the drivers that the inputs and their related programs need, and starts any --load. The
 * caller calls preflight_end whatever the status. */
Status preflight_begin(Preflight *preflight, const Options *options, const Input *inputs);
/* Decodes a raw input, and gives the program its salt. False if it has to be skipped; each need is
 * then in the array `unmet`. */
bool preflight_input(const Preflight *preflight, Input *input, json_t *unmet);
/* The same for all of the inputs, with preflight_explain_skips if need be. Returns how many can
 * run. */
size_t preflight_inputs(const Preflight *preflight, Input *inputs);
/* Why the drivers that a skipped input needs do not work. */
void preflight_explain_skips(const Preflight *preflight);
/* Whether the input runs only if the parts whose start-up trials are bugs count as working. */
bool preflight_needs_failed_part(const Discovery *found, const Discovery *assumed,
                                 const Input *input);
/* Makes them count if it does, so that the program of such a bug can show it. Returns whether it
 * does. */
bool preflight_assume_failed_parts(Preflight *preflight, const Input *input);
void preflight_end(Preflight *preflight);
