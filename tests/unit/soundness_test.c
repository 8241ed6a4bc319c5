/* Whatever the checker accepts must give the model's bytes on the least helpful driver that the
 * specifications allow. Set FENCEPOST_SOUNDNESS_SCALE=N to try N times as many programs. */
#include "base/lines.h"
#include "generator/generate.h"
#include "generator/mutate.h"
#include "program/validate.h"
#include "tests/unit/simulator.h"
#include "tests/unit/support.h"

enum { RUNS = 12 };

static uint64_t scaled(uint64_t count) {
    const char *given = getenv("FENCEPOST_SOUNDNESS_SCALE");
    uint64_t scale = 1;
    EXPECT(!given || (lines_number(given, &scale) && scale), "the scale must be a number from 1");
    return count * scale;
}

/* Tiny objects are quick to simulate, and make most regions overlap. */
static Capabilities tiny_device(uint64_t seed) {
    static const BridgeSet mixes[] = {ALL_BRIDGES, ONLY(CL_GL) | ONLY(CUDA_GL),
                                      ONLY(GL_GL) | ONLY(CL_EGL) | ONLY(CUDA_EGL)};
    size_t which = seed % (BRIDGE_COUNT + COUNT_OF(mixes));
    Capabilities capabilities = capabilities_restrict(
        capabilities_unlimited(), which < BRIDGE_COUNT ? 1U << which : mixes[which - BRIDGE_COUNT]);
    for (Api api = 0; api < API_COUNT; api++) {
        capabilities.apis[api].max_image_side = 3;
        capabilities.apis[api].max_buffer_size = 32;
    }
    return capabilities;
}

static void expect_sound(Program *program, uint64_t seed) {
    for (int witnessed = 0; witnessed < 2; witnessed++) {
        Plan plan;
        program->witnesses = seed / 16 % 2 ? WITNESS_DENSE : WITNESS_NORMAL;
        program->check = witnessed ? CHECK_STEP : CHECK_END;
        plan_build(&plan, program, program->check);
        Simulation outcome = simulate_plan(&plan, seed, RUNS);
        EXPECT(outcome == SIMULATION_AGREES, "seed %llu: this legal program %s:\n%s",
               (unsigned long long)seed,
               outcome == SIMULATION_DEADLOCK ? "hangs" : "gives wrong bytes", text_of(program));
        plan_free(&plan);
    }
}

static void generated_and_mutated_programs_are_sound(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < scaled(600); seed++) {
        Capabilities capabilities = tiny_device(seed);
        Program program;
        generate_from_seed(seed, &capabilities, &program);
        expect_sound(&program, seed);
        mutate(&program, &capabilities, seed);
        expect_sound(&program, seed);
        program_free(&program);
    }
}

static uint8_t any_timeline(const Program *program, Random *random) {
    return (uint8_t)random_between(random, 1, (uint32_t)program->timeline_count - 1);
}

/* A synchronization step that has nothing to do with what the program needs. False if the API has
 * no such verb, or the choices do not make a valid step. */
static bool invent(Program *program, Random *random, uint8_t timeline, Verb verb, Step *step) {
    BridgeSet shared = program_bridges(program);
    uint32_t ways = 0;
    for (size_t row = 0; row < ACTION_COUNT; row++)
        if (actions[row].api == program->timelines[timeline].api && actions[row].verb == verb &&
            (!actions[row].bridges || actions[row].bridges & shared) &&
            (verb != VERB_WAIT || !program->sync_count || random_one_in(random, 4) ||
             actions[row].sync == program->syncs[program->sync_count - 1].kind) &&
            random_one_in(random, ++ways))
            *step = (Step){.action = (Action)row, .timeline = timeline};
    if (!ways)
        return false;
    SyncKind kind = actions[step->action].sync;
    if (kind != SYNC_NONE) {
        /* Often an existing name, so that signals are replaced and waited for twice. */
        step->sync = (uint16_t)(program->sync_count - 1);
        if (verb == VERB_SIGNAL || random_one_in(random, 4))
            step->sync = (uint16_t)random_below(random, 2 * program->sync_count);
        if (step->sync >= program->sync_count || program->syncs[step->sync].kind != kind) {
            if (verb == VERB_WAIT)
                return false;
            char *name = string_format("x%zu", program->sync_count);
            step->sync = program_add_sync(program, name, kind);
            free(name);
        }
    }
    if (step->action == GL_BARRIER)
        step->amount = 1U << random_below(random, USE_COUNT);
    uint32_t object = random_below(random, program->object_count);
    if (step_has_target(step))
        step->target = region_whole(program, object);
    if (step_has_source(step))
        step->source = region_whole(program, object);
    if (kind == SYNC_SEMAPHORE && actions[step->action].api == API_GL && random_one_in(random, 2))
        step->listed[step->listed_count++] = (uint8_t)object;
    return validate_step(program, step, NULL);
}

/* Inserts steps in this order, close together. The last may be on another timeline. */
static void insert_run(Program *program, Random *random, const Verb *verbs, size_t count) {
    size_t place = random_below(random, program->step_count + 1);
    uint8_t timeline = any_timeline(program, random);
    Region object = {0};
    for (size_t i = 0; i < count; i++) {
        Step step;
        if (i && i + 1 == count && random_one_in(random, 2))
            timeline = any_timeline(program, random);
        if (!invent(program, random, timeline, verbs[i], &step))
            continue;
        if (action_transfers_ownership(step.action) && object.width)
            step.target = object;
        object = step.target;
        program_insert_step(program, place++, step);
        size_t gap = random_below(random, 3);
        place = MIN(place + gap, program->step_count);
    }
}

