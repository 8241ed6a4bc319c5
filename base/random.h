/* Seeded choices (SplitMix64). The same seed gives the same choices on every machine. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t state;
} Random;

static inline uint64_t random_next(Random *random) {
    uint64_t value = random->state += 0x9e3779b97f4a7c15U;
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9U;
    value = (value ^ value >> 27) * 0x94d049bb133111ebU;
    return value ^ value >> 31;
}

/* Folds a value into a seed, for choices and keys that depend on several things. */
static inline uint64_t random_mix(uint64_t seed, uint64_t value) {
    return random_next(&(Random){seed * 0xd6e8feb86659fd93U + value});
}

/* One of 0 .. bound-1, or 0 when the bound is 0. */
static inline uint32_t random_below(Random *random, uint64_t bound) {
    return (uint32_t)((random_next(random) >> 32) * bound >> 32);
}

static inline uint32_t random_between(Random *random, uint32_t low, uint32_t high) {
    return low + random_below(random, (uint64_t)high - low + 1);
}

static inline bool random_one_in(Random *random, uint32_t chances) {
    return random_below(random, chances) == 0;
}

/* Keeps one of a stream of candidates, each as likely as its weight. `total` starts at 0. */
static inline bool random_keeps(Random *random, uint32_t *total, uint32_t weight) {
    *total += weight;
    return weight && random_below(random, *total) < weight;
}

/* The position of one of the set bits; `mask` is not 0. */
static inline unsigned random_bit(Random *random, uint64_t mask) {
    for (uint32_t skip = random_below(random, (uint64_t)__builtin_popcountll(mask)); skip; skip--)
        mask &= mask - 1;
    return (unsigned)__builtin_ctzll(mask);
}
