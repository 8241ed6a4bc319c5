#include "tests/unit/simulator.h"

#include "base/memory.h"
#include "base/random.h"
#include "oracle/contents.h"
#include "program/cursor.h"
#include "tests/unit/simulated_memory.h"

#include <stdlib.h>
#include <string.h>

/* Reached once a timeline has completed its first `count` commands. */
typedef struct {
    uint8_t timeline;
    size_t count;
} Point;

typedef struct {
    const Operation *operation; /* NULL for one that only waits */
    Point after;
    uint8_t *bytes; /* between the two halves of an access */
    bool done;
} Command;

typedef struct {
    Command *commands;
    size_t count, capacity;
    size_t completed; /* every command before this one is done */
    size_t flushed;
    size_t work;   /* the count after the last command that a map or unmap must wait for */
    Point *listed; /* the wait list of the next command */
    size_t listed_count, listed_capacity;
    bool needs_flush;
    uint64_t speed;
} Queue;

/* What the contents model says. */
typedef struct {
    Contents final;
    uint8_t **checks; /* by operation */
} Expected;

typedef struct {
    const Plan *plan;
    const Expected *expected;
    Random random;
    SimulatedMemory memory;
    Queue queues[MAX_TIMELINES];
    Point *syncs;       /* a count of 0: not signalled */
    bool waits_on_host; /* a device wait for another timeline blocks its caller */
    bool wrong, stuck;
} Machine;

static bool reached(const Machine *machine, Point point) {
    return machine->queues[point.timeline].completed >= point.count;
}

static Point end_of(const Machine *machine, uint8_t timeline) {
    return (Point){timeline, machine->queues[timeline].count};
}

static void flush_up_to(Machine *machine, Point point) {
    Queue *queue = &machine->queues[point.timeline];
    queue->flushed = MAX(queue->flushed, point.count);
}

/* CUGL-3 and CUGL-5 speak only of work in the stream, so a mapping with none may do nothing. */
static bool is_idle_mapping(const Machine *machine, const Operation *transfer) {
    const Plan *plan = machine->plan;
    if (actions[transfer->step.action].api != API_CUDA)
        return false;
    size_t direction = transfer->step.action == CUDA_ACQUIRE_GL ? 1 : SIZE_MAX;
    for (size_t i = (size_t)(transfer - plan->operations) + direction; i < plan->count;
         i += direction) {
        const Step *step = &plan->operations[i].step;
        if (actions[step->action].api == API_CUDA &&
            step_touches(step, transfer->step.target.object))
            return !action_is_access(step->action);
    }
    return true;
}

static void end_access(Machine *machine, const Operation *operation, uint8_t *bytes) {
    const Step *step = &operation->step;
    if (step_has_target(step))
        simulated_write(&machine->memory, step, bytes);
    else if (memcmp(bytes, machine->expected->checks[operation - machine->plan->operations],
                    region_size(machine->plan->program, step->source)) != 0)
        machine->wrong = true;
    free(bytes);
}

static void advance(Machine *machine, Queue *queue, Command *command) {
    const Operation *operation = command->operation;
    const Step *step = operation ? &operation->step : &(Step){0};
    if (action_is_access(step->action) && !command->bytes) {
        command->bytes = simulated_read(&machine->memory, operation);
        return;
    }
    if (action_is_access(step->action))
        end_access(machine, operation, command->bytes);
    else if (step->action == GL_BARRIER)
        simulated_barrier(&machine->memory, step->timeline, step->amount);
    else if (step->action == GL_REBIND)
        simulated_bind(&machine->memory, step->timeline, step->target.object);
    else if (action_transfers_ownership(step->action) && !is_idle_mapping(machine, operation))
        simulated_transfer(&machine->memory, step->target.object,
                           actions[step->action].verb == VERB_ACQUIRE);
    command->bytes = NULL;
    command->done = true;
    while (queue->completed < queue->count && queue->commands[queue->completed].done)
        queue->completed++;
}

