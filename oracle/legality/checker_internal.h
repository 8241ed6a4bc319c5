/* The checker's state, and what its files share. Private to them. */
#pragma once

#include "base/memory.h"
#include "oracle/legality/checker.h"
#include "program/queues.h"

/* A moment on a timeline. Tick 0 is the set-up, which precedes everything. */
typedef struct {
    uint32_t tick, step, anchor;
    uint8_t timeline;
    Api api; /* of the step, which for a release is not the timeline's */
    Verb verb;
    bool overtakes;      /* on an out-of-order queue, it may run before an earlier command */
    bool handed_over;    /* an implicit acquire or release has taken over the duty to order it */
    bool implicit;       /* OpenCL's implicit release, which the home context's uses follow */
    bool awaits_barrier; /* to other timelines, it happens at the barrier that publishes it */
    uint32_t relay;      /* the home context's first use of a cl-gl object to follow it, or 0 */
} Stamp;

/* Bytes of an object, as program/surface.h lays them out. */
typedef struct {
    uint32_t start, end;
} Range;

typedef struct {
    Stamp stamp;
    Range range;
    uint32_t bound; /* the GL timelines that need no bind to see it */
    bool writes;
} RangeUse;

#define ALL_SCOPES ((1U << SCOPE_COUNT) - 1)

typedef struct {
    uint32_t seen[SCOPE_COUNT][MAX_TIMELINES];      /* the last tick of each that happens before */
    uint32_t learnt_at[SCOPE_COUNT][MAX_TIMELINES]; /* the wait that brought each of those */
} Clock;

typedef struct {
    uint32_t tick;
    Clock clock;  /* of its last command */
    Clock listed; /* events in the wait list of the next command */
    bool has_list;
    struct QueueState *queue; /* NULL for a timeline that needs no more than this */
    BridgeSet link;           /* of a linked event in that list */
    uint32_t link_step;
    Action last_command;
    uint32_t flushed;
    uint32_t barriers[USE_COUNT]; /* the tick of the last barrier for each use */
} TimelineState;

typedef struct {
    Api owner;
    uint32_t transfer;   /* the step that made it so */
    uint32_t carrier;    /* 1 + the semaphore whose signal listed it and has had no wait, or 0 */
    uint32_t ticket;     /* a frame's number in its stream; 0 while its producer has it */
    Stamp write;         /* the last transfer, or write of all of it */
    LIST(RangeUse) uses; /* since then */
    Stamp shader_write;  /* one that no full barrier has followed yet */
    bool is_published;   /* a narrow barrier has followed it, which is enough for other APIs */
    Stamp bare_release;  /* CUDA's unmap with no GL command on the object since */
    Stamp mapping;       /* GL's last map of it, with no write of all of it since */
    Stamp naming;        /* the last step that gave it a new GL name */
    Stamp *accesses;     /* the last one on each timeline */
    Stamp *rebinds;      /* the last one on each timeline, with no access there since */
    uint32_t bound;      /* the GL timelines that need no bind to see `write` */
} ObjectState;

typedef struct {
    Stamp signal;
    Stamp wait;     /* the last, of a semaphore */
    Action command; /* whose event it is */
    bool gated;     /* its signal came after a gate, and so may be behind it */
    bool consumed;  /* a semaphore's signal has had its wait */
    uint32_t seen[SCOPE_COUNT][MAX_TIMELINES];
} SyncState;

/* How many frames have passed each point. */
typedef struct {
    uint32_t presented, acquired, released, returned;
} StreamState;

struct Checker {
    const Program *program;
    unsigned scopes; /* that are kept up, as a bit for each */
    TimelineState *timelines;
    ObjectState *objects;
    Stamp *accesses;
    SyncState *syncs;
    StreamState streams[MAX_STREAMS];
    RuleSet relied;
    bool has_gate; /* a stall has held some work back behind a host function or a user event */
    uint32_t edges[2];
    bool is_concurrent[2];

    /* The current step, and the object of it that is being checked. */
    const Step *step;
    uint32_t position, object;
    Violation *violation;
};

static inline void rely(Checker *checker, Rule rule) {
    checker->relied |= (RuleSet)1 << rule;
}

