/* Measures what feedback buys, with no driver: the real libFuzzer loop, mutator and features over a
 * device that can do everything.
 *     build/tests/feedback-model guided|blind SEED RUNS
 * It prints JSON. `orders` counts the different sequences of three calls in a row on one object
 * that were reached; each stands for a fault that takes that order of steps. */
#include "base/lines.h"
#include "base/memory.h"
#include "base/status.h"
#include "fuzzers/hooks.h"
#include "generator/features.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { CHECKPOINTS = 20 };

static Capabilities capabilities;
static uint64_t limit, runs, steps, orders, orders_by[CHECKPOINTS];
static uint8_t features[FEATURE_COUNT];
static bool reached[ACTION_COUNT][ACTION_COUNT][ACTION_COUNT];

const Capabilities *hooks_capabilities(void) {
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
        hooks_go_blind();
    capabilities = capabilities_unlimited();
    arguments[0] = given[0];
    arguments[1] = string_format("-seed=%llu", (unsigned long long)seed);
    arguments[2] = string_format("-max_len=%d", MAX_INPUT_SIZE);
    *argv = arguments;
    *argc = COUNT_OF(arguments);
    return 0;
}

static void note_orders(const Plan *plan, uint32_t object) {
    Action first = ACTION_REPEAT;
    Action second = ACTION_REPEAT;
    for (size_t i = 0; i < plan->count; i++) {
        const Step *step = &plan->operations[i].step;
        if (plan->operations[i].witness || !action_is_access(step->action) ||
            !step_touches(step, object))
            continue;
        orders += first != ACTION_REPEAT && !reached[first][second][step->action];
        reached[first][second][step->action] = true;
        first = second;
        second = step->action;
    }
}

static _Noreturn void report(void) {
    size_t count = 0;
    for (size_t i = 0; i < FEATURE_COUNT; i++)
        count += features[i];
    printf("{\"runs\": %llu, \"steps\": %llu, \"features\": %zu, \"orders\": %llu, "
           "\"orders_by_twentieth\": [",
           (unsigned long long)runs, (unsigned long long)steps, count, (unsigned long long)orders);
    for (size_t i = 0; i < CHECKPOINTS; i++)
        printf("%s%llu", i ? ", " : "", (unsigned long long)orders_by[i]);
    puts("]}");
    fflush(stdout);
    _exit(0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Problem problem;
    Trial *trial = hooks_decode(data, size, &problem);
    if (!trial)
        fatal("the mutator wrote a bad program: line %u: %s", problem.line, problem.message);
    hooks_credit(&trial->plan);
    hooks_accumulate(features);
    for (uint32_t object = 0; object < trial->program.object_count; object++)
        note_orders(&trial->plan, object);
    steps += trial->plan.step_count;
    orders_by[runs * CHECKPOINTS / limit] = orders;
    trial_free(trial);
    if (++runs == limit)
        report();
    return 0;
}
