/* The simulated device: it runs the commands in its queues, in any order that they allow. */
#include "tests/unit/simulated_machine.h"

#include "program/surface.h"

#include <stdlib.h>
#include <string.h>

/* CUGL-3 and CUGL-5 speak only of work in the stream, so a mapping with none may do nothing. */
bool is_idle_mapping(const Machine *machine, const Operation *transfer) {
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

void end_access(Machine *machine, const Operation *operation, uint8_t *bytes) {
    const Step *step = &operation->step;
    if (step_has_target(step))
        simulated_write(&machine->memory, step, bytes);
    else if (memcmp(bytes, machine->expected->checks[operation - machine->plan->operations],
                    region_size(machine->plan->program, step->source)) != 0)
        machine->wrong = true;
    free(bytes);
}

static bool is_gl_map(const Step *step) {
    return actions[step->action].api == API_GL && action_has(step->action, TRAIT_MAPS);
}

/* GL-11 and LIFE-1: another context's call fails on a buffer that is mapped, and on a name that is
 * deleted. A mapped buffer can still be bound. */
static void use_gl_object(Machine *machine, const Step *step, uint32_t object, bool ends) {
    const Step *other = machine->changing[object];
    machine->stuck |= other && other->timeline != step->timeline &&
                      !(actions[step->action].verb == VERB_REBIND && is_gl_map(other));
    if (is_gl_map(step) || action_recreates(step->action))
        machine->changing[object] = ends ? NULL : step;
}

static void use_gl_objects(Machine *machine, const Step *step, bool ends) {
    if (actions[step->action].api == API_GL && step_has_source(step))
        use_gl_object(machine, step, step->source.object, ends);
    if (actions[step->action].api == API_GL && step_has_target(step))
        use_gl_object(machine, step, step->target.object, ends);
}

/* One kernel reads the source of both of two joined launches before it writes either target. */
static bool run_half_of_access(Machine *machine, Command *command) {
    const Operation *operation = command->operation;
    size_t count = 1 + (operation > machine->plan->operations &&
                        operation[-1].step.action == CL_LAUNCH_WITH_NEXT);
    bool begun = command->bytes[0];
    use_gl_objects(machine, &operation->step, begun);
    /* Its bytes were written when it was issued, and only its bind and its map are left. */
    if (operation->step.action == GL_FILL_UNSYNCHRONIZED) {
        if (!object_has_view(machine->plan->program, operation->step.target.object, API_GL))
            simulated_bind(&machine->memory, operation->step.timeline,
                           operation->step.target.object);
        free(command->bytes[0]);
        command->bytes[0] = begun ? NULL : memory_zeroed(1, 1);
        return begun;
    }
    for (size_t i = 0; i < count; i++) {
        if (begun)
            end_access(machine, operation - i, command->bytes[i]);
        command->bytes[i] =
            begun ? NULL : simulated_read(&machine->memory, operation - i, command->object);
    }
    return begun;
}

/* EXT-5: a signal that finds the semaphore raised is lost, and a wait lowers it. */
static void run_semaphore(Machine *machine, const Step *step) {
    bool raises = actions[step->action].verb == VERB_SIGNAL;
    machine->stuck |= machine->signals[step->sync].raised == raises;
    machine->signals[step->sync].raised = raises;
    simulated_semaphore(&machine->memory, step);
}

static void run_synchronization(Machine *machine, const Command *command) {
    const Step *step = &command->operation->step;
    const ActionInfo *info = &actions[step->action];
    if (step->action == GL_BARRIER) {
        simulated_barrier(&machine->memory, step->timeline, step->amount);
    } else if (info->verb == VERB_REBIND) {
        use_gl_objects(machine, step, true);
        simulated_bind(&machine->memory, step->timeline, step->target.object);
    } else if (action_has(step->action, TRAIT_PRODUCER)) {
        simulated_move_frame(&machine->memory, command->object, info->verb == VERB_RELEASE);
    } else if (info->sync == SYNC_SEMAPHORE) {
        run_semaphore(machine, step);
    } else if (action_transfers_ownership(step->action) && !(info->bridges & ONLY(EGL_STREAM)) &&
               !is_idle_mapping(machine, command->operation)) {
        simulated_transfer(&machine->memory, step);
    }
}

static void advance(Machine *machine, Queue *queue, Command *command) {
    command->done = true;
    if (command->operation && action_is_access(command->operation->step.action))
        command->done = run_half_of_access(machine, command);
    else if (command->operation)
        run_synchronization(machine, command);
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
        /* A bind is state, which every later command has. */
        if (actions[step->action].verb == VERB_REBIND ||
            step_lists(step, shader->step.source.object) ||
            step_lists(step, shader->step.target.object))
            return false;
        if (step->action == GL_BARRIER
                ? simulated_barrier_covers(step->amount, &shader->step, true)
                : action_writes(step->action) && step->target.object == shader->step.source.object)
            return false;
    }
    return true;
}

/* CL-1: only its wait list and earlier barriers hold a command back, and a marker or barrier with
 * no list waits for everything. */
static bool is_free_to_run(const Queue *queue, size_t index) {
    const Command *commands = queue->commands;
    if (!commands[index].operation)
        return true;
    size_t list = index;
    for (; list > 0 && !commands[list - 1].operation; list--)
        if (!commands[list - 1].done)
            return false;
    Action action = commands[index].operation->step.action;
    if (list == index && (action == CL_BARRIER || action == CL_SIGNAL_MARKER))
        return false;
    for (size_t i = queue->completed; i < list; i++)
        if (!commands[i].done && commands[i].operation &&
            (commands[i].operation->step.action == CL_BARRIER ||
             commands[i].operation->step.action == CL_WAIT_BARRIER))
            return false;
    return true;
}

static Command *choose_command(Machine *machine, Queue *queue) {
    enum { REORDER_WINDOW = 8 };
    size_t end = queue->needs_flush ? queue->flushed : queue->count;
    Command *chosen = NULL;
    if (!queue->out_of_order)
        end = MIN(end, queue->completed + REORDER_WINDOW);
    for (size_t i = queue->completed; i < end; i++) {
        Command *command = &queue->commands[i];
        if (command->done || !reached(machine, command->after))
            continue;
        if (i == queue->completed ||
            ((queue->out_of_order ? is_free_to_run(queue, i) : may_overtake(machine, queue, i)) &&
             !random_one_in(&machine->random, 4)))
            chosen = command;
    }
    return chosen;
}

/* Speeds far apart let one timeline run many commands while another stands still. */
void choose_speed(Machine *machine, Queue *queue) {
    queue->speed = (uint64_t)1 << 3 * random_below(&machine->random, 5);
}

bool take_turn(Machine *machine, bool host_can_run) {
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

void block_until(Machine *machine, Point point) {
    while (!machine->stuck && !reached(machine, point))
        if (!take_turn(machine, false))
            machine->stuck = true;
}
