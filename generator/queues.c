#include "generator/queues.h"

#include "base/memory.h"
#include "program/queues.h"

/* Most programs keep the usual kinds, which most applications use. */
enum { SPECIAL_ONE_IN = 3 };

static bool try_kind(Program *program, size_t timeline, QueueKind kind) {
    program->timelines[timeline].kind = kind;
    if (queue_validate_timeline(program, timeline, NULL))
        return true;
    program->timelines[timeline].kind = QUEUE_PLAIN;
    return false;
}

/* The legacy stream comes first, since without it a blocking stream is like any other. */
static void choose_stream_kinds(Program *program, Random *random) {
    static const QueueKind kinds[] = {QUEUE_BLOCKING,   QUEUE_BLOCKING, QUEUE_PER_THREAD,
                                      QUEUE_PER_THREAD, QUEUE_PRIORITY, QUEUE_PRIORITY,
                                      QUEUE_PLAIN};
    size_t first = random_below(random, program->timeline_count);
    for (size_t turn = 0; turn < program->timeline_count; turn++) {
        size_t i = (first + turn) % program->timeline_count;
        if (apis[program->timelines[i].api].has_stream_kinds &&
            (random_one_in(random, 2) || !try_kind(program, i, QUEUE_LEGACY)))
            try_kind(program, i, kinds[random_below(random, COUNT_OF(kinds))]);
    }
}

void queues_choose_kinds(const Draft *draft) {
    Program *program = draft->program;
    bool special = random_one_in(draft->random, SPECIAL_ONE_IN);
    for (size_t i = 0; i < program->timeline_count; i++) {
        bool out_of_order = special && apis[program->timelines[i].api].has_queue_order &&
                            draft_has(draft, ABILITY_OUT_OF_ORDER) &&
                            !random_one_in(draft->random, 3);
        program->timelines[i].kind = out_of_order ? QUEUE_OUT_OF_ORDER : QUEUE_PLAIN;
    }
    if (special)
        choose_stream_kinds(program, draft->random);
}
