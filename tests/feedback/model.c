/* Measures what feedback buys, with no driver: the real libFuzzer loop, mutator and features over a
 * device that can do everything.
 *     build/tests/feedback-model guided|blind SEED RUNS
 * It prints JSON. `threes` and `fours` count the different sequences of that many calls in a row on
 * one object that had run by each twentieth of the runs. Each sequence stands for a fault that
 * takes that order of steps. Sequences of three are features, and those of four are not. */
#include "base/lines.h"
#include "base/memory.h"
#include "base/status.h"
#include "fuzzers/mutator.h"
#include "generator/coverage/features.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { CHECKPOINTS = 20 };

static Capabilities capabilities;
static uint64_t limit, runs, steps;
static uint8_t features[FEATURE_COUNT];

typedef struct {
    size_t length;
    bool *reached; /* by the sequence as a number in base ACTION_COUNT */
    uint64_t count, counts[CHECKPOINTS];
} Orders;

static Orders threes = {3}, fours = {4};

const Capabilities *mutator_capabilities(void) {
    return &capabilities;
}

int LLVMFuzzerInitialize(int *argc, char ***argv) {
    static char *arguments[] = {NULL, NULL, NULL, "-verbosity=0"};
    uint64_t seed = 0;
    char **given = *argv;
    if (*argc != 4 || !lines_number(given[2], &seed) || !lines_number(given[3], &limit) || !seed ||
        !limit)
        fatal("usage: feedback-model guided|blind SEED RUNS");
    if (strcmp(given[1], "blind") == 0)
        mutator_go_blind();
    capabilities = capabilities_unlimited();
    mutator_keep_hits_in(features);
    arguments[0] = given[0];
    arguments[1] = string_format("-seed=%llu", (unsigned long long)seed);
    arguments[2] = string_format("-max_len=%d", MAX_INPUT_SIZE);
    *argv = arguments;
    *argc = COUNT_OF(arguments);
    return 0;
}

static void note_orders(Orders *orders, const Plan *plan) {
    size_t possible = 1;
    for (size_t i = 0; i < orders->length; i++)
        possible *= ACTION_COUNT;
    if (!orders->reached)
        orders->reached = memory_zeroed(possible, sizeof(bool));
    for (uint32_t object = 0; object < plan->program->object_count; object++) {
        size_t sequence = 0;
        size_t length = 0;
        for (size_t i = 0; i < plan->count; i++) {
            const Step *step = &plan->operations[i].step;
            if (plan->operations[i].witness || !action_is_access(step->action) ||
                !step_touches(step, object))
                continue;
            sequence = (sequence * ACTION_COUNT + step->action) % possible;
            if (++length >= orders->length && !orders->reached[sequence]) {
                orders->reached[sequence] = true;
                orders->count++;
            }
        }
    }
    orders->counts[runs * CHECKPOINTS / limit] = orders->count;
}

static void print_orders(const char *name, const Orders *orders) {
    printf(", \"%s\": [", name);
    for (size_t i = 0; i < CHECKPOINTS; i++)
        printf("%s%llu", i ? ", " : "", (unsigned long long)orders->counts[i]);
    printf("]");
}

static _Noreturn void report(void) {
    size_t count = 0;
    for (size_t i = 0; i < FEATURE_COUNT; i++)
        count += features[i] != 0;
    printf("{\"runs\": %llu, \"steps\": %llu, \"features\": %zu", (unsigned long long)runs,
           (unsigned long long)steps, count);
    print_orders("threes", &threes);
    print_orders("fours", &fours);
    puts("}");
    fflush(stdout);
    _exit(0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Error error;
    TestCase *trial = mutator_decode(data, size, &error);
    if (!trial)
        fatal("the mutator wrote a bad program: line %u: %s", error.line, error.message);
    mutator_credit(&trial->plan);
    note_orders(&threes, &trial->plan);
    note_orders(&fours, &trial->plan);
    steps += trial->plan.step_count;
    test_case_free(trial);
    if (++runs == limit)
        report();
    return 0;
}
