/* Sets of rows of the step table, as plain data. A zeroed set is empty. */
#pragma once

#include "program/action.h"

#include <stddef.h>

/* There is room for one member past the table, which generator/filter/attributes.h uses. */
enum { ACTION_SET_WORDS = ACTION_COUNT / 64 + 1 };

typedef struct {
    uint64_t words[ACTION_SET_WORDS];
} ActionSet;

static inline bool action_set_has(const ActionSet *set, size_t action) {
    return set->words[action / 64] >> action % 64 & 1U;
}

static inline void action_set_add(ActionSet *set, size_t action) {
    set->words[action / 64] |= (uint64_t)1 << action % 64;
}

static inline void action_set_join(ActionSet *set, const ActionSet *more) {
    for (size_t i = 0; i < ACTION_SET_WORDS; i++)
        set->words[i] |= more->words[i];
}

static inline void action_set_keep(ActionSet *set, const ActionSet *kept) {
    for (size_t i = 0; i < ACTION_SET_WORDS; i++)
        set->words[i] &= kept->words[i];
}

static inline size_t action_set_count(const ActionSet *set) {
    size_t count = 0;
    for (size_t i = 0; i < ACTION_SET_WORDS; i++)
        count += (size_t)__builtin_popcountll(set->words[i]);
    return count;
}

static inline bool action_set_is_empty(const ActionSet *set) {
    return action_set_count(set) == 0;
}
