/* Programs are legal, and only just: one spare wait hides every ordering bug behind it. This
 * measures the spare steps by trying removals of its own, and does not use repair_prune. */
#include "generator/generate.h"
#include "generator/mutate.h"
#include "tests/unit/support.h"

typedef enum { SINGLY = 1, IN_A_PAIR = 2, IN_A_GROUP = 4 } Removal;

typedef struct {
    size_t steps, singly, in_pairs, in_groups, in_any_way;
} Counters;

typedef struct {
    const Program *program;
    Step *kept;
    unsigned *removable; /* for each step, the ways in which it can go */
} TestCase;

/* Tries the program without these steps. SIZE_MAX stands for none. */
static void try_removal(TestCase *trial, Removal removal, const size_t *gone, size_t count) {
    Program without = *trial->program;
    without.steps = trial->kept;
    without.step_count = 0;
    for (size_t i = 0; i < trial->program->step_count; i++) {
        bool stays = true;
        for (size_t j = 0; j < count; j++)
            stays &= gone[j] != i;
        if (stays)
            without.steps[without.step_count++] = trial->program->steps[i];
    }
    if (!legality_holds(&without))
        return;
    for (size_t j = 0; j < count; j++)
        if (gone[j] != SIZE_MAX)
            trial->removable[gone[j]] |= removal;
}

static Verb verb_at(const Program *program, size_t index) {
    return actions[program->steps[index].action].verb;
}

/* Tries the group as it is, and with each flush on the timeline. It has room for one more. */
static void try_with_flushes(TestCase *trial, size_t *group, size_t count, uint8_t timeline) {
    try_removal(trial, IN_A_GROUP, group, count);
    for (size_t i = 0; i < trial->program->step_count; i++) {
        group[count] = i;
        if (verb_at(trial->program, i) == VERB_FLUSH &&
            trial->program->steps[i].timeline == timeline)
            try_removal(trial, IN_A_GROUP, group, count + 1);
    }
}

static size_t add_uses_of_sync(const Program *program, uint16_t sync, size_t *group, size_t count) {
    for (size_t i = 0; i < program->step_count; i++)
        if (actions[program->steps[i].action].sync != SYNC_NONE && program->steps[i].sync == sync)
            group[count++] = i;
    return count;
}

/* A signal with all of its waits and a flush; a transfer with the next one of its object, alone
 * and with each such signal group. */
static void try_groups(TestCase *trial, size_t first) {
    const Program *program = trial->program;
    const Step *step = &program->steps[first];
    size_t *group = memory_zeroed(program->step_count + 3, sizeof *group);
    if (verb_at(program, first) == VERB_SIGNAL)
        try_with_flushes(trial, group, add_uses_of_sync(program, step->sync, group, 0),
                         step->timeline);
    if (action_transfers_ownership(step->action)) {
        group[0] = first;
        group[1] = SIZE_MAX;
        for (size_t i = program->step_count; --i > first;)
            if (action_transfers_ownership(program->steps[i].action) &&
                program->steps[i].target.object == step->target.object)
                group[1] = i;
        try_removal(trial, IN_A_GROUP, group, 2);
        for (size_t i = 0; i < program->step_count; i++)
            if (verb_at(program, i) == VERB_SIGNAL)
                try_with_flushes(trial, group,
                                 add_uses_of_sync(program, program->steps[i].sync, group, 2),
                                 program->steps[i].timeline);
    }
    free(group);
}

static void measure(const Program *program, Counters *counters) {
    TestCase trial = {program, memory_zeroed(program->step_count, sizeof(Step)),
                      memory_zeroed(program->step_count, sizeof(unsigned))};
    for (size_t i = 0; i < program->step_count; i++) {
        if (!action_is_synchronization(program->steps[i].action))
            continue;
        counters->steps++;
        try_removal(&trial, SINGLY, &i, 1);
        for (size_t j = 0; j < i; j++)
            if (action_is_synchronization(program->steps[j].action))
                try_removal(&trial, IN_A_PAIR, (size_t[]){i, j}, 2);
        try_groups(&trial, i);
    }
    for (size_t i = 0; i < program->step_count; i++) {
        counters->singly += (trial.removable[i] & SINGLY) != 0;
        counters->in_pairs += (trial.removable[i] & IN_A_PAIR) != 0;
        counters->in_groups += (trial.removable[i] & IN_A_GROUP) != 0;
        counters->in_any_way += trial.removable[i] != 0;
    }
    free(trial.kept);
    free(trial.removable);
}

static void expect_few_spare(const char *what, uint64_t programs, uint64_t mutations) {
    Counters counters = {0};
    for (uint64_t seed = 0; seed < programs; seed++) {
        Capabilities capabilities = device_number(seed % DEVICE_COUNT).capabilities;
        Program program;
        Program donor;
        generate_from_seed(seed, &capabilities, &program);
        generate_from_seed(seed + programs, &capabilities, &donor);
        for (uint64_t i = 0; i < mutations; i++) {
            if (i % 3 == 1)
                mutate_splice(&program, &donor, &capabilities, random_mix(seed, i));
            else if (i == 2)
                steer(&program, &capabilities, random_mix(seed, i));
            else
                mutate(&program, &capabilities, random_mix(seed, i));
        }
        measure(&program, &counters);
        program_free(&program);
        program_free(&donor);
    }
    assert_true(counters.steps > 5 * programs);
    print_message("# %s programs: %zu of %zu synchronization steps are spare, %.2f%% "
                  "(singly %zu, in pairs %zu, in groups %zu)\n",
                  what, counters.in_any_way, counters.steps,
                  100.0 * (double)counters.in_any_way / (double)counters.steps, counters.singly,
                  counters.in_pairs, counters.in_groups);
    assert_true(counters.in_any_way * 10 < counters.steps);
}

static void generated_programs_have_little_to_spare(void **state) {
    (void)state;
    expect_few_spare("generated", 300, 0);
}

static void mutated_programs_have_little_to_spare(void **state) {
    (void)state;
    expect_few_spare("mutated", 100, 6);
}

static void the_measure_finds_what_is_spare(void **state) {
    (void)state;
    Program program = legal_program("buffer b 16 bridge=cuda-gl\n"
                                    "gl0 fill b\n"
                                    "gl0 signal f\ngl0 flush\ngl1 wait f\n"
                                    "cu0 acquire b\ncu0 check b\n"
                                    "cu0 release b\ncu0 acquire b\n"
                                    "cu0 check b\n");
    Counters counters = {0};
    measure(&program, &counters);
    assert_int_equal(counters.steps, 6);
    assert_int_equal(counters.singly, 1);
    assert_int_equal(counters.in_pairs, 5);
    assert_int_equal(counters.in_groups, 5);
    assert_int_equal(counters.in_any_way, 5);
    program_free(&program);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_measure_finds_what_is_spare),
        cmocka_unit_test(generated_programs_have_little_to_spare),
        cmocka_unit_test(mutated_programs_have_little_to_spare),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
