#include "generator/threads.h"

/* Most applications keep a context on one thread, and a move makes two threads wait for each other,
 * so it comes a few times in a program, and in some never. */
enum { MOVE_ONE_IN = 8, SETTLED_ONE_IN = 3 };

/* Few applications turn off the flush that a context gets when it leaves a thread. */
enum { UNFLUSHED_ONE_IN = 8 };

void threads_spread(Program *program, Random *random) {
    uint32_t count = random_between(random, 2, MAX_THREADS);
    bool moves = !random_one_in(random, SETTLED_ONE_IN);
    uint32_t first = random_below(random, count);
    uint8_t threads[MAX_TIMELINES];
    for (size_t i = 0; i < MAX_TIMELINES; i++)
        threads[i] = (uint8_t)((first + i) % count);
    for (size_t i = 0; i < program->step_count; i++) {
        Step *step = &program->steps[i];
        if (action_is_block_mark(step->action))
            continue;
        if (moves && random_one_in(random, MOVE_ONE_IN))
            threads[step->timeline] = (uint8_t)random_below(random, count);
        bool pinned = program->timelines[step->timeline].kind == QUEUE_PER_THREAD;
        step->thread = pinned ? 0 : threads[step->timeline];
    }
    program->unflushed_moves = random_one_in(random, UNFLUSHED_ONE_IN);
}

void threads_gather(Program *program) {
    program->unflushed_moves = false;
    for (size_t i = 0; i < program->step_count; i++)
        program->steps[i].thread = 0;
}
