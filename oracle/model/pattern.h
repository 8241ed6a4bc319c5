/* The data that programs write. It depends on the salt, the writer and the position, so that what
 * is left over from anywhere else never passes for the right answer. Stored findings keep their
 * salt and rely on these functions staying as they are. */
#pragma once

#include "oracle/plan.h"

/* What an object holds before the first step. */
void pattern_initial(uint64_t salt, uint32_t object, uint8_t *bytes, size_t size);
/* What a timeline's log holds before anything is copied into it. */
void pattern_poison(uint64_t salt, uint8_t timeline, uint8_t *bytes, size_t size);
/* The first `size` bytes that a fill writes, row after row. */
void pattern_fill(uint64_t salt, const Program *program, const Operation *fill, uint8_t *bytes,
                  size_t size);
/* Writes every fill's data at its place in a staging area of plan->staging_size bytes. */
void pattern_stage(uint64_t salt, const Plan *plan, uint8_t *staging);
