/* Every interleaving that a plan allows its threads is a legal program with the same results. */
#include "generator/generate.h"
#include "generator/threads.h"
#include "oracle/legality/checker.h"
#include "oracle/model/contents.h"
#include "tests/unit/support.h"

#include <xxhash.h>

#include <stdlib.h>
#include <string.h>

enum { PROGRAMS = 600, INTERLEAVINGS = 6, SALT = 5 };

typedef struct {
    const Plan *plan;
    uint32_t next[MAX_THREADS], passed[MAX_THREADS];
} Weave;

static bool is_ready(Weave *weave, size_t thread, bool heeding) {
    const Plan *plan = weave->plan;
    uint32_t *next = &weave->next[thread];
    while (*next < plan->count && plan->operations[*next].step.thread != thread)
        ++*next;
    bool ready = *next < plan->count;
    for (size_t i = 0; ready && heeding && i < MAX_THREADS; i++)
        ready = weave->passed[i] >= plan->operations[*next].after[i];
    return ready;
}

/* One thread runs on for as long as it can, which takes it furthest from the plan's order. */
static void interleave(const Plan *plan, Random *random, bool heeding, uint32_t *order) {
    Weave weave = {plan};
    unsigned thread = 0;
    for (size_t i = 0; i < plan->count; i++) {
        unsigned ready = 0;
        for (size_t each = 0; each < MAX_THREADS; each++)
            ready |= (unsigned)is_ready(&weave, each, heeding) << each;
        EXPECT(ready, "the threads of this program deadlock\n%s", text_of(plan->program));
        if (!(ready >> thread & 1U) || !i || random_one_in(random, 16))
            thread = random_bit(random, ready);
        order[i] = weave.next[thread]++;
        weave.passed[thread] = order[i] + 1;
    }
}

static uint64_t digest(const Contents *contents, Region region) {
    uint64_t hash = 0;
    size_t size = region_size(contents->program, region);
    contents_pack(contents->program, region, contents->objects[region.object], contents->scratch);
    for (size_t i = 0; i < size; i++)
        hash = hash * 31 + contents->scratch[i];
    return hash;
}

/* Sums up all that the checks saw and the objects hold. 0 if the order is not legal. */
static uint64_t outcome_of(const Plan *plan, const uint32_t *order) {
    Checker *checker = checker_new(plan->program);
    Contents contents;
    Violation violation;
    uint64_t sum = 1;
    contents_init(&contents, plan->program, SALT);
    for (uint32_t i = 0; i < plan->count && sum; i++) {
        uint32_t time = order ? order[i] : i;
        const Operation *operation = &plan->operations[time];
        contents_apply(&contents, operation, NULL);
        if (actions[operation->step.action].verb == VERB_CHECK)
            sum += random_mix(digest(&contents, operation->step.source), time);
        if (!checker_step(checker, &operation->step, i, &violation))
            sum = 0;
    }
    for (uint32_t i = 0; i < plan->program->object_count && sum; i++)
        sum += XXH64(contents.objects[i], object_size(&plan->program->objects[i]), i);
    contents_free(&contents);
    checker_free(checker);
    return sum;
}

typedef struct {
    size_t wrong, moved, operations;
} Counts;

static void try_program(uint64_t seed, bool heeding, Counts *counts) {
    ModelDevice device = device_number(seed % DEVICE_COUNT);
    Random random = {seed};
    Program program;
    Plan plan;
    generate_from_seed(seed, &device.capabilities, &program);
    threads_spread(&program, &random);
    plan_build(&plan, &program, program.check);
    uint32_t *order = calloc(plan.count + 1, sizeof *order);
    uint64_t right = outcome_of(&plan, NULL);
    for (int i = 0; i < INTERLEAVINGS; i++) {
        interleave(&plan, &random, heeding, order);
        bool same = outcome_of(&plan, order) == right;
        EXPECT(same || !heeding, "an interleaving of this program goes wrong\n%s",
               text_of(&program));
        counts->wrong += !same;
        counts->operations += plan.count;
        for (size_t j = 0; j < plan.count; j++)
            counts->moved += order[j] != j;
    }
    free(order);
    plan_free(&plan);
    program_free(&program);
}

static void every_interleaving_is_legal(void **state) {
    (void)state;
    Counts counts = {0};
    for (uint64_t seed = 0; seed < PROGRAMS; seed++)
        try_program(seed, true, &counts);
    print_message("# %zu of %zu operations were out of the plan's order\n", counts.moved,
                  counts.operations);
    assert_true(counts.moved > counts.operations / 8);
}

static void threads_that_do_not_wait_go_wrong(void **state) {
    (void)state;
    Counts counts = {0};
    for (uint64_t seed = 0; seed < PROGRAMS / 10; seed++)
        try_program(seed, false, &counts);
    assert_true(counts.wrong > PROGRAMS / 10 * INTERLEAVINGS / 2);
}

static void threads_wait_only_where_they_must(void **state) {
    (void)state;
    Program program = legal_program("check end\nbuffer a 8 bridge=gl-gl\nbuffer b 8\n"
                                    "gl0 fill a\n"
                                    "gl1 fill b thread=1\n"
                                    "gl0 finish thread=2\n"
                                    "gl1 check a thread=1\n");
    static const uint32_t after[][MAX_THREADS] = {{0}, {0}, {1}, {1, 0, 3}};
    static const bool leaves[] = {true, false, true, true};
    Plan plan;
    plan_build(&plan, &program, program.check);
    for (size_t i = 0; i < plan.count; i++) {
        assert_memory_equal(plan.operations[i].after, after[i], sizeof after[i]);
        assert_int_equal(plan.operations[i].leaves != 0, leaves[i]);
    }
    plan_free(&plan);
    program_free(&program);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_interleaving_is_legal),
        cmocka_unit_test(threads_that_do_not_wait_go_wrong),
        cmocka_unit_test(threads_wait_only_where_they_must),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
