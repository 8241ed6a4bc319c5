#include "fuzzers/mutator.h"

#include "base/random.h"
#include "finding/input.h"
#include "finding/paste.h"
#include "fuzzers/rare_edges.h"
#include "generator/coverage/features.h"
#include "generator/filter/chains.h"
#include "generator/filter/cure.h"
#include "generator/filter/strategy.h"
#include "generator/filter/unsafe_breaches.h"
#include "generator/mutate.h"
#include "oracle/legality/legality.h"
#include "program/parse.h"
#include "program/print.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

/* libFuzzer asks for a crossover every other time, and they are no better than small edits. */
enum { SPLICE_ONE_IN = 12 };
/* While a driver's own coverage offers leads, they share the mutations with the model's features.
 */
enum { FRONTIER_ONE_IN = 2 };
enum { MATCH_TRIES = 8, FILTER_TRIES = 512, EXTRA_COUNTERS = 8 };
/* A mutator cannot say that there is no input: given a size of 0, libFuzzer asks 100 times more and
 * then runs this one byte. So the mutator gives it at once, and it is refused. */
enum { NO_PROGRAM = ' ' };

/* libFuzzer clears these before each input, in words of 8 bytes. The one past the features is set
 * for every input, since libFuzzer gives up on a corpus that has no feature at all. */
__attribute__((section("__libfuzzer_extra_counters"), used,
               aligned(64))) static uint8_t counters[FEATURE_COUNT + EXTRA_COUNTERS];

static bool blind, mutated;
static uint8_t own_hits[FEATURE_COUNT];
static uint8_t *hits = own_hits;
static Guidance no_guidance;
static Guidance *guidance = &no_guidance;
static TestCase *origin;
/* Of the last program that the mutator or the crossover wrote, which already avoids what it must.
 */
static uint64_t written_hash;
static uint64_t chains_hash; /* of the last wide program or stalled loop */
static bool input_is_screened, input_has_chains;
static MutatorOrder (*choose_order)(void);
static bool has_order;

void mutator_keep_hits_in(uint8_t *array) {
    hits = array;
}

void mutator_follow(Guidance *shared) {
    Program program;
    guidance = shared;
    if (filter_options_origin(&guidance->filter_options, &program))
        origin = test_case_new(&program);
}

static const Triggers *find_avoided(Random *random) {
    return guidance_avoided(guidance, origin ? &origin->program : NULL, random);
}

void mutator_take_orders(MutatorOrder (*choose)(void)) {
    choose_order = choose;
}

/* An order stands until it is met, since the crossover may decline it. */
static const MutatorOrder *next_order(void) {
    static MutatorOrder order;
    if (choose_order && !has_order)
        order = choose_order();
    has_order = true;
    return &order;
}

void mutator_go_blind(void) {
    blind = true;
}

bool mutator_have_mutated(void) {
    return mutated;
}

static void note_need(void *error, uint32_t line, const char *need) {
    if (!*((Error *)error)->message)
        error_set(error, line, "it needs %s, which cannot be used here", need);
}

static bool decode(const uint8_t *data, size_t size, Program *program, Error *error) {
    Error cause;
    if (!paste_is_unpacked(data, size, &cause)) {
        error_set(error, 0, "it %s", cause.message);
        return false;
    }
    if (!parse_looks_like_text(data, size)) {
        input_decode(data, size, mutator_capabilities(), program);
        return true;
    }
    if (!legality_parse(data, size, program, error))
        return false;
    input_salt(data, size, program);
    *error->message = '\0';
    if (capabilities_suffice(mutator_capabilities(), program, note_need, error))
        return true;
    program_free(program);
    return false;
}

