#include "tests/unit/simulator.h"

#include "base/memory.h"
#include "program/cursor.h"
#include "tests/unit/simulated_machine.h"

#include <stdlib.h>
#include <string.h>

static void drain_and_compare(Machine *machine) {
    const Program *program = machine->plan->program;
    for (size_t i = 0; i < program->timeline_count; i++)
        flush_up_to(machine, end_of(machine, (uint8_t)i));
    for (size_t i = 0; i < program->timeline_count; i++)
        finish(machine, (uint8_t)i);
    for (size_t i = 0; i < program->timeline_count; i++)
        simulated_barrier(&machine->memory, (uint8_t)i, 1U << USE_ALL);
    for (uint32_t i = 0; i < program->object_count; i++)
        if (memcmp(simulated_contents(&machine->memory, i), machine->expected->final.objects[i],
                   object_size(&program->objects[i])) != 0)
            machine->wrong = true;
}

static Simulation run_once(const Plan *plan, const Expected *expected, uint64_t seed) {
    const Program *program = plan->program;
    Machine machine = {.plan = plan, .expected = expected, .random = {seed}};
    machine.signals = memory_zeroed(program->sync_count, sizeof(Signal));
    machine.implicit = memory_zeroed(program->object_count, sizeof(Implicit));
    machine.pipes = memory_zeroed(program->stream_count, sizeof(Pipe));
    machine.memory = (SimulatedMemory){.program = program, .salt = expected->final.salt};
    machine.memory.zero_copy = random_one_in(&machine.random, 4);
    machine.memory.eager_shaders = random_one_in(&machine.random, 2);
    machine.waits_on_host = random_one_in(&machine.random, 6);
    simulated_memory_init(&machine.memory);
    for (size_t i = 0; i < program->timeline_count; i++) {
        choose_speed(&machine, &machine.queues[i]);
        machine.queues[i].out_of_order = program->timelines[i].kind == QUEUE_OUT_OF_ORDER;
        machine.queues[i].needs_flush =
            program->timelines[i].api != API_CUDA && !random_one_in(&machine.random, 3);
    }
    for (size_t i = 0; i < plan->count && !machine.stuck; i++) {
        while (take_turn(&machine, true))
            continue;
        issue(&machine, &plan->operations[i]);
    }
    drain_and_compare(&machine);
    for (Queue *queue = machine.queues; queue < machine.queues + MAX_TIMELINES; queue++) {
        for (size_t i = 0; i < queue->count; i++) {
            free(queue->commands[i].bytes[0]);
            free(queue->commands[i].bytes[1]);
        }
        free(queue->commands);
        free(queue->listed);
    }
    free(machine.signals);
    free(machine.implicit);
    free(machine.pipes);
    simulated_memory_free(&machine.memory);
    if (machine.stuck)
        return SIMULATION_DEADLOCK;
    return machine.wrong ? SIMULATION_WRONG_BYTES : SIMULATION_AGREES;
}

Simulation simulate_plan(const Plan *plan, uint64_t seed, unsigned runs) {
    Expected expected = {.checks = memory_zeroed(plan->count, sizeof(uint8_t *))};
    contents_init(&expected.final, plan->program, seed);
    for (size_t i = 0; i < plan->count; i++) {
        const Step *step = &plan->operations[i].step;
        contents_apply(&expected.final, &plan->operations[i], NULL);
        if (actions[step->action].verb != VERB_CHECK)
            continue;
        expected.checks[i] = memory_uninitialized(region_size(plan->program, step->source));
        contents_pack(plan->program, step->source, expected.final.objects[step->source.object],
                      expected.checks[i]);
    }
    Simulation outcome = SIMULATION_AGREES;
    for (unsigned run = 0; run < runs && outcome == SIMULATION_AGREES; run++)
        outcome = run_once(plan, &expected, random_mix(seed, run));
    for (size_t i = 0; i < plan->count; i++)
        free(expected.checks[i]);
    free(expected.checks);
    contents_free(&expected.final);
    return outcome;
}

Simulation simulate_program(const Program *program, uint64_t seed, unsigned runs) {
    Plan plan = {.program = program};
    Cursor cursor = {.program = program};
    for (const Step *step; (step = cursor_next(&cursor));) {
        RESERVE(plan.operations, plan.capacity, plan.count + 1);
        plan.operations[plan.count++] = (Operation){.step = *step, .round = cursor.round};
    }
    Simulation outcome = simulate_plan(&plan, seed, runs);
    plan_free(&plan);
    return outcome;
}
