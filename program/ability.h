/* The optional things that a step or an object can need of a driver, beyond its bridge. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum {
#define ABILITY(name, ...) ABILITY_##name,
#include "program/abilities.def"
#undef ABILITY
    ABILITY_COUNT
} Ability;

typedef uint64_t AbilitySet; /* bit N stands for ability N */
_Static_assert(ABILITY_COUNT < 8 * sizeof(AbilitySet), "an AbilitySet needs a bit for each");

#define ABLE(name) ((AbilitySet)1 << ABILITY_##name)
#define ALL_ABILITIES (((AbilitySet)1 << ABILITY_COUNT) - 1)

typedef struct {
    const char *name;         /* in `doctor` */
    unsigned bridges;         /* that it matters to, as a BridgeSet */
    const char *gl_extension; /* a GL context that lists it has the ability; or NULL */
} AbilityInfo;

extern const AbilityInfo ability_info[ABILITY_COUNT];
/* Each completes "this needs ...". */
extern const char *const ability_phrases[ABILITY_COUNT];

static inline bool ability_set_has(AbilitySet set, Ability ability) {
    return ability == ABILITY_NONE || set >> ability & 1U;
}
