/* The contents model: what every object must hold, worked out on the CPU. program/surface.h has
 * their layout. A region's bytes, row after row, are its "packed" form. */
#pragma once

#include "oracle/plan.h"

typedef struct {
    const Program *program;
    uint64_t salt;
    uint8_t **objects;
    uint8_t *scratch; /* as large as the largest object */
    /* The slack of each of those bytes (oracle/model/tolerance.h), or NULL if the program needs
     * none. */
    uint8_t **slacks, *scratch_slack;
} Contents;

/* What a driver gave for a region. */
typedef struct {
    Region region;
    const uint8_t *bytes; /* packed */
    bool converted;       /* by the read itself */
} Reading;

/* The state before the first step. The caller frees it with contents_free. */
void contents_init(Contents *contents, const Program *program, uint64_t salt);
void contents_free(Contents *contents);

/* Gives an object the slack that it has before the first step, in a model that has slack. */
void contents_reset_slack(Contents *contents, uint32_t index);
/* Whether any bytes at all would be right for the object. */
bool contents_are_undefined(const Contents *contents, uint32_t object);

/* Does what the operation means. It reads from `source`, or with NULL from `contents` itself. */
void contents_apply(Contents *contents, const Operation *operation, const Contents *source);

/* `object` is all of the bytes of the region's object. */
void contents_pack(const Program *program, Region region, const uint8_t *object, uint8_t *packed);
void contents_unpack(const Program *program, Region region, const uint8_t *packed, uint8_t *object);
/* What an integer kernel does to packed elements of this width. */
void contents_run_kernel(Kernel kernel, uint64_t constant, uint32_t width, uint8_t *bytes,
                         size_t size);
bool contents_match(const Contents *contents, Reading reading);
/* Packs the region, with the reading's own byte wherever that is allowed. */
void contents_expect(const Contents *contents, Reading reading, uint8_t *packed);

/* Whether an API's own way of writing or reading all of an object converts its texels. */
static inline bool transfer_converts(Api api, const Object *object) {
    return api == API_GL && object->kind == KIND_IMAGE;
}

bool plan_writes_byte(const Plan *plan, uint32_t operation, uint32_t object, size_t offset);
