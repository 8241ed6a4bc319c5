/* The steps that a campaign never runs, because programs that had them ended in a GPU fault. No
 * experiment may narrow them down, since each one would be another fault. */
#pragma once

#include "generator/filter/filter.h"
#include "runner/ipc/shared_memory.h"

#include <jansson.h>

/* A new array with the terms, as text, for the program of a worker that has had a fault. */
json_t *kept_out_choose(const SharedState *ipc);
/* Adds such an array. Where room is short, terms are widened, and none is dropped. */
void kept_out_add(Terms *terms, const json_t *texts);