TestCase *mutator_decode(const uint8_t *data, size_t size, Error *error) {
    Program program;
    counters[FEATURE_COUNT] = 1;
    input_is_screened = mutated && XXH64(data, size, 0) == written_hash;
    input_has_chains = input_is_screened && written_hash == chains_hash;
    if (mutated && size == 1 && *data == NO_PROGRAM) {
        error_set(error, 0, "the mutator found no program that is not excluded and fits");
        return NULL;
    }
    if (!decode(data, size, &program, error))
        return NULL;
    if (unsafe_breaches_in(&program, mutator_capabilities(), &guidance->filter_options.filter)) {
        program_free(&program);
        error_set(error, 0, "on hardware its invalid call could write outside its own memory");
        return NULL;
    }
    /* A file may have been cured for another driver. */
    if (!input_is_screened)
        cure_misreads(&program, find_avoided(NULL));
    TestCase *trial = test_case_new(&program);
    if (filter_admits(&guidance->filter_options.filter, &trial->plan) && (mutated || !origin))
        return trial;
    test_case_free(trial);
    error_set(error, 0, "the campaign is aimed elsewhere");
    return NULL;
}

bool mutator_input_is_screened(void) {
    return input_is_screened;
}

bool mutator_input_has_chains(void) {
    return input_has_chains;
}

bool mutator_avoid(const Plan *plan) {
    if (input_is_screened)
        return false;
    StepAttributes *rows = attributes_of_plan(plan);
    bool has_trigger = triggers_find(find_avoided(NULL), rows, step_attributes_count(plan));
    free(rows);
    return has_trigger;
}

static bool decode_editable(const uint8_t *data, size_t size, Program *program) {
    Error error;
    if (!decode(data, size, program, &error))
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
    written_hash = XXH64(out, size, 0);
    text_free(&text);
    program_free(program);
    return size;
}

/* 0 if the aim was not met, or the program does not fit. */
static size_t pursue(const Capabilities *capabilities, Proposer *propose, void *context,
                     unsigned tries, Random *random, uint8_t *out, size_t max_size) {
    Program program;
    Attempt attempt = {capabilities, random, &guidance->filter_options.filter, find_avoided(random),
                       origin ? NULL : guidance->swept};
    return filter_pursue(attempt, propose, context, tries, &program)
               ? encode(&program, random, out, max_size)
               : 0;
}

/* libFuzzer's seeds have 31 bits, which an overnight campaign would repeat. */
static Random widen_seed(unsigned seed) {
    static uint64_t calls;
    mutated = true;
    return (Random){random_mix(seed, calls++)};
}

/* The first program of a campaign that has an origin is the origin itself. */
static size_t encode_origin(uint8_t *out, size_t max_size) {
    size_t size = strlen(guidance->filter_options.origin);
    if (!origin || guidance->origin_has_run || size > max_size)
        return 0;
    guidance->origin_has_run = true;
    memcpy(out, guidance->filter_options.origin, size);
    written_hash = XXH64(out, size, 0);
    return size;
}

static bool is_aimed(void) {
    return origin || guidance->filter_options.filter.focus.count;
}

static size_t encode_file(const Text *file, uint8_t *out, size_t max_size) {
    size_t size = file->size <= max_size ? file->size : 0;
    memcpy(out, text_string(file), size);
    written_hash = 0;
    return size;
}

