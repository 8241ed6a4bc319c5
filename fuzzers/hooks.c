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

/* Of eight mutations, how many are of each kind. Small edits search around a program, which is what
 * a driver's own coverage rewards; but they mostly run again what has run before, so most programs
 * are steered towards rare features. Both keep the declarations, so some start from new ones. */
enum { EDITS = 1, NEW_DECLARATIONS = 4, KINDS = 8 };
/* libFuzzer asks for a crossover every other time, and they are no better than small edits. */
enum { SPLICE_ONE_IN = 12 };
enum { FIT_TRIES = 8, EXTRA_COUNTERS = 8 };

/* libFuzzer clears these before each input, in words of 8 bytes. The one past the features is set
 * for every input, since libFuzzer gives up on a corpus that has no feature at all. */
__attribute__((section("__libfuzzer_extra_counters"), used,
               aligned(64))) static uint8_t counters[FEATURE_COUNT + EXTRA_COUNTERS];

static bool blind, mutated;
static uint8_t own_hits[FEATURE_COUNT];
static uint8_t *hits = own_hits;

void hooks_keep_hits_in(uint8_t *array) {
    hits = array;
}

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
    if (blind)
        return encode_fresh(&random, data, max_size);
    uint32_t kind = random_below(&random, KINDS);
    if (kind >= KINDS - NEW_DECLARATIONS || !decode_editable(data, size, &program))
        generate_declarations(random_next(&random), hooks_capabilities(), &program);
    if (kind < EDITS && program.step_count)
        mutate(&program, hooks_capabilities(), random_next(&random));
    else
        mutate_towards(&program, hooks_capabilities(), hits, random_next(&random));
    size_t written = encode(&program, &random, data, max_size);
    return written ? written : encode_fresh(&random, data, max_size);
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *donor,
                                 size_t donor_size, uint8_t *out, size_t max_size, unsigned seed) {
    Random random = widen_seed(seed);
    Program program;
    Program other;
    if (blind || !random_one_in(&random, SPLICE_ONE_IN) ||
        !decode_editable(donor, donor_size, &other))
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
    size_t handoffs = features_collect(plan, counters);
    for (size_t start = 0; start < FEATURE_COUNT; start += sizeof(uint64_t)) {
        uint64_t word = 0;
        memcpy(&word, counters + start, sizeof word);
        for (size_t i = start; word && i < start + sizeof word; i++)
            hits[i] += counters[i] && hits[i] < UINT8_MAX;
    }
    return handoffs;
}

void hooks_credit_finding(const Finding *finding, bool known) {
    if (known)
        memset(counters, 0, FEATURE_COUNT);
    else
        counters[features_outcome(finding->signature)] = 1;
}
