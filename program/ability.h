/* The optional things that a step or an object can need of a driver, beyond its bridge. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    ABILITY_NONE,
    ABILITY_EGL_FENCES,
    ABILITY_NATIVE_FENCES,
    ABILITY_CLEAR_TEXTURE,
    ABILITY_COPY_IMAGE,
    ABILITY_CL_GL_EVENT,
    ABILITY_GL_SYNC_FROM_CL,
    ABILITY_CL_EVENT_FROM_EGL,
    ABILITY_EGL_SYNC_FROM_CL,
    ABILITY_WRITABLE_CL_EGL,
    ABILITY_CUDA_EVENT_FROM_EGL,
    ABILITY_EGL_SYNC_FROM_CUDA,
    ABILITY_GL_CONSUMER,
    ABILITY_GL_SEMAPHORES,
    ABILITY_CL_IMPORT,   /* of memory and semaphores, and only with ABILITY_GL_SEMAPHORES */
    ABILITY_CUDA_IMPORT, /* the same */
    ABILITY_MAPPED_IMPORT,
    ABILITY_DMA_BUF_MMAP,
    ABILITY_CL_INT64,
    ABILITY_CL_FLOAT,
    ABILITY_READ_WRITE_IMAGES,
    ABILITY_OUT_OF_ORDER,
    ABILITY_3D_WRITES,
    ABILITY_GL_SHAPES,
    ABILITY_CL_GL_LEVELS,
    ABILITY_COUNT
} Ability;

typedef uint64_t AbilitySet; /* bit N stands for ability N */

#define ABLE(name) ((AbilitySet)1 << ABILITY_##name)
#define ALL_ABILITIES (((AbilitySet)1 << ABILITY_COUNT) - 1)

/* Each completes "this needs ...". */
extern const char *const ability_phrases[ABILITY_COUNT];

static inline bool ability_set_has(AbilitySet set, Ability ability) {
    return ability == ABILITY_NONE || set >> ability & 1U;
}