static void move_step(Program *program, Random *random) {
    size_t from = random_below(random, program->step_count);
    Step step = program->steps[from];
    size_t to = from + random_below(random, 9);
    program_remove_step(program, from);
    program_insert_step(program, MIN(MAX(to, 4) - 4, program->step_count), step);
}

static void replace_step(Program *program, Random *random) {
    Step *old = &program->steps[random_below(random, program->step_count)];
    Step step;
    uint8_t timeline = random_one_in(random, 2) ? old->timeline : any_timeline(program, random);
    if (!action_is_synchronization(old->action) ||
        !invent(program, random, timeline, actions[old->action].verb, &step))
        return;
    step.target = old->target;
    step.sync = actions[step.action].sync == actions[old->action].sync ? old->sync : step.sync;
    *old = step;
}

/* Adds an object to a semaphore's list, or takes the last one off. */
static void relist(Program *program, Random *random) {
    uint32_t object = random_below(random, program->object_count);
    for (Step *step = &program->steps[random_below(random, program->step_count)];
         step < program->steps + program->step_count; step++) {
        if (step->action != GL_SIGNAL_SEMAPHORE && step->action != GL_WAIT_SEMAPHORE)
            continue;
        if (step_lists(step, object) || step->listed_count == MAX_LISTED)
            step->listed_count--;
        else
            step->listed[step->listed_count++] = (uint8_t)object;
        return;
    }
}

static void disturb(Program *program, Random *random) {
    switch (random_below(random, 12)) {
    case 0:
        insert_run(program, random, (Verb[]){random_between(random, VERB_ACQUIRE, VERB_REBIND)}, 1);
        break;
    case 1:
    case 2:
        insert_run(program, random, (Verb[]){VERB_SIGNAL, VERB_FLUSH, VERB_WAIT}, 3);
        break;
    case 3:
        insert_run(program, random, (Verb[]){VERB_ACQUIRE, VERB_RELEASE}, 2);
        break;
    case 4:
        insert_run(program, random, (Verb[]){VERB_RELEASE, VERB_ACQUIRE}, 2);
        break;
    case 5:
        replace_step(program, random);
        break;
    case 6:
        relist(program, random);
        break;
    case 7:
    case 8:
        /* A reader more, wherever the checker takes the object to be readable. */
        insert_run(program, random, (Verb[]){VERB_CHECK}, 1);
        break;
    default:
        move_step(program, random);
    }
}

static void disturb_if_accepted(Program *program, Random *random) {
    Program changed;
    program_copy(&changed, program);
    disturb(&changed, random);
    bool accepted = validate_program(&changed, NULL) && legality_holds(&changed);
    program_free(accepted ? program : &changed);
    if (accepted)
        *program = changed;
}

/* In a random order, so that what stays is often what was added and not what the generator chose.
 * Returns how many steps went. */
static size_t delete_while_accepted(Program *program, Random *random) {
    size_t before = program->step_count;
    for (size_t tries = 3 * before; tries; tries--) {
        size_t index = random_below(random, program->step_count);
        Step step = program->steps[index];
        if (!action_is_synchronization(step.action))
            continue;
        program_remove_step(program, index);
        if (!legality_holds(program) || !validate_program(program, NULL))
            program_insert_step(program, index, step);
    }
    return before - program->step_count;
}

static Program short_program(Random *random, const Capabilities *capabilities) {
    uint8_t bytes[12 * 8];
    Program program = {0};
    while (!program.step_count) {
        program_free(&program);
        fill_randomly(random, bytes, sizeof bytes);
        generate_from_bytes(bytes, sizeof bytes, capabilities, &program);
    }
    return program;
}

static void programs_that_the_generator_would_not_make_are_sound(void **state) {
    (void)state;
    size_t programs = 0;
    size_t deleted = 0;
    for (uint64_t seed = 0; seed < scaled(600); seed++) {
        Random random = {seed};
        Capabilities capabilities = tiny_device(seed);
        Program program = short_program(&random, &capabilities);
        for (int generation = 0; generation < 3; generation++, programs++) {
            for (int edit = 0; edit < 40; edit++)
                disturb_if_accepted(&program, &random);
            deleted += delete_while_accepted(&program, &random);
            expect_sound(&program, random_next(&random));
        }
        program_free(&program);
    }
    /* Generated programs have nothing to spare, so this shows that the edits were taken. */
    assert_true(deleted > 5 * programs);
}

/* Not all: the checker refuses a race even on bytes that nothing looks at. */
static void most_steps_that_the_checker_needs_the_simulator_needs_too(void **state) {
    (void)state;
    size_t removed = 0;
    size_t noticed = 0;
    for (uint64_t seed = 0; seed < 100; seed++) {
        Capabilities capabilities = tiny_device(seed);
        Program program = short_program(&(Random){seed}, &capabilities);
        for (size_t i = 0; i < program.step_count; i++) {
            Step step = program.steps[i];
            if (!action_is_synchronization(step.action))
                continue;
            program_remove_step(&program, i);
            removed++;
            noticed += simulate_program(&program, seed, 2 * RUNS) != SIMULATION_AGREES;
            program_insert_step(&program, i, step);
        }
        program_free(&program);
    }
    print_message("# the simulator noticed %zu of %zu removed steps\n", noticed, removed);
    assert_true(noticed * 4 > removed * 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(generated_and_mutated_programs_are_sound),
        cmocka_unit_test(programs_that_the_generator_would_not_make_are_sound),
        cmocka_unit_test(most_steps_that_the_checker_needs_the_simulator_needs_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
