#include "program/ability.h"

const char *const ability_phrases[ABILITY_COUNT] = {
#define ABILITY(name, phrase) phrase,
#include "program/abilities.def"
};
