#include "oracle/model/pattern.h"

#include "base/memory.h"
#include "base/random.h"

#include <string.h>

typedef enum { STREAM_INITIAL, STREAM_POISON, STREAM_FILL } Stream;

/* A 32-bit hash of the position, which compilers turn into vector code. */
static inline uint32_t word_at(uint64_t key, uint32_t position) {
    uint32_t word = (position + (uint32_t)key) * 0x9e3779b1U;
    word = (word ^ word >> 15 ^ (uint32_t)(key >> 32)) * 0x85ebca6bU;
    return word ^ word >> 16;
}

__attribute__((always_inline)) static inline void write_words(uint64_t key, uint8_t *bytes,
                                                              size_t words) {
    for (size_t i = 0; i < words; i++) {
        uint32_t word = word_at(key, (uint32_t)i);
        memcpy(bytes + 4 * i, &word, 4);
    }
}

#ifdef __x86_64__
/* The vectors that every x86-64 has cannot multiply 32-bit words. */
__attribute__((target("avx2"))) static void write_with_avx2(uint64_t key, uint8_t *bytes,
                                                            size_t words) {
    write_words(key, bytes, words);
}
#endif

static void write_fastest(uint64_t key, uint8_t *bytes, size_t words) {
#ifdef __x86_64__
    enum { LEAST_WORDS = 64 };
    if (words >= LEAST_WORDS && __builtin_cpu_supports("avx2")) {
        write_with_avx2(key, bytes, words);
        return;
    }
#endif
    write_words(key, bytes, words);
}

static void generate(uint64_t salt, Stream stream, uint64_t writer, uint8_t *bytes, size_t size) {
    uint64_t key = random_mix(random_mix(salt, stream), writer);
    size_t words = size / 4;
    write_fastest(key, bytes, words);
    uint32_t last = word_at(key, (uint32_t)words);
    memcpy(bytes + 4 * words, &last, size % 4);
}

void pattern_initial(uint64_t salt, uint32_t object, uint8_t *bytes, size_t size) {
    generate(salt, STREAM_INITIAL, object, bytes, size);
}

void pattern_poison(uint64_t salt, uint8_t timeline, uint8_t *bytes, size_t size) {
    generate(salt, STREAM_POISON, timeline, bytes, size);
}

void pattern_fill(uint64_t salt, const Program *program, const Operation *fill, uint8_t *bytes,
                  size_t size) {
    const Step *step = &fill->step;
    size_t done = size;
    if (fill->supplied) {
        memcpy(bytes, fill->supplied, size);
    } else if (step->literal_size) {
        done = MIN(step->literal_size, size);
        memcpy(bytes, step->literal, done);
    } else {
        if (action_has(step->action, TRAIT_UNIFORM))
            done = MIN(step_unit_size(program, step), size);
        generate(salt, STREAM_FILL, (uint64_t)fill->round << 32 | step->amount, bytes, done);
    }
    for (; done < size; done *= 2)
        memcpy(bytes + done, bytes, MIN(done, size - done));
}

void pattern_stage(uint64_t salt, const Plan *plan, uint8_t *staging) {
    for (size_t i = 0; i < plan->count; i++) {
        const Operation *operation = &plan->operations[i];
        if (actions[operation->step.action].verb == VERB_FILL)
            pattern_fill(salt, plan->program, operation, staging + operation->offset,
                         plan_staged_size(plan, &operation->step));
    }
}
