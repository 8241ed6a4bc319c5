#include "generator/queue_pressure.h"

enum {
    /* Large steps would cost much, and be no deeper. */
    MAX_STEP_BYTES = 16 << 10,
    TRIES = 32,
    MAX_PLAYERS = 3,
};

/* An add in place shows every round that is lost, doubled or overtaken. */
static bool accumulates(const Step *step) {
    return actions[step->action].verb == VERB_LAUNCH && step->kernel == KERNEL_ADD &&
           region_equal(step->source, step->target);
}

/* A small write by one of these timelines, to this object or to a shared one. */
static bool choose_write(const Draft *draft, uint32_t object, uint32_t timelines, Step *write) {
    const Program *program = draft->program;
    int best = 0;
    Step step;
    for (int try = 0; try < TRIES && best < 3 && access_choose(draft, object, &step); try++) {
        int worth = 1 + step_has_source(&step) + accumulates(&step);
        const Object *target = &program->objects[step.target.object];
        if (worth > best && action_writes(step.action) && timelines >> step.timeline & 1U &&
            (object == ANY_OBJECT ? target->bridges != 0 : step.target.object == object) &&
            !(step_bridges(program, &step) & bridges_with(SHARING_FRAMES)) &&
            !action_has(step.action, TRAIT_MAPS) &&
            region_size(program, step.target) <= MAX_STEP_BYTES) {
            best = worth;
            *write = step;
        }
    }
    return best > 0;
}

/* A place outside every block, in which rounds would multiply. */
static size_t choose_place(const Draft *draft) {
    const Program *program = draft->program;
    size_t wanted = random_below(draft->random, program->step_count + 1);
    size_t place = 0;
    for (size_t depth = 0; place < program->step_count && (place < wanted || depth); place++) {
        depth += program->steps[place].action == ACTION_REPEAT;
        depth -= program->steps[place].action == ACTION_DONE;
    }
    return place;
}

/* Returns the place after the block. */
static size_t add_block(Program *program, size_t place, const Step *steps, size_t count,
                        uint32_t rounds) {
    program_insert_step(program, place++, (Step){.action = ACTION_REPEAT, .amount = rounds});
    for (size_t i = 0; i < count; i++)
        program_insert_step(program, place++, steps[i]);
    program_insert_step(program, place++, (Step){.action = ACTION_DONE});
    return place;
}

void queue_pressure_add_run(const Draft *draft) {
    Random *random = draft->random;
    Step steps[2];
    if (!choose_write(draft, ANY_OBJECT, ~(1U << HOST_TIMELINE), &steps[0]))
        return;
    uint32_t object = steps[0].target.object;
    uint32_t own = 1U << steps[0].timeline;
    size_t count = 1 + (random_one_in(random, 2) && choose_write(draft, object, own, &steps[1]));
    /* Drivers start a new batch, or wait for room, every few dozen or few hundred commands. */
    uint32_t depth =
        random_one_in(random, 4) ? random_between(random, 64, 400) : random_between(random, 16, 64);
    size_t place =
        add_block(draft->program, choose_place(draft), steps, count, depth / (uint32_t)count);
    Step consumer;
    for (int try = 0; try < TRIES && access_choose(draft, object, &consumer); try++) {
        if (consumer.timeline != steps[0].timeline && step_has_source(&consumer) &&
            region_overlaps(consumer.source, steps[0].target)) {
            program_insert_step(draft->program, place, consumer);
            return;
        }
    }
}

void queue_pressure_add_relay(const Draft *draft) {
    Random *random = draft->random;
    Step steps[MAX_PLAYERS];
    size_t players = random_between(random, 2, MAX_PLAYERS);
    size_t count = 0;
    for (uint32_t left = UINT32_MAX;
         count < players &&
         choose_write(draft, count ? steps[0].target.object : ANY_OBJECT, left, &steps[count]);
         count++)
        left &= ~(1U << steps[count].timeline);
    if (count < 2)
        return;
    size_t place = choose_place(draft);
    if (random_one_in(random, 2)) {
        add_block(draft->program, place, steps, count,
                  random_between(random, 2, random_one_in(random, 8) ? 32 : 6));
        return;
    }
    /* Unrolled, each hand-off can go another way. */
    for (size_t i = 0, total = random_between(random, 4, 8); i < total; i++) {
        Step *step = &steps[i % count];
        program_insert_step(draft->program, place++, *step);
        step->amount += actions[step->action].verb == VERB_FILL && !step->literal_size;
    }
}
