#include "program/ability.h"

#include "program/bridge.h"

const AbilityInfo ability_info[ABILITY_COUNT] = {
#define ABILITY(NAME, name, bridges, phrase, ...) {name, bridges, __VA_ARGS__},
#include "program/abilities.def"
#undef ABILITY
};

const char *const ability_phrases[ABILITY_COUNT] = {
#define ABILITY(NAME, name, bridges, phrase, ...) phrase,
#include "program/abilities.def"
};
