#include "generator/generate.h"

#include "base/memory.h"
#include "generator/breaches.h"
#include "generator/churn.h"
#include "generator/declare.h"
#include "generator/edit/edit.h"
#include "generator/leaks.h"
#include "generator/queue_pressure.h"
#include "generator/queues.h"
#include "generator/repair/repair.h"
#include "generator/ring.h"
#include "generator/setups.h"
#include "generator/stalls.h"
#include "generator/threads.h"
#include "program/validate.h"

#include <string.h>

enum { RECORD_MODE, RECORD_WORLD, RECORD_SYNCHRONIZATION, RECORD_FIRST_STEP };
enum { RECORD_SIZE = 8, MAX_STEP_RECORDS = 48, USUAL_STEP_RECORDS = 24 };
/* A deep run costs as much as several programs, and a relay or a ring as much as one. */
enum { RUN_ONE_IN = 64, RELAY_ONE_IN = 24, RING_ONE_IN = 8 };
enum { JOINED_ONE_IN = 2 };
enum { MAX_GENERATED_TRAFFIC = 256 << 20 };

static Random read_record(const uint8_t *bytes, size_t record) {
    uint64_t value = 0;
    memcpy(&value, bytes + record * RECORD_SIZE, RECORD_SIZE);
    return (Random){random_mix(value, MIN(record, RECORD_FIRST_STEP))};
}

static void declare_all(Draft *draft) {
    BridgeSet chosen = declare_timelines(draft);
    for (Bridge bridge = 0; bridge < BRIDGE_COUNT; bridge++)
        if (bridge_set_has(chosen, bridge))
            declare_object(draft, 1U << bridge);
    for (uint32_t more = random_between(draft->random, 1, 3); more; more--)
        declare_object(draft, chosen);
    for (uint32_t more = random_between(draft->random, 0, 4); more; more--)
        declare_object(draft, 0);
    queues_choose_kinds(draft);
}

/* Half of the steps go on with what the last one wrote, so that data travels far. */
static void add_step(const Draft *draft, bool *in_block) {
    Program *program = draft->program;
    uint32_t object = ANY_OBJECT;
    const Step *last = program->step_count ? &program->steps[program->step_count - 1] : NULL;
    if (random_one_in(draft->random, 2) && last && action_is_access(last->action))
        object = step_subject(last).object;
    bool marks_block = random_one_in(draft->random, *in_block ? 3 : 48);
    Step mark = {.action = *in_block ? ACTION_DONE : ACTION_REPEAT,
                 .amount = *in_block ? 0
                                     : random_between(draft->random, 2,
                                                      random_one_in(draft->random, 32) ? 128 : 6)};
    Step step;
    if (!access_choose(draft, object, &step))
        return;
    if (marks_block) {
        program_insert_step(program, program->step_count, mark);
        *in_block = !*in_block;
    }
    program_insert_step(program, program->step_count, step);
    Step twin;
    if (access_choose_twin(draft, &step, &twin))
        program_insert_step(program, program->step_count, twin);
}

static bool is_too_costly(const Program *program) {
    return validate_cost(program).traffic > MAX_GENERATED_TRAFFIC;
}

/* The rare long block over a rare large image would take minutes. */
static void limit_cost(Program *program) {
    for (size_t i = 0; i < program->step_count; i++)
        while (program->steps[i].action == ACTION_REPEAT && program->steps[i].amount > 1 &&
               is_too_costly(program))
            program->steps[i].amount /= 2;
    for (size_t i = program->step_count; i-- > 0 && is_too_costly(program);)
        if (action_is_access(program->steps[i].action))
            program_remove_step(program, i);
}

void generate_extras(Program *program, const Capabilities *capabilities, Random *random) {
    if (random_one_in(random, THREADED_ONE_IN))
        threads_spread(program, random);
    if (random_one_in(random, BREACHED_ONE_IN))
        breaches_add(program, capabilities, random);
    if (random_one_in(random, MEASURED_ONE_IN))
        leaks_enable(program);
    if (random_one_in(random, CHURNED_ONE_IN))
        churn_add(program, capabilities, CHURN_NONE, random);
    if (random_one_in(random, JOINED_ONE_IN))
        edit_join_transfers(program);
    setups_choose(program, capabilities, random);
}

void generate_from_bytes(const uint8_t *bytes, size_t size, const Capabilities *capabilities,
                         Program *program) {
    program_init(program);
    size_t records = MIN(size / RECORD_SIZE, RECORD_FIRST_STEP + MAX_STEP_RECORDS);
    if (records < RECORD_FIRST_STEP || !capabilities->bridges)
        return;
    Random random = read_record(bytes, RECORD_WORLD);
    Draft draft = {program, capabilities, &random};
    declare_all(&draft);
    bool in_block = false;
    for (size_t record = RECORD_FIRST_STEP; record < records; record++) {
        random = read_record(bytes, record);
        add_step(&draft, &in_block);
    }
    if (in_block)
        program_insert_step(program, program->step_count, (Step){.action = ACTION_DONE});
    random = (Random){~read_record(bytes, RECORD_MODE).state};
    if (random_one_in(&random, RUN_ONE_IN))
        queue_pressure_add_run(&draft);
    else if (random_one_in(&random, RELAY_ONE_IN))
        queue_pressure_add_relay(&draft);
    else if (random_one_in(&random, RING_ONE_IN))
        ring_add(&draft);
    limit_cost(program);
    repair(program, capabilities, draft.gl_config,
           read_record(bytes, RECORD_SYNCHRONIZATION).state);
    random = read_record(bytes, RECORD_MODE);
    declare_check_mode(&draft);
    if (random_one_in(&random, STALLED_ONE_IN))
        stalls_add(program, capabilities, &random);
    generate_extras(program, capabilities, &random);
}

void generate_from_seed(uint64_t seed, const Capabilities *capabilities, Program *program) {
    Random random = {seed};
    uint64_t records[RECORD_FIRST_STEP + USUAL_STEP_RECORDS];
    for (size_t i = 0; i < COUNT_OF(records); i++)
        records[i] = random_next(&random);
    size_t count = RECORD_FIRST_STEP + random_between(&random, 4, USUAL_STEP_RECORDS);
    generate_from_bytes((const uint8_t *)records, count * RECORD_SIZE, capabilities, program);
}

void generate_declarations(uint64_t seed, const Capabilities *capabilities, Program *program) {
    program_init(program);
    if (capabilities->bridges)
        declare_all(&(Draft){program, capabilities, &(Random){seed}});
}