/* GL-4: only a barrier, a wait or the data that it reads holds a shader write back. */
static bool may_overtake(const Machine *machine, const Queue *queue, size_t index) {
    const Operation *shader = queue->commands[index].operation;
    if (!shader || !simulated_is_shader_write(&shader->step))
        return false;
    for (size_t i = queue->completed; i < index; i++) {
        const Command *earlier = &queue->commands[i];
        if (!reached(machine, earlier->after))
            return false;
        if (earlier->done || !earlier->operation)
            continue;
        const Step *step = &earlier->operation->step;
        if (step->action == GL_BARRIER
                ? simulated_barrier_covers(step->amount, &shader->step, true)
                : action_writes(step->action) && step->target.object == shader->step.source.object)
            return false;
    }
    return true;
}

static Command *choose_command(Machine *machine, Queue *queue) {
    enum { REORDER_WINDOW = 8 };
    size_t end = queue->needs_flush ? queue->flushed : queue->count;
    Command *chosen = NULL;
    for (size_t i = queue->completed; i < MIN(end, queue->completed + REORDER_WINDOW); i++) {
        Command *command = &queue->commands[i];
        if (command->done || !reached(machine, command->after))
            continue;
        if (i == queue->completed ||
            (may_overtake(machine, queue, i) && !random_one_in(&machine->random, 4)))
            chosen = command;
    }
    return chosen;
}

/* Speeds far apart let one timeline run many commands while another stands still. */
static void choose_speed(Machine *machine, Queue *queue) {
    queue->speed = (uint64_t)1 << 3 * random_below(&machine->random, 5);
}

/* Lets one timeline take a turn. False if the turn is the host's, or if nothing can move. */
static bool take_turn(Machine *machine, bool host_can_run) {
    size_t timelines = machine->plan->program->timeline_count;
    if (random_one_in(&machine->random, 16))
        choose_speed(machine, &machine->queues[random_below(&machine->random, timelines)]);
    uint64_t total = host_can_run ? machine->queues[HOST_TIMELINE].speed : 0;
    Queue *winner = NULL;
    Command *next = NULL;
    for (size_t i = 1; i < timelines; i++) {
        Queue *queue = &machine->queues[i];
        Command *command = choose_command(machine, queue);
        total += command ? queue->speed : 0;
        if (command && random_below(&machine->random, total) < queue->speed) {
            winner = queue;
            next = command;
        }
    }
    if (next)
        advance(machine, winner, next);
    return next != NULL;
}

static void block_until(Machine *machine, Point point) {
    while (!machine->stuck && !reached(machine, point))
        machine->stuck = !take_turn(machine, false);
}

static void push(Queue *queue, const Operation *operation, Point after) {
    RESERVE(queue->commands, queue->capacity, queue->count + 1);
    queue->commands[queue->count++] = (Command){.operation = operation, .after = after};
}

static void enqueue(Machine *machine, const Operation *operation, Point after) {
    const Step *step = &operation->step;
    Queue *queue = &machine->queues[step->timeline];
    while (queue->listed_count)
        push(queue, NULL, queue->listed[--queue->listed_count]);
    push(queue, operation, after);
    if (!action_transfers_ownership(step->action))
        queue->work = queue->count;
}

/* CUGL-3 to CUGL-5: one stream and the registering context, and no others. */
static void issue_cuda_transfer(Machine *machine, const Operation *operation) {
    const Step *step = &operation->step;
    uint8_t home = machine->plan->program->objects[step->target.object].home[API_GL];
    if (step->action == CUDA_ACQUIRE_GL) {
        Point graphics = {home, machine->queues[home].work};
        flush_up_to(machine, graphics);
        enqueue(machine, operation, graphics);
        return;
    }
    enqueue(machine, operation, (Point){0});
    push(&machine->queues[home], NULL,
         is_idle_mapping(machine, operation)
             ? (Point){step->timeline, machine->queues[step->timeline].work}
             : end_of(machine, step->timeline));
}

