/* The state of one run of the simulator, and what its files share. Private to them. */
#pragma once

#include "base/memory.h"
#include "base/random.h"
#include "oracle/model/contents.h"
#include "tests/unit/simulated_memory.h"

/* Reached once a timeline has completed its first `count` commands, or only the last of them. */
typedef struct {
    uint8_t timeline;
    size_t count;
    bool alone;
} Point;

typedef struct {
    const Operation *operation; /* NULL for one that only waits */
    Point after;
    uint32_t object;   /* that it reads, or the frame that it moves: not always the one named */
    uint8_t *bytes[2]; /* between the halves of an access; the second for a joined launch */
    bool done;
} Command;

typedef struct {
    Command *commands;
    size_t count, capacity;
    size_t completed; /* every command before this one is done */
    size_t flushed;
    size_t work;     /* the count after the last command that a map or unmap must wait for */
    size_t accessed; /* the count after the last access */
    Point *listed;   /* the wait list of the next command */
    size_t listed_count, listed_capacity;
    BridgeSet linked; /* the bridges of the events in that list that were made from fences */
    Action last;      /* of the last command */
    bool needs_flush, out_of_order;
    uint64_t speed;
} Queue;

typedef struct {
    Point point;   /* a count of 0: never signalled */
    Action action; /* whose event it is */
    bool raised;   /* a semaphore's state on the device */
} Signal;

/* What OpenCL's implicit acquire and release of an object go by. */
typedef struct {
    Point last_use; /* in its home context */
    Point release;
    bool shaded; /* that use is not over until a full barrier */
} Implicit;

/* A frame, and the command that passed it on. */
typedef struct {
    uint32_t frame;
    Point point;
} QueuedFrame;

typedef struct {
    QueuedFrame items[MAX_OBJECTS];
    size_t count;
} FrameQueue;

typedef struct {
    FrameQueue presented, returning;
    QueuedFrame latest; /* the last frame acquired */
    QueuedFrame kept;   /* the last frame released (STR-10) */
    bool held;          /* the consumer has not released `latest` */
} Pipe;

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
    Signal *signals;                   /* by sync */
    Implicit *implicit;                /* by object */
    const Step *changing[MAX_OBJECTS]; /* the GL map or recreate that is under way on each */
    Pipe *pipes;                       /* by stream */
    bool waits_on_host; /* a device wait for another timeline blocks its caller, as does a map */
    bool wrong;
    bool stuck; /* it hangs, or a call has failed */
} Machine;

static inline bool reached(const Machine *machine, Point point) {
    const Queue *queue = &machine->queues[point.timeline];
    return queue->completed >= point.count ||
           (point.alone && queue->commands[point.count - 1].done);
}

static inline Point end_of(const Machine *machine, uint8_t timeline) {
    return (Point){timeline, machine->queues[timeline].count};
}

/* The event of the timeline's last command. */
static inline Point last_of(const Machine *machine, uint8_t timeline) {
    return (Point){timeline, machine->queues[timeline].count,
                   machine->queues[timeline].out_of_order};
}

static inline void flush_up_to(Machine *machine, Point point) {
    Queue *queue = &machine->queues[point.timeline];
    queue->flushed = MAX(queue->flushed, point.count);
}

/* simulated_device.c */
bool is_idle_mapping(const Machine *machine, const Operation *transfer);
/* Takes the bytes of the access's first half. */
void end_access(Machine *machine, const Operation *operation, uint8_t *bytes);
void choose_speed(Machine *machine, Queue *queue);
/* Lets one timeline take a turn. False if the turn is the host's, or if nothing can move. */
bool take_turn(Machine *machine, bool host_can_run);
void block_until(Machine *machine, Point point);

/* simulated_calls.c */
/* The command is valid until the next one on its timeline. */
Command *enqueue(Machine *machine, const Operation *operation, Point after);
void finish(Machine *machine, uint8_t timeline);
void issue(Machine *machine, const Operation *operation);

/* simulated_streams.c */
void issue_frame_transfer(Machine *machine, const Operation *operation);
/* The plane that a consumer really reads when it names this one. */
uint32_t plane_in_hand(Machine *machine, uint32_t named);
