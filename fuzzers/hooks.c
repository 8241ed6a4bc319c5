#include "fuzzers/hooks.h"

#include "base/random.h"
#include "generator/features.h"
#include "generator/generate.h"
#include "generator/mutate.h"
#include "oracle/legality.h"
#include "program/parse.h"
#include "program/print.h"
#include "triage/input.h"

#include <string.h>

/* Edits keep a program's declarations, so some programs must be new from the ground up. */
enum { FRESH_ONE_IN = 8, FIT_TRIES = 8, EXTRA_COUNTERS = 8 };

/* libFuzzer clears these before each input, in words of 8 bytes. The one past the features is set
 * for every input, since libFuzzer gives up on a corpus that has no feature at all. */
__attribute__((section("__libfuzzer_extra_counters"), used,
               aligned(64))) static uint8_t counters[FEATURE_COUNT + EXTRA_COUNTERS];

static bool blind, mutated;

void hooks_go_blind(void) {
    blind = true;
}

bool hooks_have_mutated(void) {
    return mutated;
}

static void note_need(void *problem, uint32_t line, const char *need) {
    if (!*((Problem *)problem)->message)
        refuse(problem, line, "it needs %s, which cannot be used here", need);
}

static bool decode(const uint8_t *data, size_t size, Program *program, Problem *problem) {
    if (!parse_has_header(data, size)) {
        input_decode(data, size, hooks_capabilities(), program);
        return true;
    }
    if (!legality_parse(data, size, program, problem))
        return false;
    input_salt(data, size, program);
    *problem->message = '\0';
    if (capabilities_suffice(hooks_capabilities(), program, note_need, problem))
        return true;
    program_free(program);
    return false;
}

Trial *hooks_decode(const uint8_t *data, size_t size, Problem *problem) {
    Program program;
    counters[FEATURE_COUNT] = 1;
    return decode(data, size, &program, problem) ? trial_new(&program) : NULL;
}

static bool decode_editable(const uint8_t *data, size_t size, Program *program) {
    Problem problem;
    if (!decode(data, size, program, &problem))
        return false;
    if (program->step_count && mutate_can_take(program))
        return true;
    program_free(program);
    return false;
}

/* Frees the program. 0 if it does not fit. */
static size_t encode(Program *program, Random *random, uint8_t *out, size_t max_size) {
    Text text = {0};
    program->has_salt = true;
    program->salt = random_next(random);
    print_program(program, &text);
    size_t size = text.size <= max_size ? text.size : 0;
    memcpy(out, text.bytes, size);
    text_free(&text);
    program_free(program);
    return size;
}

static size_t encode_fresh(Random *random, uint8_t *out, size_t max_size) {
    size_t size = 0;
    for (int tries = 0; tries < FIT_TRIES && !size; tries++) {
        Program program;
        generate_from_seed(random_next(random), hooks_capabilities(), &program);
        size = encode(&program, random, out, max_size);
    }
    return size;
}

/* libFuzzer's seeds have 31 bits, which an overnight campaign would repeat. */
static Random widen_seed(unsigned seed) {
    static uint64_t calls;
    mutated = true;
    return (Random){random_mix(seed, calls++)};
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed) {
    Random random = widen_seed(seed);
    Program program;
    size_t written = 0;
    if (!blind && !random_one_in(&random, FRESH_ONE_IN) && decode_editable(data, size, &program)) {
        mutate(&program, hooks_capabilities(), random_next(&random));
        written = encode(&program, &random, data, max_size);
    }
    return written ? written : encode_fresh(&random, data, max_size);
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *donor,
                                 size_t donor_size, uint8_t *out, size_t max_size, unsigned seed) {
    Random random = widen_seed(seed);
    Program program;
    Program other;
    if (blind || !decode_editable(donor, donor_size, &other))
        return 0;
    size_t written = 0;
    if (decode_editable(data, size, &program)) {
        mutate_splice(&program, &other, hooks_capabilities(), random_next(&random));
        written = encode(&program, &random, out, max_size);
    }
    program_free(&other);
    return written;
}

size_t hooks_credit(const Plan *plan) {
    return features_collect(plan, counters);
}

void hooks_credit_finding(const Finding *finding, bool known) {
    if (known)
        memset(counters, 0, FEATURE_COUNT);
    else
        counters[features_outcome(finding->signature)] = 1;
}

void hooks_accumulate(uint8_t *restrict features) {
    for (size_t i = 0; i < FEATURE_COUNT; i++)
        features[i] |= counters[i];
}