static void issue_wait(Machine *machine, const Operation *operation) {
    const Step *step = &operation->step;
    Queue *queue = &machine->queues[step->timeline];
    Point signal = machine->syncs[step->sync];
    const Timeline *timelines = machine->plan->program->timelines;
    /* A handle that does not exist here is an error at best. */
    if (!signal.count || (actions[step->action].sync != SYNC_EGL_FENCE &&
                          timelines[signal.timeline].context != timelines[step->timeline].context))
        machine->stuck = true;
    if (machine->waits_on_host && signal.timeline != step->timeline &&
        !action_has(step->action, TRAIT_BLOCKS))
        block_until(machine, signal);
    switch (step->action) {
    case CL_WAIT_LIST:
        RESERVE(queue->listed, queue->listed_capacity, queue->listed_count + 1);
        queue->listed[queue->listed_count++] = signal;
        break;
    case GL_WAIT_HOST_FLUSH:
    case GL_WAIT_EGL_HOST_FLUSH:
    case CL_WAIT_HOST:
        if (step->action == CL_WAIT_HOST || signal.timeline == step->timeline)
            flush_up_to(machine, signal);
        block_until(machine, signal);
        break;
    case GL_WAIT_HOST:
    case GL_WAIT_EGL_HOST:
    case CUDA_WAIT_HOST:
        block_until(machine, signal);
        break;
    default:
        enqueue(machine, operation, signal);
    }
}

static void finish(Machine *machine, uint8_t timeline) {
    flush_up_to(machine, end_of(machine, timeline));
    block_until(machine, end_of(machine, timeline));
}

static void issue_finish(Machine *machine, const Step *step) {
    const Program *program = machine->plan->program;
    finish(machine, step->timeline);
    for (size_t i = 0; step->action == CUDA_FINISH_CONTEXT && i < program->timeline_count; i++)
        if (program->timelines[i].api == API_CUDA &&
            program->timelines[i].context == program->timelines[step->timeline].context)
            finish(machine, (uint8_t)i);
}

static void issue(Machine *machine, const Operation *operation) {
    const Step *step = &operation->step;
    Verb verb = actions[step->action].verb;
    if (step->timeline == HOST_TIMELINE) {
        end_access(machine, operation, simulated_read(&machine->memory, operation));
    } else if (step->action == CUDA_ACQUIRE_GL || step->action == CUDA_RELEASE_GL) {
        issue_cuda_transfer(machine, operation);
    } else if (verb == VERB_SIGNAL) {
        if (step->action != CL_SIGNAL_EVENT)
            enqueue(machine, operation, (Point){0});
        machine->syncs[step->sync] = end_of(machine, step->timeline);
    } else if (verb == VERB_WAIT) {
        issue_wait(machine, operation);
    } else if (verb == VERB_FLUSH) {
        flush_up_to(machine, end_of(machine, step->timeline));
    } else if (verb == VERB_FINISH) {
        issue_finish(machine, step);
    } else if (verb != VERB_STALL) {
        enqueue(machine, operation, (Point){0});
    }
}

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
    machine.syncs = memory_zeroed(program->sync_count, sizeof(Point));
    machine.memory = (SimulatedMemory){.program = program, .salt = expected->final.salt};
    machine.memory.zero_copy = random_one_in(&machine.random, 4);
    machine.memory.eager_shaders = random_one_in(&machine.random, 2);
    machine.waits_on_host = random_one_in(&machine.random, 6);
    simulated_memory_init(&machine.memory);
    for (size_t i = 0; i < program->timeline_count; i++) {
        choose_speed(&machine, &machine.queues[i]);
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
        for (size_t i = 0; i < queue->count; i++)
            free(queue->commands[i].bytes);
        free(queue->commands);
        free(queue->listed);
    }
    free(machine.syncs);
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
