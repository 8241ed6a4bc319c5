/* The contents model: what every object must hold, worked out on the CPU. program/surface.h has
 * their layout. A region's bytes, row after row, are its "packed" form. */
#pragma once

#include "oracle/plan.h"

typedef struct {
    const Program *program;
    uint64_t salt;
    uint8_t **objects;
    uint8_t *scratch; /* as large as the largest object */
} Contents;

/* The state before the first step. The caller frees it with contents_free. */
void contents_init(Contents *contents, const Program *program, uint64_t salt);
void contents_free(Contents *contents);

/* Does what the operation means. A `source` that is not NULL stands in for the whole of the object
 * that it reads. */
void contents_apply(Contents *contents, const Operation *operation, const uint8_t *source);

/* `object` is all of the bytes of the region's object. */
void contents_pack(const Program *program, Region region, const uint8_t *object, uint8_t *packed);
bool contents_match(const Contents *contents, Region region, const uint8_t *packed);

/* Convert between a byte's index in a packed region and its offset in the object. The second
 * gives SIZE_MAX for a byte outside the region. */
size_t region_offset_of(const Program *program, Region region, size_t index);
size_t region_index_of(const Program *program, Region region, size_t offset);
bool plan_writes_byte(const Plan *plan, uint32_t operation, uint32_t object, size_t offset);
