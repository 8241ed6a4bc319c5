/* What the commands that run saved inputs do first: find out whether this machine can. Whatever is
 * amiss has been said on standard error. */
#pragma once

#include "cli/common/options.h"
#include "finding/input.h"
#include "runner/discovery/discovery.h"

#include <jansson.h>

typedef struct {
    const Options *options;
    Survey *survey;
    unsigned apis; /* that the inputs use, as a bit for each */
    BridgeSet bridges;
} Admission;

/* The first part of admit_begin: adds the APIs and bridges that the inputs use. */
void admit_count_needs(Admission *admission, const Input *inputs);
/* Tries the drivers that the inputs and their company need, and starts any --load. The caller calls
 * admit_end whatever the status. */
Status admit_begin(Admission *admission, const Options *options, const Input *inputs);
/* Decodes a raw input, and gives the program its salt. False if it has to be skipped; each need is
 * then in the array `unmet`. */
bool admit_input(const Admission *admission, Input *input, json_t *unmet);
/* The same for all of the inputs, with admit_explain_skips if need be. Returns how many can run. */
size_t admit_inputs(const Admission *admission, Input *inputs);
/* Why the drivers that a skipped input needs do not work. */
void admit_explain_skips(const Admission *admission);
void admit_end(Admission *admission);