static inline uint32_t tick_of(const Checker *checker, size_t timeline) {
    return checker->timelines[timeline].tick;
}

static inline void note_flush(Checker *checker, size_t timeline) {
    checker->timelines[timeline].flushed = tick_of(checker, timeline);
}

static inline bool range_overlaps(Range a, Range b) {
    return a.start < b.end && b.start < a.end;
}

static inline bool range_is_whole(Range range) {
    return range.end == UINT32_MAX;
}

/* checker.c */
/* Notes that the program depends on a rule, and refuses the step unless the rule holds. */
bool require_rule(Checker *checker, bool holds, Rule rule, Need need, uint32_t other,
                  const char *why);

/* happens_before.c */
Scope scope_of(const Object *object);
void clock_join(const Checker *checker, Clock *clock, const Clock *other);
/* The current step is a wait that puts `seen` before whatever follows `clock`, in some scopes. */
void clock_learn(const Checker *checker, Clock *clock, uint32_t seen[SCOPE_COUNT][MAX_TIMELINES],
                 unsigned scopes);
void begin_command(Checker *checker, uint8_t timeline);
Stamp stamp_now(const Checker *checker, uint8_t timeline);
/* Whether the current step, taken to be on `timeline`, follows an earlier use of its object. */
bool is_ordered(const Checker *checker, uint8_t timeline, Stamp earlier);
bool require_order(Checker *checker, uint8_t timeline, Stamp earlier, uint32_t *edge);
/* Requires everything that conflicts with this read or write to precede it on `timeline`. */
bool require_conflicts_ordered(Checker *checker, uint8_t timeline, Range range, bool target);
/* The same for a step that takes the whole object over. */
bool require_all_ordered(Checker *checker, uint8_t timeline);

/* ranges.c */
Range range_of_operand(const Program *program, const Step *step, bool target);
bool require_ranges_ordered(Checker *checker, uint8_t timeline, Range range, bool target);
/* For any use of the current object but a write of all of it. */
void note_range_use(Checker *checker, RangeUse use);

/* ordering_rule.c */
/* The rule that says how the current step can be ordered after an earlier one. */
Rule ordering_rule(const Checker *checker, Stamp earlier);

/* queues.c */
void queues_init(Checker *checker);
/* Starts the clock of the current step from what its kind of queue makes it follow. */
void queue_begin_command(Checker *checker, bool has_list);
/* Notes what the current step, which has learnt all that it will, means for later commands. */
void queue_end_command(Checker *checker);
/* What the timeline's next command follows, its wait list and the host aside. */
const Clock *queue_floor(const Checker *checker, size_t timeline);
/* What is complete once all of the timeline's commands are. */
Clock *queue_whole(const Checker *checker, size_t timeline);

/* accesses.c */
bool check_access(Checker *checker);

/* gl_state.c. The first two take any API's use of the current object. */
bool require_gl_state(Checker *checker, Range range, bool target);
/* Completes the use, before it is noted. */
void note_gl_state(Checker *checker, RangeUse *use);
/* The GL timelines that need no bind after another API has written or held the object. */
uint32_t bound_after_hand_off(const Checker *checker);
/* Requires a barrier to have published every shader's write to the object. */
bool require_published(Checker *checker);
bool check_rebind(Checker *checker);
void note_barrier(Checker *checker);

/* ownership.c. These are about the current object. */
/* Requires the object to have the owner under which this API may use it. */
bool require_usable(Checker *checker, Api api);
/* Starts its history afresh from the current step, which follows every earlier use. */
void pass_on(Checker *checker, Api owner);
bool check_transfer(Checker *checker);
/* The part of a semaphore's signal or wait that hands objects over. */
bool check_listed_signal(Checker *checker);
bool check_listed_wait(Checker *checker);

/* egl_streams.c */
bool require_frame_held(Checker *checker);
bool check_frame_transfer(Checker *checker);

/* waits.c */
bool check_signal(Checker *checker);
bool check_wait(Checker *checker);
void note_finish(Checker *checker);

/* linked_waits.c */
bool check_linked_wait(Checker *checker, const SyncState *sync);
/* Refuses a linked event in the wait list of a command that may not have one. */
bool check_wait_list(Checker *checker);