static size_t encode_chains(const Capabilities *capabilities, MutatorOrder order, Random *random,
                            uint8_t *out, size_t max_size) {
    Program program;
    const uint8_t *steering = blind ? NULL : hits;
    /* It leaves no trigger in to keep watch, since such a program's failure is costly. */
    Attempt attempt = {capabilities, random, &guidance->filter_options.filter, find_avoided(NULL)};
    bool is_made = !origin && (order.share == SHARE_WIDE
                                   ? chains_generate(attempt, steering, order.width, &program)
                                   : chains_generate_stalled_loop(attempt, steering, &program));
    size_t size = is_made ? encode(&program, random, out, max_size) : 0;
    chains_hash = size ? written_hash : 0;
    return size;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed) {
    Random random = widen_seed(seed);
    Program parent;
    size_t written = encode_origin(data, max_size);
    if (written)
        return written;
    MutatorOrder order = *next_order();
    has_order = false;
    BridgeSet resting = is_aimed() ? 0 : order.resting;
    const Capabilities *all = mutator_capabilities();
    Capabilities allowed = resting ? capabilities_restrict(*all, all->bridges & ~resting) : *all;
    if (order.share == SHARE_CORPUS)
        written = encode_file(order.input, data, max_size);
    else if (order.share != SHARE_NARROW)
        written = encode_chains(&allowed, order, &random, data, max_size);
    else if (!blind && !origin && rare_edges_is_open() && random_one_in(&random, FRONTIER_ONE_IN))
        written = pursue(all, rare_edges_breed, NULL, MATCH_TRIES, &random, data, max_size);
    if (written)
        return written;
    Stock stock = {hits, .origin = origin ? &origin->program : NULL, .blind = blind};
    if (!blind && decode_editable(data, size, &parent))
        stock.parent = &parent;
    if (resting && allowed.bridges) {
        Stock within = stock;
        if (stock.parent && !capabilities_suffice(&allowed, &parent, NULL, NULL))
            within.parent = NULL;
        written = pursue(&allowed, breed, &within, MATCH_TRIES, &random, data, max_size);
    }
    for (int tries = 0; tries < MATCH_TRIES && !written; tries++) {
        written = pursue(all, breed, &stock, FILTER_TRIES, &random, data, max_size);
        /* Fresh programs are the smallest, but meet an aim less often. */
        stock.blind = blind || tries % 2 == 0;
    }
    if (stock.parent)
        program_free(&parent);
    if (!written)
        data[written++] = NO_PROGRAM;
    return written;
}

static bool splice(void *parents, const Attempt *attempt, Program *program) {
    const Program *pair = parents;
    program_copy(program, &pair[0]);
    mutate_splice(program, &pair[1], attempt->capabilities, random_next(attempt->random));
    return true;
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *donor,
                                 size_t donor_size, uint8_t *out, size_t max_size, unsigned seed) {
    Random random = widen_seed(seed);
    Program pair[2];
    if (blind || origin || !random_one_in(&random, SPLICE_ONE_IN) ||
        next_order()->share != SHARE_NARROW || !decode_editable(donor, donor_size, &pair[1]))
        return 0;
    size_t written = 0;
    if (decode_editable(data, size, &pair[0])) {
        if (is_aimed() ||
            !((program_bridges(&pair[0]) | program_bridges(&pair[1])) & next_order()->resting))
            written = pursue(mutator_capabilities(), splice, pair, 1, &random, out, max_size);
        program_free(&pair[0]);
    }
    program_free(&pair[1]);
    has_order = !written;
    return written;
}

void mutator_note_coverage(const TestCase *trial, bool passed) {
    Edges edges = driver_coverage_new_edges();
    rare_edges_note_run(passed ? &trial->program : NULL);
    if (passed && edges.count)
        rare_edges_add(&trial->program, &edges);
}

uint8_t *mutator_features(void) {
    return counters;
}

void mutator_hide_features(void) {
    memset(counters, 0, FEATURE_COUNT);
}

const uint8_t *mutator_show_features(const Plan *plan) {
    features_collect(plan, counters);
    return counters;
}

size_t mutator_credit(const Plan *plan) {
    mutator_hide_features();
    size_t handoffs = features_collect(plan, counters);
    for (size_t start = 0; start < FEATURE_COUNT; start += sizeof(uint64_t)) {
        uint64_t word = 0;
        memcpy(&word, counters + start, sizeof word);
        for (size_t i = start; word && i < start + sizeof word; i++)
            hits[i] += counters[i] && hits[i] < UINT8_MAX;
    }
    return handoffs;
}

void mutator_credit_finding(const Finding *finding, bool known) {
    if (known)
        mutator_hide_features();
    else
        counters[features_outcome(finding->signature)] = 1;
}
