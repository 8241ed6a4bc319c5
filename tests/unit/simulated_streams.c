/* Simulated EGLStreams. Only a present says which frame it means: every other call gets the frame
 * that is next, whichever one the program names. */
#include "tests/unit/simulated_machine.h"

#include <string.h>

static void add(Machine *machine, FrameQueue *queue, QueuedFrame frame) {
    if (queue->count == MAX_OBJECTS)
        machine->stuck = true;
    else
        queue->items[queue->count++] = frame;
}

static QueuedFrame take(FrameQueue *queue) {
    QueuedFrame first = queue->items[0];
    memmove(queue->items, queue->items + 1, --queue->count * sizeof first);
    return first;
}

/* STR-2 and STR-3: a mailbox drops the frame that it had, and a full FIFO blocks for good. */
static void present(Machine *machine, Pipe *pipe, const Operation *operation, uint32_t fifo) {
    const Step *step = &operation->step;
    if (!fifo && pipe->presented.count)
        add(machine, &pipe->returning, take(&pipe->presented));
    machine->stuck |= fifo && pipe->presented.count == fifo;
    enqueue(machine, operation, (Point){0})->object = step->target.object;
    add(machine, &pipe->presented,
        (QueuedFrame){step->target.object, end_of(machine, step->timeline)});
}

static void take_back(Machine *machine, Pipe *pipe, const Operation *operation) {
    if (!pipe->returning.count) {
        machine->stuck = true;
        return;
    }
    QueuedFrame returned = take(&pipe->returning);
    flush_up_to(machine, returned.point);
    enqueue(machine, operation, returned.point)->object = returned.frame;
}

static void acquire(Machine *machine, Pipe *pipe, const Operation *operation) {
    if (pipe->held || !pipe->presented.count) {
        machine->stuck = true;
        return;
    }
    pipe->latest = take(&pipe->presented);
    pipe->held = true;
    enqueue(machine, operation, pipe->latest.point);
}

static void release(Machine *machine, Pipe *pipe, const Operation *operation) {
    machine->stuck |= !pipe->held;
    enqueue(machine, operation, (Point){0});
    if (pipe->kept.point.count)
        add(machine, &pipe->returning, pipe->kept);
    pipe->kept = (QueuedFrame){pipe->latest.frame, end_of(machine, operation->step.timeline)};
    pipe->held = false;
}

void issue_frame_transfer(Machine *machine, const Operation *operation) {
    const Program *program = machine->plan->program;
    Action action = operation->step.action;
    uint8_t stream = program->objects[operation->step.target.object].stream;
    Pipe *pipe = &machine->pipes[stream];
    if (action == CUDA_PRESENT_FRAME)
        present(machine, pipe, operation, program->streams[stream].fifo);
    else if (action == CUDA_RETURN_FRAME)
        take_back(machine, pipe, operation);
    else if (actions[action].verb == VERB_ACQUIRE)
        acquire(machine, pipe, operation);
    else
        release(machine, pipe, operation);
}

uint32_t plane_in_hand(Machine *machine, uint32_t named) {
    const Object *plane = &machine->plan->program->objects[named];
    const Pipe *pipe = &machine->pipes[plane->stream];
    machine->stuck |= !pipe->held;
    return pipe->held ? pipe->latest.frame + plane->plane : named;
}
