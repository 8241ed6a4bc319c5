/* The simulated driver's entry points: what each step queues, flushes or waits for on the host. */
#include "tests/unit/simulated_machine.h"

static Command *push(Queue *queue, const Operation *operation, Point after) {
    RESERVE(queue->commands, queue->capacity, queue->count + 1);
    queue->commands[queue->count] = (Command){.operation = operation, .after = after};
    return &queue->commands[queue->count++];
}

/* CLGL-5 and CLEGL-4: any other call refuses an event that was made from a fence. */
static BridgeSet links_taken_by(Action action) {
    if (action == CL_ACQUIRE_GL || action == CL_ACQUIRE_GL_IMPLICIT)
        return ONLY(CL_GL);
    return action == CL_ACQUIRE_EGL || action == CL_RELEASE_EGL ? ONLY(CL_EGL) : 0;
}

Command *enqueue(Machine *machine, const Operation *operation, Point after) {
    const Step *step = &operation->step;
    Queue *queue = &machine->queues[step->timeline];
    machine->stuck |= (queue->linked & ~links_taken_by(step->action)) != 0;
    queue->linked = 0;
    queue->last = step->action;
    while (queue->listed_count)
        push(queue, NULL, queue->listed[--queue->listed_count]);
    Command *command = push(queue, operation, after);
    if (!action_transfers_ownership(step->action))
        queue->work = queue->count;
    return command;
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

/* CLGL-4 and CLGL-8: the home context's commands on the object, and no others. */
static void issue_implicit_transfer(Machine *machine, const Operation *operation) {
    const Step *step = &operation->step;
    Implicit *implicit = &machine->implicit[step->target.object];
    if (step->action == CL_ACQUIRE_GL_IMPLICIT) {
        flush_up_to(machine, implicit->last_use);
        enqueue(machine, operation, implicit->last_use);
        return;
    }
    enqueue(machine, operation, (Point){0});
    implicit->release = last_of(machine, step->timeline);
    flush_up_to(machine, implicit->release);
}

static bool is_home(const Machine *machine, uint8_t timeline, uint32_t object) {
    return machine->plan->program->objects[object].home[API_GL] == timeline;
}

static void follow_implicit_releases(Machine *machine, const Step *step) {
    for (uint32_t i = 0; i < machine->plan->program->object_count; i++)
        if (machine->implicit[i].release.count && is_home(machine, step->timeline, i) &&
            step_touches(step, i))
            push(&machine->queues[step->timeline], NULL, machine->implicit[i].release);
}

static void note_uses_at_home(Machine *machine, const Step *step) {
    for (uint32_t i = 0; i < machine->plan->program->object_count; i++) {
        bool publishes = simulated_barrier_publishes(&machine->memory, step, i);
        Implicit *implicit = &machine->implicit[i];
        if (!is_home(machine, step->timeline, i) ||
            !(publishes ? implicit->shaded
                        : action_is_access(step->action) && step_touches(step, i)))
            continue;
        implicit->last_use = end_of(machine, step->timeline);
        implicit->shaded =
            !publishes &&
            (implicit->shaded || (simulated_is_shader_write(step) && step->target.object == i));
    }
}

static bool was_made_from(const Program *program, uint8_t cl, uint8_t gl) {
    uint8_t partner = program_gl_partner(program, cl);
    return partner != NO_TIMELINE && program_same_context(program, partner, gl);
}

/* Whether the call can take this fence or event at all. */
static bool accepts(const Machine *machine, const Step *step, const Signal *signal) {
    const Program *program = machine->plan->program;
    uint8_t signaller = signal->point.timeline;
    bool of_gl = signal->action == CL_RELEASE_GL || signal->action == CL_RELEASE_GL_IMPLICIT;
    switch (step->action) {
    case CL_WAIT_GL_LIST:
    case CL_WAIT_GL_HOST:
        return was_made_from(program, step->timeline, signaller);
    case GL_WAIT_CL_DEVICE:
    case GL_WAIT_CL_HOST:
        return of_gl && was_made_from(program, signaller, step->timeline);
    case GL_WAIT_CL_EGL_DEVICE:
    case GL_WAIT_CL_EGL_HOST:
        return of_gl || signal->action == CL_RELEASE_EGL;
    case GL_WAIT_CUDA_DEVICE:
    case GL_WAIT_CUDA_HOST:
        return true;
    default:
        break;
    }
    switch (actions[step->action].sync) {
    case SYNC_NATIVE_FENCE: /* SYNC-3: the flush makes its descriptor. */
        return machine->queues[signaller].flushed >= signal->point.count;
    case SYNC_EGL_FENCE:
    case SYNC_SEMAPHORE:
    case SYNC_CUDA_EVENT:
        return true;
    default:
        return program_same_context(program, signaller, step->timeline);
    }
}

static void issue_wait(Machine *machine, const Operation *operation) {
    const Step *step = &operation->step;
    Queue *queue = &machine->queues[step->timeline];
    Point signal = machine->signals[step->sync].point;
    machine->stuck |= !signal.count || !accepts(machine, step, &machine->signals[step->sync]);
    if (machine->waits_on_host && signal.timeline != step->timeline &&
        !action_has(step->action, TRAIT_BLOCKS))
        block_until(machine, signal);
    switch (step->action) {
    case CL_WAIT_LIST:
    case CL_WAIT_GL_LIST:
    case CL_WAIT_EGL_LIST:
        RESERVE(queue->listed, queue->listed_capacity, queue->listed_count + 1);
        queue->listed[queue->listed_count++] = signal;
        queue->linked |= actions[step->action].bridges;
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
    case GL_WAIT_NATIVE_HOST:
    case GL_WAIT_NATIVE_POLL:
    case GL_WAIT_CL_HOST:
    case GL_WAIT_CL_EGL_HOST:
    case GL_WAIT_CUDA_HOST:
    case CL_WAIT_GL_HOST:
    case CL_WAIT_EGL_HOST:
    case CUDA_WAIT_EGL_HOST:
    case CUDA_WAIT_HOST:
        block_until(machine, signal);
        break;
    default: /* A wait that is not named above is taken at its row's word. */
        if (action_has(step->action, TRAIT_BLOCKS))
            block_until(machine, signal);
        else
            enqueue(machine, operation, signal);
    }
}

void finish(Machine *machine, uint8_t timeline) {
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

static void issue_signal(Machine *machine, const Operation *operation) {
    const Step *step = &operation->step;
    Signal *signal = &machine->signals[step->sync];
    if (step->action != CL_SIGNAL_EVENT)
        enqueue(machine, operation, (Point){0});
    signal->point = last_of(machine, step->timeline);
    signal->action = machine->queues[step->timeline].last;
    if (step->action == GL_SIGNAL_SEMAPHORE)
        flush_up_to(machine, signal->point);
}

/* CU-1, for accesses alone, which is the least that the rule can mean. */
static void follow_other_streams(Machine *machine, uint8_t stream) {
    const Program *program = machine->plan->program;
    const unsigned blocking = 1U << QUEUE_BLOCKING | 1U << QUEUE_PER_THREAD;
    for (size_t i = 0; i < program->timeline_count; i++) {
        unsigned kinds = 1U << program->timelines[i].kind | 1U << program->timelines[stream].kind;
        if (program_same_context(program, i, stream) && kinds & 1U << QUEUE_LEGACY &&
            kinds & blocking)
            push(&machine->queues[stream], NULL, (Point){(uint8_t)i, machine->queues[i].accessed});
    }
}

static void issue_command(Machine *machine, const Operation *operation) {
    const Step *step = &operation->step;
    uint32_t source = step->source.object;
    if (step_has_source(step) &&
        simulated_is_consumer(machine->plan->program, step->timeline, source))
        source = plane_in_hand(machine, source);
    if (step->action == GL_FILL_UNSYNCHRONIZED)
        simulated_write_at_once(&machine->memory, operation);
    follow_implicit_releases(machine, step);
    follow_other_streams(machine, step->timeline);
    enqueue(machine, operation, step->trails ? last_of(machine, step->timeline) : (Point){0})
        ->object = source;
    machine->queues[step->timeline].accessed = machine->queues[step->timeline].count;
    note_uses_at_home(machine, step);
    if (machine->waits_on_host && actions[step->action].api == API_GL &&
        action_awaits_operands(step->action))
        finish(machine, step->timeline);
}

void issue(Machine *machine, const Operation *operation) {
    const Step *step = &operation->step;
    Verb verb = actions[step->action].verb;
    if (step->timeline == HOST_TIMELINE)
        end_access(machine, operation,
                   simulated_read(&machine->memory, operation, step->source.object));
    else if (step->action == CUDA_ACQUIRE_GL || step->action == CUDA_RELEASE_GL)
        issue_cuda_transfer(machine, operation);
    else if (step->action == CL_ACQUIRE_GL_IMPLICIT || step->action == CL_RELEASE_GL_IMPLICIT)
        issue_implicit_transfer(machine, operation);
    else if (action_transfers_ownership(step->action) &&
             actions[step->action].bridges & ONLY(EGL_STREAM))
        issue_frame_transfer(machine, operation);
    else if (verb == VERB_SIGNAL)
        issue_signal(machine, operation);
    else if (verb == VERB_WAIT)
        issue_wait(machine, operation);
    else if (verb == VERB_FLUSH)
        flush_up_to(machine, end_of(machine, step->timeline));
    else if (verb == VERB_FINISH)
        issue_finish(machine, step);
    else if (verb != VERB_STALL && step->action != CL_LAUNCH_WITH_NEXT)
        issue_command(machine, operation);
}
